package journal

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"example.org/edge-agent/uplink/message"
)

// Audit is the result of reading a whole journal.
type Audit struct {
	Journal string `json:"journal"`
	// OK means that every record is intact and chained, and that alerts account
	// for every gap and tombstone.
	OK         bool            `json:"ok"`
	Records    uint64          `json:"records"`
	First      uint64          `json:"first"`
	Last       uint64          `json:"last"`
	Delivered  uint64          `json:"delivered"`
	Chain      message.Hash    `json:"chain"` // of the last record, to compare with central's
	Tombstones int             `json:"tombstones"`
	Gaps       []message.Range `json:"gaps"` // that alerts declare
	Problems   []string        `json:"problems"`
}

const maxProblems = 100

// auditor checks records one by one, and collects what can only be checked at the end.
type auditor struct {
	Audit
	next       uint64
	absent     []message.Range
	declared   []message.Range
	tombstones []uint64
	erased     map[uint64]bool
	models     map[string]bool
	ids        map[string]uint64 // the first record under each
	ownIDs     map[string]bool   // the journal's, and those that it has moved from
}

// Verify reads every record, and checks hashes, chain, sequence and models.
//
// Whoever can write the card can also forge a whole new chain. Only comparing
// Audit.Chain with the chain that central received rules that out.
func (l *Log) Verify(ctx context.Context) (Audit, error) {
	extent := l.Extent()
	a := auditor{
		Audit: Audit{Journal: extent.ID, First: extent.First, Last: extent.Last, Delivered: extent.Delivered, Gaps: []message.Range{}, Problems: []string{}},
		next:  extent.First, erased: map[uint64]bool{}, models: map[string]bool{},
		ids: map[string]uint64{}, ownIDs: map[string]bool{extent.ID: true},
	}
	if _, _, sound, err := readMark(l.dir); err != nil {
		return a.Audit, err
	} else if sound < 2 {
		a.problem("the mark is damaged")
	}
	var frames scanner
	var stray int64 // bytes since the last record
	for _, s := range l.snapshot() {
		for r := range frames.scan(l.dir, s) {
			if stray += frames.stray; stray > 0 && r.Seq == a.next {
				a.problem("%d stray bytes lie before record %d", stray, r.Seq)
			}
			if stray, frames.stray = 0, 0; r.Seq >= extent.First {
				a.check(r)
			}
		}
		if err := cmp.Or(frames.err, ctx.Err()); err != nil {
			return a.Audit, err
		}
		if stray += frames.stray; frames.unreadable != nil {
			a.problem("%v", frames.unreadable)
		}
	}
	if a.next <= extent.Last {
		a.absent = append(a.absent, message.Range{From: a.next, To: extent.Last})
	} else if stray > 0 {
		a.problem("the journal ends in %d torn bytes", stray)
	}
	a.reconcile()
	for _, hash := range slices.Sorted(maps.Keys(a.models)) {
		if _, err := l.Model(hash); err != nil {
			a.problem("a cited model cannot be read: %v", err)
		}
	}
	a.OK = len(a.Problems) == 0
	return a.Audit, nil
}

func (a *auditor) problem(format string, args ...any) {
	if len(a.Problems) < maxProblems {
		a.Problems = append(a.Problems, fmt.Sprintf(format, args...))
	}
}

func (a *auditor) check(r Record) {
	switch {
	case r.Seq < a.next:
		a.problem("record %d is out of order", r.Seq)
		return
	case r.Seq > a.next:
		a.absent = append(a.absent, message.Range{From: a.next, To: r.Seq - 1})
	case r.previous != a.Chain && (a.Records > 0 || r.Seq == 1):
		a.problem("record %d does not continue the chain", r.Seq)
	}
	a.Records, a.next, a.Chain = a.Records+1, r.Seq+1, r.chain()

	alert := r.alert()
	public := message.Record{Header: message.Header{Chain: a.Chain}, Alert: &alert, Payload: r.Public}
	sealed := r.Erased || Having("seal", message.Hash(sha256.Sum256(r.private)).String())(r)
	id := string(member(r.Public, "journal"))
	a.ids[id] = cmp.Or(a.ids[id], r.Seq)
	numbered := bytes.Contains(r.Public, fmt.Appendf(nil, `"journal":%q,"seq":%d,`, id, r.Seq))
	if public.Digest() != r.digest || !sealed || !numbered || !bytes.HasSuffix(r.Public, []byte(a.Chain.String()+`"}`)) {
		a.problem("record %d was altered", r.Seq)
	}
	if r.Erased || alert.Code == message.AlertTombstone {
		a.tombstones = append(a.tombstones, r.Seq)
	}
	if lost := lostIn(alert); lost.From > 0 {
		a.declared = append(a.declared, lost)
	}
	if alert.Code == message.AlertJournalMoved {
		a.ownIDs[alert.Previous] = true
	}
	for _, seq := range alert.Erased {
		a.erased[seq] = true
	}
	if model := r.Evidence().Model; model != "" {
		a.models[model] = true
	}
	if hash := member(r.Public, "estimator"); len(hash) > 0 && r.Kind == message.KindSummary {
		a.models[string(hash)] = true
	}
}

// reconcile holds what is absent or erased against what the alerts say.
func (a *auditor) reconcile() {
	slices.SortFunc(a.declared, func(x, y message.Range) int { return cmp.Compare(x.From, y.From) })
	for _, gap := range a.absent {
		unexplained := gap.From
		for _, d := range a.declared {
			if d.From <= unexplained {
				unexplained = max(unexplained, d.To+1)
			}
		}
		if unexplained > gap.To {
			a.Gaps = append(a.Gaps, gap)
		} else {
			a.problem("records %d to %d are damaged or missing, and no alert says so yet", gap.From, gap.To)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(a.ids)) {
		if !a.ownIDs[id] {
			a.problem("record %d was altered, or belongs to another journal", a.ids[id])
		}
	}
	a.Tombstones = len(a.tombstones)
	for _, seq := range a.tombstones {
		if !a.erased[seq] {
			a.problem("record %d is a tombstone, and no alert says that it was erased", seq)
		}
	}
}
