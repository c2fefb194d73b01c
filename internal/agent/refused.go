package agent

import (
	"fmt"
	"slices"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/uplink/message"
)

// Salvage takes what is adverse in a call that was turned down.
func (a *Agent) Salvage(r console.Remains) {
	a.mu.Lock()
	defer a.mu.Unlock()
	in := booth.Refused{Scan: a.scanOf(r.Document), NotLive: r.NotLive}
	if !a.takeRefused(in, r.Zone) && in.ReportsFailure() {
		a.reportLate(in)
	}
}

// takeRefused reports whether the crossing was open.
func (a *Agent) takeRefused(in booth.Refused, zone *frame.Document) bool {
	if err := a.step(a.now, in); err != nil {
		return false
	}
	a.keepZone(in.Scan.Key, zone, false)
	return true
}

// endedCrossing is what a late report is held against.
type endedCrossing struct {
	id, transaction, reference string
	refuted                    judge.Refutations
	documents                  []booth.Document // which the journal does not hold
}

// keptEnded is how many stay in memory.
const keptEnded = 16

func (a *Agent) keepEnded(r *booth.Record) *endedCrossing {
	s := &r.Summary
	ended := &endedCrossing{s.Crossing, s.Transaction, s.Reference, r.Evidence.Findings.Refuted, r.Documents}
	a.ended = append(a.ended[max(0, len(a.ended)+1-keptEnded):], ended)
	return ended
}

// findEnded returns nil for a crossing that the booth does not know.
func (a *Agent) findEnded(id string) *endedCrossing {
	if i := slices.IndexFunc(a.ended, func(e *endedCrossing) bool { return e.id == id }); i >= 0 {
		return a.ended[i]
	}
	stored, err := a.stored(id)
	if err != nil {
		return nil
	}
	evidence, _ := booth.ParseEvidence(stored.Evidence.Data) // Without it, every report is news.
	return a.keepEnded(&booth.Record{Summary: *stored.Summary.Summary, Evidence: evidence})
}

// reportLate brings before an officer a failure that came after its crossing had
// ended. A summary cannot be changed, so unless that crossing still awaits a
// decision, the failure gets a record of its own.
func (a *Agent) reportLate(in booth.Refused) {
	id := in.Scan.Crossing
	ended := a.findEnded(id)
	if ended == nil {
		return
	}
	late := a.booth.Late(in, ended.transaction, ended.reference, ended.documents)
	refuted := late.Evidence.Findings.Refuted
	if refuted&^ended.refuted == 0 && len(late.Documents) == len(ended.documents) {
		return // The call is a repeat.
	}
	ended.refuted, ended.documents = ended.refuted|refuted, late.Documents
	stored, err := a.stored(id)
	if err != nil || stored.Summary.Summary.Recommendation != message.Refer || len(stored.Outcomes) > 0 {
		a.record(late)
		a.observe(a.now, booth.Referred{Crossing: late.Summary.Crossing})
	} else {
		late.Summary.Crossing = id
		a.referrals.Add(late, a.moment())
		text := fmt.Sprintf("After crossing %s had been referred, the kiosk reported more. %s", id, late.Summary.Reasons[0].Text)
		a.alert(message.Alert{Code: string(booth.LateFinding), Text: text})
	}
}
