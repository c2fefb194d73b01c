package render

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

func TestAPulseHasItsRangeAndPhase(t *testing.T) {
	r := NewRadar(RadarOptions{})
	for _, moved := range []float64{0, 0.001} {
		clear(r.signal)
		r.add(firstBin+20*basebandBin+moved, cmplx.Rect(1, radiansPerMetre*(firstBin+20*basebandBin)))
		peak, next := r.signal[20], cmplx.Abs(r.signal[21])
		if math.Abs(cmplx.Phase(peak)+305.6*moved) > 1e-3 || math.Abs(cmplx.Abs(peak)-1) > 1e-3 || math.Abs(next-0.615) > 0.01 {
			t.Errorf("moved %v: %v, then %v", moved, peak, next)
		}
	}
}

// Real walkers' echoes vary by 4.4 to 5.3 dB. A simulation that varied less would
// flatter the object detector.
func TestBodiesVary(t *testing.T) {
	const people = 500
	r, rng := NewRadar(RadarOptions{}), rand.New(rand.NewPCG(1, 1))
	var sum, squares float64
	for range people {
		p := body.Adult(rng, body.Kiosk)
		clear(r.signal)
		r.addPerson(&p, p.Pose(0), 1)
		peak := slices.MaxFunc(r.signal, func(a, b complex128) int { return int(math.Copysign(1, cmplx.Abs(a)-cmplx.Abs(b))) })
		level := 20 * math.Log10(cmplx.Abs(peak))
		sum, squares = sum+level/people, squares+level*level/people
	}
	spread := math.Sqrt(squares - sum*sum)
	if t.Logf("echoes vary by %.1f dB", spread); spread < 4 || spread > 6 {
		t.Error("want 4 to 6")
	}
}

func TestRadarIsSeededAndFreeOfAllocation(t *testing.T) {
	people := []body.Person{body.Adult(rand.New(rand.NewPCG(1, 1)), body.Kiosk)}
	var a, b frame.Radar
	r := NewRadar(RadarOptions{Seed: 7})
	r.Render(&a, 0, people)
	if NewRadar(RadarOptions{Seed: 7}).Render(&b, 0, people); !slices.Equal(a.Bins, b.Bins) {
		t.Error("one seed gave two frames")
	}
	if allocations := testing.AllocsPerRun(3, func() { r.Render(&a, 0, people) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
