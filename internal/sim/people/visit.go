package people

import (
	"math/rand/v2"
	"slices"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

// Kiosk is what a traveller can do to the machine in front of them.
type Kiosk interface {
	Touch(Needs)
	Declare(Needs)
	Scanned(Scan)
	// Reply answers the prompt that was played last: "yes", "no", "given" or
	// "declined".
	Reply(answer string)
}

// Needs is what a traveller tells the kiosk about their party.
type Needs struct {
	Companions          int
	Seated, CannotSpeak bool
}

// Span is a stretch of stream time.
type Span struct{ From, To frame.Time }

// Holds reports whether t lies in the span.
func (s Span) Holds(t frame.Time) bool { return s.From <= t && t < s.To }

// Visit plays one traveller, and those around them, from the entry of the lane
// to its exit.
type Visit struct {
	*Traveller
	// Arrived is when the traveller reaches the kiosk.
	Arrived frame.Time
	// The latest times that the traveller spoke and turned around, and that
	// someone at the next booth spoke. Each may lie ahead.
	Speech, Turn, NeighbourSpeech Span

	kiosk  Kiosk
	rand   *rand.Rand
	now    frame.Time
	events []event // in order of time

	actors     []*actor // the traveller first
	needs      Needs
	reader     readerUse
	gaze       gaze
	other      *actor // the one who can be told to step back
	onStepBack func() // what that one then does
	away       bool
	leaving    bool
}

type event struct {
	at frame.Time
	do func()
}

// NewVisit sends a traveller towards the kiosk. If the visit before had a queue
// behind it, the traveller is its head and steps up at once.
func NewVisit(t *Traveller, kiosk Kiosk, now frame.Time, before *Visit) *Visit {
	v := &Visit{Traveller: t, kiosk: kiosk, rand: rand.New(rand.NewPCG(t.Seed, 0)), now: now}
	wait, start := betweenTravellers.draw(v.rand), atEntry
	if before == nil {
		wait = 0
	} else if head, queued := before.releaseQueue(); queued {
		wait, start = 0, head
	}
	v.after(wait, func() { v.enter(start) })
	return v
}

// Step does all that is due by now.
func (v *Visit) Step(now frame.Time) {
	v.now = now
	for len(v.events) > 0 && v.events[0].at <= now {
		next := v.events[0]
		v.events = v.events[1:]
		next.do()
	}
}

// Leave makes the party drop what they were about to do, and go.
func (v *Visit) Leave() {
	if !v.leaving {
		v.events = nil
		v.after(v.delay(toReact), v.walkOff)
	}
}

// OfficerTakes draws how long an officer takes to come for the traveller.
func (v *Visit) OfficerTakes() time.Duration { return toFetchOfficer.draw(v.rand) }

// Leaving reports whether the traveller has set off for the exit.
func (v *Visit) Leaving() bool { return v.leaving }

// Gone reports whether the traveller has reached the exit.
func (v *Visit) Gone() bool { return v.leaving && !v.Walking() }

func (v *Visit) after(wait time.Duration, do func()) {
	at := v.now.Add(wait)
	i := slices.IndexFunc(v.events, func(p event) bool { return p.at > at })
	if i < 0 {
		i = len(v.events)
	}
	v.events = slices.Insert(v.events, i, event{at, do})
}

// delay draws how long this traveller takes over something.
func (v *Visit) delay(usual logNormal) time.Duration {
	return time.Duration(v.slowness * float64(usual.draw(v.rand)))
}

func (v *Visit) enter(start body.Place) {
	r := v.rand
	walk := v.add(v.drawBody(start), true).walk(v.now, atKiosk)
	v.Arrived = v.now.Add(walk)
	v.needs = Needs{
		Seated:      v.Scenario == Seated && declaresNeed.happens(r),
		CannotSpeak: v.Scenario == Silent && declaresNeed.happens(r),
	}
	v.drawGaze()
	v.bringOthers(start, walk)

	touch := walk + v.delay(toTouchScreen)
	v.after(touch, v.touch)
	switch {
	case v.Scenario == Walkaway:
		v.after(touch+walksAwayAfter.seconds(r), v.walkOff)
	case stepsAway.happens(r):
		v.after(touch+stepsAwayAfter.seconds(r), v.stepAway)
	}
}

func (v *Visit) touch() {
	v.kiosk.Touch(v.needs)
	if knowsTheKiosk.happens(v.rand) {
		v.presentDocument()
	}
}

// stepAway takes the traveller out of the zone for a moment, and puts off all
// that they were about to do.
func (v *Visit) stepAway() {
	walk := v.walkParty(moved(atKiosk, stepsAside, 0))
	stay := stepsAwayFor.seconds(v.rand)
	for i := range v.events {
		v.events[i].at = v.events[i].at.Add(2*walk + stay)
	}
	v.away = true
	v.after(walk+stay, func() {
		v.after(v.walkParty(atKiosk), func() { v.away = false })
	})
}

// whenBack does something now, or as soon as the traveller is at the kiosk.
func (v *Visit) whenBack(do func()) {
	if !v.away {
		do()
		return
	}
	v.after(v.delay(toReact), func() { v.whenBack(do) })
}

func (v *Visit) walkOff() {
	v.leaving, v.events = true, nil
	v.walkParty(atExit)
	if v.Scenario == Tailgater {
		v.other.walk(v.now, atExit)
	}
}

// walkParty moves the traveller and any child, and returns how long it takes.
func (v *Visit) walkParty(to body.Place) time.Duration {
	from := v.actors[0].at(v.now).Place
	for _, f := range v.actors[1:] {
		if f.inParty {
			f.walk(v.now, moved(f.at(v.now).Place, to.X-from.X, to.Y-from.Y))
		}
	}
	return v.actors[0].walk(v.now, to)
}
