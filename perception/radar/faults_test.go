//go:build !race

package radar_test

import (
	"math"
	"slices"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/radar"
)

// fill returns a fault that sets every bin.
func fill(value complex64) func(*frame.Radar) bool {
	return func(f *frame.Radar) bool {
		for i := range f.Bins {
			f.Bins[i] = value
		}
		return true
	}
}

func TestBrokenSignalsAreUnknown(t *testing.T) {
	var frozen []complex64
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for name, spoil := range map[string]func(*frame.Radar) bool{
		"silence":  fill(0),
		"DC":       fill(0.3),
		"NaN":      fill(complex(nan, 0)),
		"infinity": fill(complex(inf, 0)),
		"no bins":  func(f *frame.Radar) bool { f.Bins = nil; return true },
		"one bin":  func(f *frame.Radar) bool { f.Bins = f.Bins[:1]; return true },
		"no scale": func(f *frame.Radar) bool { f.BinSize = 0; return true },
		"sparse":   func(f *frame.Radar) bool { f.Time *= 30; return true },
		"frozen": func(f *frame.Radar) bool {
			if frozen == nil {
				frozen = slices.Clone(f.Bins)
			}
			copy(f.Bins, frozen)
			return true
		},
	} {
		l := newLane(1, render.RadarOptions{}, radar.Options{})
		l.Add(body.Kiosk)
		l.Spoil, l.Watch = spoil, func() {
			if l.Report != (perception.Radar{Time: l.Frame.Time}) {
				t.Fatalf("%s: %+v", name, l.Report)
			}
		}
		l.Wait(6)
	}
}

func TestARadarThatDiesStopsReporting(t *testing.T) {
	for _, value := range []complex64{0, 0.3} {
		l := newLane(1, render.RadarOptions{}, radar.Options{})
		l.Add(body.Kiosk)
		l.Wait(5)
		l.Spoil = fill(value)
		if l.Wait(1.5); l.Report.Present.Known() || l.Report.Range.Known() || l.Report.Object.Known() {
			t.Errorf("stuck at %v: %+v", value, l.Report)
		}
	}
}

func TestClippingLowersQuality(t *testing.T) {
	l := newLane(1, render.RadarOptions{RF: true, Far: 2}, radar.Options{})
	l.Add(body.Kiosk)
	l.Spoil = func(f *frame.Radar) bool {
		for i, bin := range f.Bins {
			f.Bins[i] = complex(min(max(real(bin), -0.004), 0.004), 0)
		}
		return true
	}
	l.Wait(8)
	if r := l.Report; r.Range.Quality > 0.25 || r.Sway.Quality > 0.25 || r.Object.Known() {
		t.Errorf("%+v", r)
	}
}

func TestDroppedAndCorruptFrames(t *testing.T) {
	for _, occupied := range []bool{false, true} {
		l := newLane(2, render.RadarOptions{}, radar.Options{Zone: radar.Zone{Far: 4}})
		l.Spoil = func(f *frame.Radar) bool {
			if l.Frames == 40 {
				f.Bins[20] = 5
			}
			return l.Frames == 40 || l.Rand.IntN(4) > 0
		}
		visits := 0
		if occupied {
			p := l.Add(body.Kiosk)
			p.Sway, p.Breathing, visits = 0, 18, 1
		}
		l.Wait(40)
		if l.Visits != visits || occupied && math.Abs(float64(l.Report.Breathing.Value)-18) > 1 {
			t.Errorf("occupied %v: %d visits, %+v", occupied, l.Visits, l.Report)
		}
	}
}

func TestZoneValidation(t *testing.T) {
	for zone, valid := range map[radar.Zone]bool{
		{}: true, {Near: 0.5, Far: 3}: true, {Near: -1}: false, {Near: 2}: false, {Far: 150}: false, {Far: frame.Metres(math.NaN())}: false,
	} {
		if err := (radar.Options{Zone: zone}).Validate(); (err == nil) != valid {
			t.Errorf("%+v: %v", zone, err)
		}
	}
}
