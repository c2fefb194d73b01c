//go:build !race

package heat_test

import (
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/heat"
)

func TestWarmingIsTheFacesAndNotTheSensors(t *testing.T) {
	l := newLane(1, lepton3, heat.Options{})
	p := l.admit()
	l.Wait(5)
	l.Spoil = shift(func(frame.Time) frame.Celsius { return 1.5 }) // as after a Lepton's shutter
	if l.Wait(4); !near(l.Report.Warming, 0, 0.15) {
		t.Errorf("after a shift: %+v", l.Report.Warming)
	}
	p.Skin += 0.6
	if l.Wait(4); !near(l.Report.Warming, 0.6, 0.15) {
		t.Errorf("after a flush: %+v", l.Report.Warming)
	}
	l.Reset()
	if l.Step(); l.Report.Warming.Known() || !l.Report.Present.Value {
		t.Errorf("after a reset: %+v", l.Report)
	}
	if l.Wait(4); !near(l.Report.Warming, 0, 0.15) {
		t.Errorf("with a new baseline: %+v", l.Report.Warming)
	}
}

func TestWithoutCuesNoWarmingOrBreathingIsMeasured(t *testing.T) {
	l := newLane(1, lepton3, heat.Options{})
	l.SetCues(false)
	l.admit()
	if l.Wait(30); l.Report.Warming.Known() || l.Report.Breathing.Known() || !l.Report.Face.Known() {
		t.Errorf("got %+v", l.Report)
	}
}

func TestASensorThatIsWarmingUpGivesPresenceButNoTemperature(t *testing.T) {
	l := newLane(1, mlx90640, heat.Options{})
	l.Spoil = func(image *frame.Thermal) bool { image.Settling = image.Time.Seconds() < 6; return true }
	l.admit()
	if l.Wait(4); !l.Report.Present.Value || !l.Report.Face.Known() || l.Report.Skin.Known() || l.Report.Warming.Known() {
		t.Errorf("warming up: %+v", l.Report)
	}
	if l.Wait(4); !near(l.Report.Warming, 0, 0.3) {
		t.Errorf("settled: %+v", l.Report)
	}
}

func TestFever(t *testing.T) {
	source := &heat.Reference{X: render.ReferenceX, Y: render.ReferenceY, Temperature: 37}
	for _, c := range []struct {
		name         string
		sensor       render.ThermalOptions
		disc, skin   frame.Celsius
		reference    *heat.Reference
		glasses      bool
		known, fever bool
	}{
		{"well", lepton3, 37, 34.3, source, false, true, false},
		{"ill", lepton3, 37, 35.8, source, false, true, true},
		{"glasses", lepton3, 37, 35.8, source, true, false, false},
		{"no reference set", lepton3, 37, 35.8, nil, false, false, false},
		{"source missing", lepton3, 0, 35.8, source, false, false, false},
		{"coarse array", mlx90640, 37, 35.8, source, false, false, false},
	} {
		for _, sensorError := range []frame.Celsius{-4, 3} {
			c.sensor.Reference, c.sensor.Error = c.disc, sensorError
			l := newLane(1, c.sensor, heat.Options{Reference: c.reference})
			p := l.admit()
			p.Skin, p.Glasses = c.skin, c.glasses
			l.Wait(5)
			r := l.Report
			if !r.Face.Known() || r.Fever.Known() != c.known || r.Fever.Value != c.fever || c.known && !near(r.Canthus, c.skin+render.CanthusExcess, 0.2) {
				t.Errorf("%s, sensor %+v C out: %+v", c.name, sensorError, r)
			}
		}
	}
}

func TestBreathing(t *testing.T) {
	known, right := 0, 0
	for seed := range *crowd {
		l := newLane(seed, lepton3, heat.Options{})
		p := l.admit()
		if l.Wait(31); l.Report.Breathing.Known() {
			known++
		}
		if near(l.Report.Breathing, perception.PerMinute(p.Breathing), 1) {
			right++
		}
	}
	if t.Logf("known for %d of %d, and within 1 a minute for %d", known, *crowd, right); 2*known < *crowd || 10*right < 9*known {
		t.Error("too few")
	}
}
