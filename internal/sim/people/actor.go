package people

import (
	"math"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

var (
	atKiosk = body.Kiosk
	atEntry = body.Place{Y: entryDistance}
	atExit  = body.Exit
)

func moved(p body.Place, aside, behind float64) body.Place {
	return body.Place{X: p.X + aside, Y: p.Y + behind}
}

// actor is one person in or near the lane.
type actor struct {
	person  body.Person // where their latest walk began
	inParty bool        // goes where the traveller goes
	to      body.Place
	walks   Span
}

// at returns the person at a time after their latest walk was planned.
func (f *actor) at(t frame.Time) body.Person {
	p := f.person
	p.WalkTo(f.to, max(0, t.Sub(f.walks.From).Seconds()))
	return p
}

// walk sets off for a place, and returns how long it takes to get there.
func (f *actor) walk(now frame.Time, to body.Place) time.Duration {
	f.person = f.at(now)
	takes := seconds(math.Hypot(to.X-f.person.X, to.Y-f.person.Y) / f.person.Speed)
	f.to, f.walks = to, Span{now, now.Add(takes)}
	return takes
}

func (v *Visit) add(p body.Person, inParty bool) *actor {
	p.Speed = walkingSpeed
	f := &actor{person: p, inParty: inParty, to: p.Place}
	v.actors = append(v.actors, f)
	return f
}

// drawBody gives the traveller what the scenario does to a body.
func (v *Visit) drawBody(at body.Place) body.Person {
	p := body.Adult(v.rand, at)
	p.Seated = v.Scenario == Seated
	switch {
	case v.Scenario == Concealed:
		p.Object = body.Concealed(v.rand)
	case v.Implant:
		p.Object = implant
	}
	if v.Scenario == Impaired {
		p.Sway *= impairedSway
	}
	return p
}

// AppendBodies appends the visit's people, the traveller first, as they are at
// a time from now on. There are none until the traveller enters the lane.
func (v *Visit) AppendBodies(dst []body.Person, at frame.Time) []body.Person {
	for i, f := range v.actors {
		p := f.at(at)
		if i == 0 {
			p.Skin += v.Warming(at)
			if v.Turn.Holds(at) {
				p.Facing = 2 * math.Pi * float64(at-v.Turn.From) / float64(v.Turn.To-v.Turn.From)
			}
		}
		dst = append(dst, p)
	}
	return dst
}

// Warming returns how much the traveller's face has warmed at the kiosk.
func (v *Visit) Warming(at frame.Time) frame.Celsius {
	return frame.Celsius(v.Arousal * warmingPerDeviation * -math.Expm1(-max(0, at.Sub(v.Arrived).Seconds())/warmingSeconds))
}

// Walking reports whether the traveller is on their way somewhere.
func (v *Visit) Walking() bool { return v.actors[0].walks.Holds(v.now) }
