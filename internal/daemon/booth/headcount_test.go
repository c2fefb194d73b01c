package booth

import (
	"testing"
	"time"

	"example.org/edge-agent/uplink/message"
)

func TestASecondPersonIsAskedToStepBack(t *testing.T) {
	for stays, advice := range map[bool]message.Recommendation{true: message.Refer, false: message.Proceed} {
		l := newLane(t)
		l.arrive(Declaration{})
		l.people = 2
		l.wait(2 * time.Second)
		l.give(l.goodScan())
		l.wait(2 * time.Second)
		if code := l.Status().Prompt.Code; code != "one_at_a_time" {
			t.Fatalf("prompt %q", code)
		}
		if !stays {
			l.people = 1
		}
		l.wait(35 * time.Second)
		l.expect(message.Decided, advice)
	}
}

func TestSomeoneWhoIsSeenAfterEveryRequestIsALikelyTailgater(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.people = 2
	l.wait(time.Second)
	l.give(l.goodScan())
	l.wait(20 * time.Second)
	if p := *l.expect(message.Decided, message.Refer, "second_person").Summary.Hazards[message.Tailgating].P; p < 0.1 {
		t.Errorf("tailgating has a probability of %v", p)
	}
}

func TestASecondRequestLeavesTimeToDeclareAChild(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.people = 2
	l.wait(time.Second)
	l.give(l.goodScan())
	l.wait(12 * time.Second)
	l.give(Declare{l.id(), Declaration{Companions: 1}})
	l.wait(time.Second)
	l.people = 3 // A glimpse is now the first again.
	l.wait(300 * time.Millisecond)
	l.people = 2
	l.wait(20 * time.Second)
	l.expect(message.Decided, message.Proceed)
	l.expectPrompts("one_at_a_time", "one_at_a_time", "one_at_a_time", PromptProceed)
}

func TestAGlimpseOfASecondPersonIsFollowedUp(t *testing.T) {
	l := newLane(t, usualStay)
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.wait(5 * time.Second)
	l.people = 2
	l.wait(300 * time.Millisecond)
	l.people = 1
	l.wait(20 * time.Second)
	l.expect(message.Decided, message.Proceed)
	l.expectPrompts("one_at_a_time", PromptProceed)
}

func TestDeclaredCompanionsAreNoTailgaters(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{Companions: 1})
	l.give(l.goodScan())
	l.wait(time.Second)
	l.expect(message.Decided, message.Proceed)
}
