package lane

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
func (l Host) Salvage(r console.Remains) {
	l.mu.Lock()
	defer l.mu.Unlock()
	in := booth.Refused{Scan: l.scanOf(r.Document), NotLive: r.NotLive}
	if !l.takeRefused(in, r.Zone) && in.ReportsFailure() {
		l.reportLate(in)
	}
}

// takeRefused reports whether the crossing was open.
func (l *Lane) takeRefused(in booth.Refused, zone *frame.Document) bool {
	if err := l.step(l.now, in); err != nil {
		return false
	}
	l.keepZone(in.Scan.Key, zone, false)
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

func (r *recorder) keepEnded(record *booth.Record) *endedCrossing {
	s := &record.Summary
	ended := &endedCrossing{s.Crossing, s.Transaction, s.Reference, record.Evidence.Findings.Refuted, record.Documents}
	r.ended = append(r.ended[max(0, len(r.ended)+1-keptEnded):], ended)
	return ended
}

// findEnded returns nil for a crossing that the booth does not know.
func (r *recorder) findEnded(id string) *endedCrossing {
	if i := slices.IndexFunc(r.ended, func(e *endedCrossing) bool { return e.id == id }); i >= 0 {
		return r.ended[i]
	}
	stored, err := r.find(id)
	if err != nil {
		return nil
	}
	evidence, _ := booth.ParseEvidence(stored.Evidence.Data) // Without it, every report is news.
	return r.keepEnded(&booth.Record{Summary: *stored.Summary.Summary, Evidence: evidence})
}

// reportLate brings before an officer a failure that came after its crossing had
// ended. A summary cannot be changed, so unless that crossing still awaits a
// decision, the failure gets a record of its own.
func (l Host) reportLate(in booth.Refused) {
	id := in.Scan.Crossing
	ended := l.recorder.findEnded(id)
	if ended == nil {
		return
	}
	late := l.booth.Late(in, ended.transaction, ended.reference, ended.documents)
	refuted := late.Evidence.Findings.Refuted
	if refuted&^ended.refuted == 0 && len(late.Documents) == len(ended.documents) {
		return // The call is a repeat.
	}
	ended.refuted, ended.documents = ended.refuted|refuted, late.Documents
	stored, err := l.recorder.find(id)
	if err != nil || stored.Summary.Summary.Recommendation != message.Refer || len(stored.Outcomes) > 0 {
		l.record(late)
		l.observe(l.now, booth.Referred{Crossing: late.Summary.Crossing})
	} else {
		late.Summary.Crossing = id
		l.recorder.referrals.Add(late, l.recorder.moment())
		text := fmt.Sprintf("After crossing %s had been referred, the kiosk reported more. %s", id, late.Summary.Reasons[0].Text)
		l.recorder.alert(message.Alert{Code: string(booth.LateFinding), Text: text})
		l.saveOrHold()
	}
}
