package radar

import (
	"iter"
	"math"
	"math/cmplx"
	"time"

	"example.org/edge-agent/frame"
)

const (
	// The history holds half a minute of frames, at no more than 32 a second.
	historyFrames = 1024
	historyStep   = time.Second / 32
)

// history keeps the latest profiles, as far as the zone's cells and those just
// behind them.
type history struct {
	cells    int
	profiles []complex64 // a ring
	times    [historyFrames]frame.Time
	count    int
}

func newHistory(cells int) *history {
	return &history{cells: cells, profiles: make([]complex64, cells*historyFrames)}
}

func (h *history) reset() {
	clear(h.profiles[:min(h.count, historyFrames)*h.cells])
	h.count = 0
}

func (h *history) add(profile []complex64, now frame.Time) {
	if h.count > 0 && now.Sub(h.times[(h.count-1)%historyFrames]) < historyStep {
		return
	}
	if h.count == 2*historyFrames {
		h.count = historyFrames
	}
	slot := h.count % historyFrames
	h.times[slot] = now
	copy(h.profiles[slot*h.cells:][:h.cells], profile)
	h.count++
}

// since yields the profiles from a time on, the oldest first.
func (h *history) since(from frame.Time) iter.Seq2[frame.Time, []complex64] {
	return func(yield func(frame.Time, []complex64) bool) {
		for i := max(h.count-historyFrames, 0); i < h.count; i++ {
			slot := i % historyFrames
			if h.times[slot] >= from && !yield(h.times[slot], h.profiles[slot*h.cells:][:h.cells]) {
				return
			}
		}
	}
}

// rate returns the profiles kept for each second since a time.
func (h *history) rate(from frame.Time) float64 {
	count, last := 0.0, from
	for at := range h.since(from) {
		count, last = count+1, at
	}
	return count / last.Sub(from).Seconds()
}

// covariance returns that of two cells since a time. A cell's with itself is the
// power of its motion.
func (h *history) covariance(a, b int, from frame.Time) complex128 {
	var sumA, sumB, product complex128
	var n float64
	for _, profile := range h.since(from) {
		za, zb := complex128(profile[a]), cmplx.Conj(complex128(profile[b]))
		sumA, sumB, product, n = sumA+za, sumB+zb, product+za*zb, n+1
	}
	scale := complex(1/max(n, 1), 0)
	return (product - sumA*sumB*scale) * scale
}

func (h *history) variance(cell int, from frame.Time) float64 {
	return math.Abs(real(h.covariance(cell, cell, from)))
}

// mostActive returns the cell that has moved most, of those next to a given one.
func (h *history) mostActive(about int, from frame.Time) int {
	best, most := min(about, h.cells-1), 0.0
	for cell := max(about-1, 0); cell <= min(about+1, h.cells-1); cell++ {
		if p := h.variance(cell, from); p > most {
			best, most = cell, p
		}
	}
	return best
}
