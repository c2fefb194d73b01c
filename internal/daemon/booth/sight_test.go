package booth

import (
	"testing"
	"time"

	"example.org/edge-agent/perception"
	"example.org/edge-agent/uplink/message"
)

func TestTheCameraAsksForWhatWouldMendThePicture(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.match, l.face.Fault = 0, perception.TooSmall
	l.give(l.goodScan())
	l.wait(2 * time.Second)
	l.match = 9
	l.wait(100 * time.Millisecond)
	l.expect(message.Decided, message.Proceed)
	l.expectPrompts("come_closer", PromptProceed)
}

func TestAGlanceDoesNotHideALastingFault(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.match, l.face.Fault = 0, perception.TooSmall
	l.wait(2 * time.Second)
	l.face.Fault = perception.TurnedAway
	l.give(l.goodScan())
	l.wait(time.Second)
	l.expectPrompts("come_closer")
}

func TestLooksThatBringNoPictureAreNotHeldAgainstTheTraveller(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.match = 0
	l.give(l.goodScan())
	l.wait(22 * time.Second)
	l.match = 9
	l.wait(time.Second)
	l.expect(message.Decided, message.Proceed)
}

func TestTheNearerTheListTheLongerTheLook(t *testing.T) {
	for listed, looks := range map[logRatio]int{-3.8: 0, -2: maxLooks, -0.5: 2 * maxLooks} {
		l := newLane(t)
		l.face.Listed = sure(listed)
		l.arrive(Declaration{})
		l.give(l.goodScan())
		l.wait(30 * time.Second)
		if checks := l.expect(message.Decided, message.Proceed).Evidence.Checks; len(checks) != looks {
			t.Errorf("at %v: %v", listed, checks)
		}
	}
}

func TestAMismatchIsReferredAfterThreeLooks(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.match = -9
	l.give(l.goodScan())
	l.wait(20 * time.Second)
	l.expect(message.Decided, message.Refer, "face_mismatch")
	l.expectPrompts("look_at_camera", "look_at_camera", "look_at_camera", PromptWait)
}
