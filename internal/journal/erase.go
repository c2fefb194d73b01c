package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"example.org/edge-agent/uplink/message"
)

// Erase replaces a traveller's summaries, and the outcomes of those crossings,
// by tombstones, and returns their numbers. An alert names them first, so that
// a tombstone without one shows tampering. It also wipes what is left of any
// damaged record, since that may be anyone's.
//
// It reads the whole journal; appends go on meanwhile. If it is interrupted,
// calling it again finishes the work. If a part cannot be read, it erases the
// rest and fails.
func (j *Journal) Erase(ctx context.Context, reference message.Hash) ([]uint64, error) {
	j.rewriteMu.Lock()
	defer j.rewriteMu.Unlock()
	t := trail{reference: reference.String(), crossings: map[string]bool{}}
	segments := j.snapshot()
	for i, s := range segments {
		if i+1 < len(segments) {
			s.size = pageEnd(s.size) + pageSize // A crash or a full disk may have left a note there.
		}
		if err := cmp.Or(ctx.Err(), t.follow(j.dir, s)); err != nil {
			return nil, err
		}
	}
	for some := range slices.Chunk(t.seqs, 4096) {
		text := fmt.Sprintf("%d records are erased by a signed command.", len(some))
		if _, err := j.AppendAlert(message.Alert{Code: message.AlertErased, Text: text, Erased: some}); err != nil {
			return nil, err
		}
	}
	// Newest first, since outcomes are found through their summaries.
	for _, first := range slices.Backward(t.segments) {
		if err := j.bury(first, t.seqs); err != nil {
			return nil, err
		}
	}
	if t.unreadable != nil {
		return t.seqs, fmt.Errorf("all is erased that can be read, but %w", t.unreadable)
	}
	return t.seqs, nil
}

// trail is what a journal holds of one traveller.
type trail struct {
	reference  string
	crossings  map[string]bool
	seqs       []uint64
	segments   []uint64 // to rewrite
	unreadable error

	frames  scanner
	remains []byte // what the scanner has stepped over since the last record
	tainted bool   // the current segment names the traveller
}

// follow reads the next segment.
func (t *trail) follow(dir string, s segment) error {
	t.frames.skipped, t.tainted = func(skipped []byte) { t.remains = append(t.remains, skipped...) }, false
	hasReference := Having("reference", t.reference)
	err := s.scan(dir, &t.frames, func(r Record) bool {
		t.readRemains()
		if r.Kind == message.KindSummary && hasReference(r) || r.Kind == message.KindOutcome && t.crossings[string(member(r.Public, "crossing"))] {
			t.seqs, t.tainted, t.crossings[string(member(r.Public, "crossing"))] = append(t.seqs, r.Seq), true, true
		}
		return true
	})
	if t.readRemains(); t.tainted || t.frames.stray > 0 {
		t.segments = append(t.segments, s.first)
	}
	t.unreadable = cmp.Or(t.unreadable, t.frames.unreadable)
	return err
}

// readRemains finds the crossings of the traveller's damaged summaries, whose
// outcomes may be intact. A summary gives the reference right after the crossing.
func (t *trail) readRemains() {
	for rest := t.remains; len(rest) > 0; {
		before, after, found := bytes.Cut(rest, []byte(`"reference":"`+t.reference))
		if i := bytes.LastIndex(before, []byte(`"crossing":"`)); found && i >= 0 {
			if id := member(before[i:], "crossing"); len(before[i:]) == len(`"crossing":"",`)+len(id) {
				t.crossings[string(id)] = true
			}
		}
		rest, t.tainted = after, t.tainted || found
	}
	t.remains = t.remains[:0]
}

// bury puts tombstones in place of some of a segment's records.
func (j *Journal) bury(first uint64, doomed []uint64) error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	return j.rewrite(first, func(r Record) (Record, error) {
		if _, found := slices.BinarySearch(doomed, r.Seq); found {
			return j.tombstone(r)
		}
		return r, nil
	})
}

func (j *Journal) tombstone(r Record) (Record, error) {
	body, err := json.Marshal(message.Alert{Code: message.AlertTombstone, Text: "This record was erased.", Digest: r.digest})
	if err != nil {
		return r, err
	}
	r.Kind, r.Erased, r.private = message.KindAlert, true, nil
	r.Public, _, err = message.Encode(message.Header{
		Site: j.address.Site, Booth: j.address.Booth, Journal: string(member(r.Public, "journal")), Seq: r.Seq,
		Kind: r.Kind, Time: r.Time, Clock: r.Believed, Chain: r.chain(),
	}, body, r.previous)
	return r, err
}
