//go:build !race

package heat_test

import (
	"fmt"
	"math"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/heat"
)

// recorded returns a function that analyses, again and again, the same two seconds:
// of an empty room, or of a traveller at the kiosk with a queue behind.
func recorded(t testing.TB, sensor render.ThermalOptions, rate float64, occupied bool) (replay func()) {
	sensor.Reference = 37
	l := newLane(1, sensor, heat.Options{Reference: &heat.Reference{X: render.ReferenceX, Y: render.ReferenceY, Temperature: 37}})
	if occupied {
		l.admit()
		l.Add(body.Place{X: 0.5, Y: 1.9})
	}
	if l.Wait(2); l.Report.Face.Known() != occupied {
		t.Fatalf("%+v", l.Report)
	}
	clip, now := make([]frame.Thermal, int(math.Round(2*rate))), l.Frame.Time
	for i := range clip {
		l.camera.Render(&clip[i], now+frame.Seconds(float64(i)/rate), l.People)
	}
	return func() {
		for i := range clip {
			now += frame.Seconds(1 / rate)
			clip[i].Time = now
			l.Analyse(&clip[i])
		}
	}
}

func TestNothingIsAllocated(t *testing.T) {
	replay := recorded(t, lepton3, fps, true)
	if allocations := testing.AllocsPerRun(1, func() {
		for range 9 { // long enough for breathing
			replay()
		}
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkTwoSeconds(b *testing.B) {
	b.Run("120x160-empty", func(b *testing.B) { testenv.Median(b, recorded(b, lepton3, fps, false)) })
	for _, c := range []struct {
		sensor render.ThermalOptions
		rate   float64
	}{{lepton3, fps}, {mlx90640, 64}, {amg88xx, 10}, {render.ThermalOptions{Width: 480, Height: 640}, fps}} {
		b.Run(fmt.Sprintf("%s-%.0ffps", name(c.sensor), c.rate), func(b *testing.B) { testenv.Median(b, recorded(b, c.sensor, c.rate, true)) })
	}
}
