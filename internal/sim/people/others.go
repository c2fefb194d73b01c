package people

import (
	"slices"
	"time"

	"example.org/edge-agent/internal/sim/body"
)

// bringOthers adds whoever the scenario puts near a traveller who starts from
// a place and takes so long to reach the kiosk.
func (v *Visit) bringOthers(start body.Place, walk time.Duration) {
	switch v.Scenario {
	case Family:
		v.bringChild(start)
	case Queue:
		v.bringQueue(start, walk)
	case Neighbour:
		v.add(body.Adult(v.rand, body.NextBooth), false)
		v.neighbourSpeaks()
	case Tailgater:
		v.bringTailgater(start)
	}
}

func (v *Visit) bringChild(start body.Place) {
	child, aside := body.Child(v.rand, start), childBeside.draw(v.rand)
	if childIsCarried.happens(v.rand) {
		// Small, and with its head at the adult's shoulder.
		child.Height, child.Girth, aside = 0.9*v.actors[0].person.Height, 0.6, aside/2
	}
	child.X += aside
	v.add(child, true).walk(v.now, moved(atKiosk, aside, 0))
	if declaresChild.happens(v.rand) {
		v.needs.Companions = 1
	}
	v.onStepBack = func() {
		v.after(v.delay(toDeclare), func() {
			v.needs.Companions = 1
			v.kiosk.Declare(v.needs)
		})
	}
}

func (v *Visit) bringQueue(start body.Place, walk time.Duration) {
	r := v.rand
	behind := queueBehind.draw(r)
	line := moved(atKiosk, 0, behind)
	v.other = v.add(body.Adult(r, moved(start, 0, behind)), false)
	v.other.walk(v.now, line)
	v.onStepBack = func() { v.other.walk(v.now, line) }
	if queueCrowdsIn.happens(r) {
		v.after(walk+crowdsAfter.seconds(r), func() {
			v.after(v.other.walk(v.now, moved(atKiosk, 0, crowdsBehind.draw(r)))+crowdsFor.seconds(r), v.onStepBack)
		})
	}
}

// releaseQueue hands the head of the queue, if there is one, to the next visit.
func (v *Visit) releaseQueue() (body.Place, bool) {
	if v.Scenario != Queue {
		return body.Place{}, false
	}
	v.actors = slices.DeleteFunc(v.actors, func(f *actor) bool { return f == v.other })
	return v.other.at(v.now).Place, true
}

func (v *Visit) bringTailgater(start body.Place) {
	r := v.rand
	style := pick(r, tailgaters)
	aside, behind := style.aside.draw(r), style.behind.draw(r)
	closeIn := func() { v.other.walk(v.now, moved(atKiosk, aside, behind)) }
	v.other = v.add(body.Adult(r, moved(start, aside, behind)), false)
	v.after(style.after.seconds(r), closeIn)
	if tailgaterRetreats.happens(r) {
		v.onStepBack = func() {
			v.after(v.other.walk(v.now, moved(atKiosk, aside, queueBehind.draw(r)))+retreatsFor.seconds(r), closeIn)
		}
	}
}

func (v *Visit) neighbourSpeaks() {
	from := v.now.Add(neighbourRests.draw(v.rand))
	v.NeighbourSpeech = Span{from, from.Add(neighbourTalks.draw(v.rand))}
	v.after(v.NeighbourSpeech.To.Sub(v.now), v.neighbourSpeaks)
}
