package soak

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim"
)

// A restart frees what an agent has hoarded, and a new connection what the last
// one did. So these faults end after a share of the soak.
const (
	restartsUntil   = 0.4
	linkFaultsUntil = 0.8
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// part is something that has one fault at a time.
type part struct {
	name    string
	faults  []fault
	mend    func()        // if they last
	longest time.Duration // if less than a round allows
}

type fault struct {
	name  string
	begin func()
}

type event struct {
	at   time.Duration
	what string
	do   func()
}

// drawFaults gives each part its faults in a random order, at random times and
// for random spells. Those of different parts overlap freely.
func (s *soak) drawFaults() (agenda []event) {
	for _, p := range s.parts() {
		slot := s.plan.round / time.Duration(len(p.faults))
		s.rand.Shuffle(len(p.faults), func(i, j int) { p.faults[i], p.faults[j] = p.faults[j], p.faults[i] })
		for i, f := range p.faults {
			lasts := s.spell(min(cmp.Or(p.longest, slot), slot))
			begins := s.elapsed + time.Duration(i)*slot + time.Duration(s.rand.Float64()*float64(slot-lasts))
			agenda = append(agenda, event{begins, p.name + " " + f.name, f.begin})
			if p.mend != nil {
				agenda = append(agenda, event{begins + lasts, p.name + " mended", p.mend})
			}
			s.faults++
		}
	}
	slices.SortStableFunc(agenda, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	return agenda
}

// spell draws a duration from a second up, evenly on a logarithmic scale.
func (s *soak) spell(longest time.Duration) time.Duration {
	return time.Duration(math.Pow(longest.Seconds(), s.rand.Float64()) * float64(time.Second))
}

func (s *soak) parts() []part {
	parts := []part{s.diskPart(), s.clockPart(), {name: "model", faults: []fault{{"updated", s.update}}}}
	for sensor := range frame.NumSensors {
		parts = append(parts, s.sensorPart(sensor))
	}
	if s.progress < linkFaultsUntil {
		swallow := func(on bool) func() { return func() { s.wire.Blackhole(on) } }
		parts = append(parts,
			part{name: "broker", faults: []fault{{"stopped", s.broker.Stop}, {"killed", s.broker.Kill}}, mend: s.broker.Start},
			part{name: "link", faults: []fault{{"cut", s.wire.Cut}, {"swallowing", swallow(true)}}, mend: swallow(false)})
	}
	if s.progress < restartsUntil {
		parts = append(parts, part{name: "agent", faults: slices.Repeat(s.restarts(), 2)})
	}
	return parts
}

func (s *soak) sensorPart(sensor frame.Sensor) part {
	p := part{name: sensor.String(), mend: func() { s.lane.SetFault(sensor, sim.Healthy) }}
	for kind := sim.Dead; kind <= sim.Noisy; kind++ {
		p.faults = append(p.faults, fault{kind.String(), func() { s.lane.SetFault(sensor, kind) }})
	}
	return p
}

func (s *soak) diskPart() part {
	set := func(kind diskFault) func() { return func() { s.disk.fault.Store(kind) } }
	return part{
		name: "disk", longest: 2 * time.Minute,
		faults: []fault{{"full", set(fullDisk)}, {"failing writes", set(failedWrite)}, {"failing syncs", set(failedSync)}, {"read-only", set(readOnly)}},
		mend: func() {
			// Whoever finds a booth in manual may well restart it first.
			if s.progress < restartsUntil && s.rand.IntN(2) == 0 {
				restart := s.restarts()[s.rand.IntN(2)]
				s.happen(event{what: "agent " + restart.name, do: restart.begin})
			}
			s.disk.fault.Store(soundDisk)
		},
	}
}

func (s *soak) clockPart() part {
	set := func(wrongBy time.Duration, adrift bool) func() { return func() { s.clock.set(wrongBy, adrift) } }
	return part{
		name: "clock", mend: set(0, false),
		faults: []fault{
			{"set forward by its server", set(s.spell(30*day), false)},
			{"set back by its server", set(-s.spell(30*day), false)},
			{"adrift in the future", set(10*year, true)},
			{"adrift in 1970", set(-time.Since(time.Unix(0, 0)), true)},
		},
	}
}

func (s *soak) restarts() []fault {
	return []fault{{"restarted", func() { s.stop(); s.boot() }}, {"killed", func() { s.kill(); s.boot() }}}
}

func (s *soak) update() {
	s.signModel()
	_ = s.publishModel() // The broker may be down; the round's end repeats it.
}
