package booth

import (
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/uplink/message"
)

// scanLeaked hands in a good document whose booking, chip and portrait have leaked.
func (l *lane) scanLeaked(declared Declaration) {
	l.arrive(declared)
	scan := l.goodScan()
	scan.Lookup.Advance, scan.Lookup.Exposure = judge.Cleared, judge.Exposure{Impersonation: 1.4, Booking: 1, Document: 1, Face: 1}
	l.give(scan)
	l.wait(time.Second)
}

func TestWithALeakedPortraitTheCycleTurnsToHeatAndRadar(t *testing.T) {
	l := newLane(t)
	l.noHeat = true
	l.scanLeaked(Declaration{CannotTurn: true})
	l.expectPrompts("stand_still")
	l.noHeat = false
	l.wait(time.Second)
	l.expect(message.Decided, message.Proceed, "credentials_leaked", "face_matched")
}

func TestAMatchWithALeakedPortraitIsNotEnough(t *testing.T) {
	l := newLane(t)
	l.noHeat = true
	l.scanLeaked(Declaration{CannotTurn: true})
	for len(l.records) == 0 {
		l.wait(time.Second)
	}
	l.expect(message.Decided, message.Refer, "credentials_leaked", "liveness_unknown")
}
