//go:build !race

package radar_test

import (
	"slices"
	"strconv"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/radar"
)

// recorded returns a function that analyses, again and again, the same half minute
// of someone standing at the kiosk.
func recorded(sensor render.RadarOptions, rate int) (replay func()) {
	l := newLane(1, sensor, radar.Options{})
	l.Add(body.Kiosk)
	clip := make([]frame.Radar, 30*rate)
	for i := range clip {
		l.sensor.Render(&clip[i], frame.Seconds(float64(i)/float64(rate)), l.People)
	}
	return func() {
		for i := range clip {
			l.Analyse(&clip[i])
			clip[i].Time += frame.Seconds(30)
		}
	}
}

func TestNothingIsAllocated(t *testing.T) {
	replay := recorded(render.RadarOptions{}, fps)
	if allocations := testing.AllocsPerRun(1, replay); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkHalfAMinute(b *testing.B) {
	for _, c := range []struct {
		name string
		rf   bool
		rate int
	}{{"baseband-20fps", false, 20}, {"baseband-200fps", false, 200}, {"rf-25fps", true, 25}} {
		b.Run(c.name, func(b *testing.B) {
			testenv.Median(b, recorded(render.RadarOptions{RF: c.rf, Far: 9.9}, c.rate))
		})
	}
}

func BenchmarkFit(b *testing.B) {
	crossings, _ := labelled(0, 2*radar.LeastExamples+10, true, nil)
	for _, times := range []int{1, 10} {
		examples := slices.Repeat(crossings, times)
		b.Run(strconv.Itoa(len(examples)), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := radar.Fit(examples); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
