package booth

import (
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/uplink/message"
)

// matched returns a lane whose traveller has passed everything but the stay.
func matched(t *testing.T) *lane {
	l := newLane(t, usualStay)
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.wait(time.Second)
	return l
}

// waitUnseen lets time pass with no new picture, and the match as it was.
func (l *lane) waitUnseen(d time.Duration) {
	for end := l.now.Add(d); l.now < end; {
		l.now = l.now.Add(100 * time.Millisecond)
		l.give(Heat{Present: sure(l.people > 0), Bodies: sure(l.people)})
		l.give(Radar{Present: sure(l.people > 0), People: sure(l.people)})
	}
}

func TestAnOldMatchDoesNotOpenTheGate(t *testing.T) {
	l := matched(t)
	l.waitUnseen(45 * time.Second)
	l.expect(message.Decided, message.Refer, "unconfirmed")

	// Someone else steps in while the picture is still recent.
	l = matched(t)
	l.wait(8 * time.Second)
	l.people = 0
	l.give(Face{Face: perception.Face{Faces: sure(0), Match: sure(l.match), Looks: l.pictures}, Matched: true})
	l.waitUnseen(1500 * time.Millisecond)
	l.people = 1
	l.waitUnseen(45 * time.Second)
	l.expect(message.Decided, message.Refer, "unconfirmed")
}

func TestAMatchThatTheCameraWithdrawsIsGone(t *testing.T) {
	l := matched(t)
	l.match = 0
	l.wait(30 * time.Second)
	l.expect(message.Decided, message.Refer, "no_face")
}

func TestTheHostCannotEndACrossingPastItsGuards(t *testing.T) {
	l := matched(t)
	l.give(End{l.id()})
	l.expect(message.Decided, message.Refer, "unconfirmed")

	l = matched(t)
	l.wait(8 * time.Second)
	l.people = 2
	l.wait(3 * time.Second) // They are being counted afresh.
	l.give(End{l.id()})
	l.expect(message.Decided, message.Refer, "unconfirmed")
}

func TestTheHostsFailedLivenessStands(t *testing.T) {
	l := newLane(t)
	l.people, l.match = 1, 9
	l.wait(time.Second)
	l.give(Liveness{l.id(), judge.Failed})
	l.give(Liveness{l.id(), judge.Passed})
	l.give(read(1))
	l.wait(time.Minute)
	l.expect(message.Decided, message.Refer, "host_liveness_failed")
}

func TestSteppingOutDoesNotEndTheWaitForAnOfficer(t *testing.T) {
	l := matched(t)
	l.give(End{l.id()})
	l.expect(message.Decided, message.Refer)
	l.people = 0
	l.wait(3 * time.Second)
	l.people = 1
	l.wait(time.Second)
	l.expectMode(message.Waiting)
}

func TestWhoeverTheOfficerAttendsOpensNoSecondCrossing(t *testing.T) {
	l := matched(t)
	crossing := l.id()
	l.give(End{crossing})
	l.expect(message.Decided, message.Refer)
	l.people = 0 // The sensor loses them for a while.
	l.wait(3 * time.Second)
	l.people = 1
	l.wait(time.Second)
	l.give(Attended{Crossing: crossing})
	l.wait(time.Second)
	l.expectMode(message.Idle)
}
