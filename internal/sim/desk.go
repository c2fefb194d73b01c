package sim

import (
	"sync/atomic"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/advance"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/uplink/message"
)

// ReferenceKey is the simulated site's key for travellers' references. It is no
// secret, since the travellers are made up.
const ReferenceKey = "lane-sim: simulated travellers only"

// advanceDesk stands in for central's advance information. Over MQTT it would
// reach a lane that runs faster than real time too late, and never twice alike.
type advanceDesk struct {
	leaked   []string
	expected atomic.Pointer[people.Traveller]
}

func (d *advanceDesk) announce(t *people.Traveller) { d.expected.Store(t) }

func (d *advanceDesk) lookUp(scanned frame.Document) (message.AdvanceEntry, advance.Status) {
	t := d.expected.Load()
	if t == nil || t.Advance == people.Unannounced {
		return message.AdvanceEntry{}, advance.None
	}
	zone := t.Document.Zone
	entry := message.AdvanceEntry{Reference: message.Reference([]byte(ReferenceKey), zone.Issuer, zone.Number, zone.Birth), Level: message.AdvanceCleared, Leaked: d.leaked}
	if entry.Reference != message.Reference([]byte(ReferenceKey), scanned.Issuer, scanned.Number, scanned.Birth) {
		return message.AdvanceEntry{}, advance.None
	}
	if t.Advance == people.Flagged {
		entry.Level = message.AdvanceFlagged
	}
	return entry, advance.Found
}

// deskClock is a wall clock that can be believed: the machine's or, if it has a
// date, one that stands still.
type deskClock struct{ date, started time.Time }

func (c deskClock) Wall() time.Time {
	if c.date.IsZero() {
		return time.Now()
	}
	return c.date
}

func (c deskClock) Elapsed() time.Duration { return time.Since(c.started) }
func (deskClock) Synchronised() bool       { return true }
func (deskClock) KeepsTime() bool          { return true }
