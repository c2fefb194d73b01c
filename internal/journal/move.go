package journal

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"example.org/edge-agent/uplink/message"
)

// move is a change of the journal's id.
type move struct {
	From message.EarlierJournal `json:"from"`
	To   string                 `json:"to"`
}

// Move gives the journal a new id, because another copy of it has reached a
// number under the present one. The records after shared go under the new id,
// with their numbers and a new chain, and count as undelivered. The folder stays
// one log: all else that it holds is as before.
//
// Nothing may be sent meanwhile, but appends go on. After an error, nothing may
// be sent until [Journal.FinishMove] has succeeded.
func (j *Journal) Move(shared, reached uint64) error {
	j.writeMu.Lock()
	if j.mark.Move.To == "" {
		extent := j.Extent()
		own, _ := extent.Numbers(extent.ID)
		shared = min(max(shared, own.From-1, extent.First-1), extent.Last)
		j.mark.Move = move{message.EarlierJournal{Journal: extent.ID, Last: shared, Reached: reached}, newID()}
	}
	j.writeMu.Unlock()
	return j.FinishMove()
}

// FinishMove completes any move that a crash or the disk has interrupted. Each
// step gives the same bytes when it is repeated.
func (j *Journal) FinishMove() (err error) {
	j.writeMu.Lock()
	m := j.mark.Move
	if m.To != "" {
		err = j.syncBothSlots()
	}
	j.writeMu.Unlock()
	if m.To == "" || err != nil {
		return err
	}
	j.rewriteMu.Lock()
	defer j.rewriteMu.Unlock()
	work := mover{Journal: j, move: m}
	for done := false; !done && err == nil; {
		done, err = work.step()
	}
	return err
}

// mover rewrites a segment at a time, so that appends wait for no more than one.
type mover struct {
	*Journal
	move
	next    int // of the segments
	chained bool
	tip     message.Hash
}

func (m *mover) step() (done bool, err error) {
	m.writeMu.Lock()
	defer m.writeMu.Unlock()
	segments := m.snapshot()
	if m.next < len(segments) {
		s := segments[m.next]
		if m.next++; m.next == len(segments) || segments[m.next].first > m.From.Last+1 {
			err = m.relabelSegment(s)
		}
	}
	if err != nil || m.next < len(segments) {
		return false, err
	}
	return true, m.finish()
}

// relabelSegment leaves alone one that has no record to change, or cannot be read.
func (m *mover) relabelSegment(s segment) error {
	affected := false
	err := s.scan(m.dir, new(scanner), func(r Record) bool {
		affected = r.Seq > m.From.Last
		return !affected
	})
	if err != nil || !affected {
		return err
	}
	return m.rewrite(s.first, m.relabel)
}

func (m *mover) relabel(r Record) (Record, error) {
	if r.Seq <= m.From.Last {
		return r, nil
	}
	if m.chained {
		r.previous = m.tip
	}
	const chainMember = `,"chain":"`
	covered := r.Public[:max(0, bytes.LastIndex(r.Public, []byte(chainMember)))]
	covered = bytes.Replace(covered, fmt.Appendf(nil, `"journal":%q`, m.From.Journal), fmt.Appendf(nil, `"journal":%q`, m.To), 1)
	if !r.Erased {
		r.digest = sha256.Sum256(covered)
	}
	m.tip, m.chained = r.chain(), true
	r.Public = fmt.Appendf(covered, `%s%s"}`, chainMember, m.tip)
	return r, nil
}

func (m *mover) finish() error {
	j, shared := m.Journal, m.From.Last
	if m.chained {
		j.chain = m.tip
	}
	if !slices.Contains(j.mark.Earlier, m.From) {
		j.mark.Earlier = appendLatest(j.mark.Earlier, m.From, maxEarlier)
	}
	j.mark.ID, j.mark.OwnFrom, j.mark.Matched = m.To, 0, min(j.mark.Matched, shared)
	j.mu.Lock()
	j.id, j.earlier, j.delivered, j.confirmed = m.To, j.mark.Earlier, min(j.delivered, shared), min(j.confirmed, shared)
	j.mu.Unlock()

	alert := message.Alert{Code: message.AlertJournalMoved, Previous: m.From.Journal, Text: fmt.Sprintf(
		"Another copy of the journal %s has been in use, as when a backup is restored. This booth's records from %d on go under the id %s.", m.From.Journal, shared+1, m.To)}
	if shared > 0 {
		alert.Gap = message.Range{From: 1, To: shared}
	}
	if err := j.commit([]*request{alertRequest(alert)}); err != nil {
		return err
	}
	j.mark.Move = move{}
	return j.syncBothSlots()
}
