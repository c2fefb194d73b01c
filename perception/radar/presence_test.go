//go:build !race

package radar_test

import (
	"math"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/radar"
)

func TestOneCrossingIsOneVisit(t *testing.T) {
	for name, arrange := range map[string]func(*lane){
		"alone":     func(*lane) {},
		"seated":    func(l *lane) { l.People[0].Seated = true },
		"child":     func(l *lane) { l.People[0] = body.Child(l.Rand, body.Entrance) },
		"swaying":   func(l *lane) { l.People[0].Sway = 0.015 },
		"queue":     func(l *lane) { l.Add(body.Queue); l.Add(body.Place{X: 0.3, Y: 2.6}) },
		"neighbour": func(l *lane) { l.Add(body.NextBooth) },
	} {
		wrong, doubled := 0, 0
		for seed := range *crowd {
			l := newLane(seed, render.RadarOptions{}, radar.Options{})
			l.Add(body.Entrance)
			arrange(l)
			l.Wait(3)
			early := l.Visits
			l.Walk(body.Kiosk)
			l.Wait(12)
			there := l.Report.Present.Value && math.Abs(float64(l.Report.Range.Value)-0.75) < 0.2
			l.Walk(body.Exit)
			if l.Wait(4); early > 0 || !there || l.Visits != 1 || l.Report.Present != perception.Observe(false, 1) {
				wrong++
			}
			if l.Most > 1 {
				doubled++
			}
		}
		if t.Logf("%-9s of %d: %d wrong, %d taken for two", name, *crowd, wrong, doubled); 20*wrong > *crowd || 20*doubled > *crowd {
			t.Errorf("%s: over 5%%", name)
		}
	}
}

func TestSecondPerson(t *testing.T) {
	for _, c := range []struct {
		far   frame.Metres
		at    body.Place
		least float64
	}{{0, body.Shoulder, 0}, {1.5, body.Place{X: 0.35, Y: 1.3}, 0.5}} {
		found := 0
		for seed := range *crowd {
			l := newLane(seed, render.RadarOptions{Far: 2.5}, radar.Options{Zone: radar.Zone{Far: c.far}})
			l.Add(body.Kiosk)
			l.Add(c.at)
			l.Wait(15)
			found += l.Most - 1
		}
		if t.Logf("at %v: found %d of %d", c.at, found, *crowd); float64(found) < c.least*float64(*crowd) {
			t.Error("too few")
		}
	}
}

func TestSomeoneStillIsNeverLost(t *testing.T) {
	l := newLane(1, render.RadarOptions{}, radar.Options{})
	l.Add(body.Kiosk).Sway = 0
	l.Add(body.Queue).Sway = 0.02
	if l.Wait(300); l.Visits != 1 || !l.Report.Present.Value {
		t.Errorf("%d visits, then %+v", l.Visits, l.Report)
	}
}

func TestRFAndBasebandAgree(t *testing.T) {
	var reports []perception.Radar
	for _, rf := range []bool{false, true} {
		l := newLane(3, render.RadarOptions{RF: rf, Far: 2}, radar.Options{})
		p := l.Add(body.Kiosk)
		p.Sway, p.Breathing = 0, 13
		l.Wait(32)
		if reports = append(reports, l.Report); math.Abs(float64(l.Report.Breathing.Value)-13) > 0.7 {
			t.Errorf("RF %v: breathing %v", rf, l.Report.Breathing)
		}
	}
	if a, b := reports[0].Range.Value, reports[1].Range.Value; math.Abs(float64(a-b)) > 0.03 {
		t.Errorf("ranges %v and %v", a, b)
	}
}

func TestResetForgetsThePersonButNotTheirPresence(t *testing.T) {
	l := newLane(1, render.RadarOptions{}, radar.Options{})
	l.Add(body.Entrance).Sway = 0.015
	l.Walk(body.Kiosk)
	if l.Wait(8); !l.Report.Object.Known() || !l.Report.Sway.Known() || !l.Report.Speed.Known() {
		t.Fatalf("before: %+v", l.Report)
	}
	l.Reset()
	l.Watch = func() {
		if r := l.Report; !r.Present.Value || r.Object.Known() || r.Sway.Known() || r.Speed.Known() || r.Looks > 0 {
			t.Fatalf("after: %+v", r)
		}
	}
	l.Wait(0.9)
}
