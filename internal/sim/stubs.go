package sim

import (
	"sync/atomic"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/advance"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/uplink/message"
)

// ReferenceKey is the simulated site's key for travellers' references. It is no
// secret, since the travellers are simulated.
const ReferenceKey = "lane-sim: simulated travellers only"

// advanceStub answers the booth's look-ups of advance information directly. Over
// MQTT it would arrive too late for a lane that runs faster than real time, and runs
// would not repeat.
type advanceStub struct {
	leaked   []string
	expected atomic.Pointer[people.Traveller]
}

func (d *advanceStub) announce(t *people.Traveller) { d.expected.Store(t) }

func (d *advanceStub) lookUp(scanned frame.Document) (message.AdvanceEntry, advance.Status) {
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

// wallClock always reports itself synchronised. It gives the machine's time or, if
// it has a date, stands still at that.
type wallClock struct{ date, started time.Time }

func (c wallClock) Wall() time.Time {
	if c.date.IsZero() {
		return time.Now()
	}
	return c.date
}

func (c wallClock) Elapsed() time.Duration { return time.Since(c.started) }
func (wallClock) Synchronised() bool       { return true }
func (wallClock) KeepsTime() bool          { return true }
