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
	l.takeRefused(in, r.Zone)
}

func (l *Lane) takeRefused(in booth.Refused, zone *frame.Document) {
	if l.step(l.now, in) == nil {
		l.keepZone(in.Scan.Key, zone, false)
		return
	}
	if in.Scan.Crossing == "" && l.status.Mode == message.Waiting {
		in.Scan.Crossing = l.status.Crossing // The booth's own reader has read it.
	}
	if in.Scan.Crossing != "" && (in.Adverse(nil) || in.Scan.Results.Chip == judge.Unreadable) {
		l.reportLate(in)
	}
}

// endedCrossing is what a late report is held against.
type endedCrossing struct {
	id, transaction, reference string
	refuted                    judge.Refutations
	documents                  []booth.Document // which the journal does not hold
	forgotten                  bool             // it had documents, and the booth no longer knows which
}

// keptEnded is how many stay in memory.
const keptEnded = 16

func (r *recorder) keepEnded(record *booth.Record) *endedCrossing {
	s := &record.Summary
	ended := &endedCrossing{s.Crossing, s.Transaction, s.Reference, record.Evidence.Findings.Refuted, record.Documents, len(record.Documents) == 0 && record.Evidence.Findings.Document.CheckDigits == judge.Passed}
	r.ended = append(r.ended[max(0, len(r.ended)+1-keptEnded):], ended)
	return ended
}

// findEnded returns nil for a crossing that the booth does not know.
func (r *recorder) findEnded(id string) *endedCrossing {
	if i := slices.IndexFunc(r.ended, func(e *endedCrossing) bool { return e.id == id }); i >= 0 {
		return r.ended[i]
	}
	stored, err := r.find(id)
	if documents := r.referrals.Documents(id); err != nil && documents == nil {
		return nil
	} else if err != nil { // It was erased.
		return r.keepEnded(&booth.Record{Summary: message.Summary{Crossing: id}, Documents: documents})
	}
	evidence, _ := booth.ParseEvidence(stored.Evidence.Data) // Without it, every report is news.
	return r.keepEnded(&booth.Record{Summary: *stored.Summary.Summary, Evidence: evidence, Documents: r.referrals.Documents(id)})
}

// reportLate brings before an officer a failure that came after its crossing had
// ended. A summary cannot be changed, so unless that crossing still awaits a
// decision, the failure gets a record of its own.
func (l *Lane) reportLate(in booth.Refused) {
	id := in.Scan.Crossing
	ended := l.recorder.findEnded(id)
	if ended == nil {
		return
	}
	l.documents.invalidate() // The same document may be in the open crossing.
	late := l.booth.Late(in, ended.transaction, ended.reference, ended.documents)
	if !in.Adverse(ended.documents) { // Only a chip is owed.
		l.recorder.referrals.Add(&booth.Record{Summary: message.Summary{Crossing: id}, Documents: late.Documents}, l.recorder.moment())
		l.saveOrHold()
		return
	}
	refuted := late.Evidence.Findings.Refuted
	if refuted&^ended.refuted == 0 && len(late.Documents) == len(ended.documents) {
		return // The call is a repeat.
	}
	ended.refuted, ended.documents = ended.refuted|refuted, late.Documents
	if ended.forgotten && in.Scan.Key == 0 {
		l.recorder.handOver("The kiosk reported a failure in crossing " + id + ", whose document is no longer known")
	}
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
