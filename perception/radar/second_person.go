package radar

import (
	"math"
	"math/cmplx"
	"time"

	"example.org/edge-agent/frame"
)

const (
	// A person's own head, chest and belly lie within this many cells behind
	// their nearest echo, and a second person is looked for from apart cells on.
	ownCells, apartCells = 2, 4
	// Someone who sways less than this may be seated. Their head then keeps still
	// while their belly, well below the beam and so further off, breathes.
	standingSway = 0.0025 // metres
	seatedCells  = 7
	// A second person returns at least this share of the first's power, after
	// allowing for range.
	peer = 0.1
	// Two people do not sway in step. Above this correlation an echo is another
	// part, or another path, of the same body.
	inStep = 0.3
	// With fewer frames a second, an echo turns too far between them to follow.
	leastSecondRate = 5
	// The question needs at least the one time of history, and uses up to the other.
	leastSecondTime, mostSecondTime = 3 * time.Second, 8 * time.Second
)

// hasSecondPerson reports whether there is a second person between one who has stood
// since a time and the far cell.
func hasSecondPerson(a axis, c *clutter, h *history, first, far int, sway frame.Metres, from frame.Time) bool {
	if h.rate(from) < leastSecondRate {
		return false
	}
	apart := apartCells
	if sway < standingSway {
		apart = seatedCells
	}
	var own float64
	last := min(first+ownCells, h.cells-1)
	for cell := first; cell <= last; cell++ {
		own = max(own, a.rangeCorrected(c.lasting, cell))
	}
	for cell := first + apart; cell <= min(far, h.cells-1); cell++ {
		peak := c.lasting[cell] >= c.lasting[cell-1] && c.lasting[cell] >= c.lasting[min(cell+1, a.cells-1)]
		// In a faint echo, noise alone would seem out of step.
		if !peak || c.lasting[cell] < obvious*c.floor[cell] || a.rangeCorrected(c.lasting, cell) < peer*own {
			continue
		}
		alone := true
		for mine := max(first-1, 0); mine <= last && alone; mine++ {
			alone = h.speedCorrelation(mine, cell, from) < inStep
		}
		if alone {
			return true
		}
	}
	return false
}

// speedCorrelation returns the correlation of two cells' speeds since a time.
func (h *history) speedCorrelation(a, b int, from frame.Time) float64 {
	var first, second turning
	var product, powerA, powerB float64
	for _, profile := range h.since(from) {
		speedA, speedB := first.next(profile[a]), second.next(profile[b])
		product, powerA, powerB = product+speedA*speedB, powerA+speedA*speedA, powerB+speedB*speedB
	}
	return product / math.Sqrt(powerA*powerB)
}

// turning measures how fast an echo goes round its circle without knowing the
// centre: the turn from one chord to the next grows as the cube of the speed.
type turning struct {
	points [6]complex128
	count  int
}

func (t *turning) next(point complex64) float64 {
	size := len(t.points)
	now, middle, oldest := complex128(point), t.points[(t.count+size/2)%size], t.points[t.count%size]
	t.points[t.count%size] = now
	if t.count++; t.count <= size {
		return 0
	}
	return math.Cbrt(imag((now - middle) * cmplx.Conj(middle-oldest)))
}
