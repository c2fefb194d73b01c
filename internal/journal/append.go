package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/uplink/message"
)

const (
	// reserve is how many numbers may be given out between syncs of the mark.
	reserve = 256
	// maxGroup records share one sync.
	maxGroup = 64
	// headroom is kept beyond a full journal, for the crossing under way and
	// for alerts.
	headroom = 1 << 20
)

// ErrFull means that undelivered records take all the journal's space.
var ErrFull = errors.New("the journal is full of undelivered records")

// request is a record on its way to the disk.
type request struct {
	header    message.Header
	body      []byte
	private   []byte
	model     string
	estimator string // that a summary cites
	crossing  string // that a summary closes

	done bool
	err  error
}

func newRequest(kind message.Kind, body any, evidence message.Evidence) *request {
	r := &request{header: message.Header{Kind: kind}, model: evidence.Model}
	r.body, r.err = json.Marshal(body)
	if size := len(r.body) + len(evidence.Data); size > MaxRecord {
		r.err = fmt.Errorf("a %s of %d bytes is over the limit of %d", kind, size, MaxRecord)
	}
	r.checkCited(r.model)
	r.private, r.header.Seal = seal(evidence)
	return r
}

func (r *request) checkCited(hash string) {
	if _, ok := modelFile(hash); hash != "" && !ok {
		r.err = fmt.Errorf("%.80q is not a model's hash", hash)
	}
}

func alertRequest(alert message.Alert) *request {
	return newRequest(message.KindAlert, alert, message.Evidence{})
}

// AppendSummary returns once the summary is durable, and ends the note of its
// crossing. After an error nothing was stored.
func (j *Journal) AppendSummary(summary message.Summary, evidence message.Evidence) (message.Header, error) {
	r := newRequest(message.KindSummary, summary, evidence)
	if r.crossing = summary.Crossing; summary.Estimates != nil {
		r.estimator = summary.Estimates.Estimator
		r.checkCited(r.estimator)
	}
	return j.append(r)
}

// AppendOutcome returns once the outcome is durable.
func (j *Journal) AppendOutcome(outcome message.Outcome, evidence message.Evidence) (message.Header, error) {
	return j.append(newRequest(message.KindOutcome, outcome, evidence))
}

// AppendAlert returns once the alert is durable.
func (j *Journal) AppendAlert(alert message.Alert) (message.Header, error) {
	return j.append(alertRequest(alert))
}

// append queues a record. Whoever gets to the disk first commits all that is
// queued, so callers who wait for one sync share the next.
func (j *Journal) append(r *request) (message.Header, error) {
	if r.err == nil && j.Extent().UndeliveredBytes >= j.options.MaxBytes+headroom {
		r.err = ErrFull
	}
	if r.err != nil {
		return message.Header{}, r.err
	}
	j.queueMu.Lock()
	j.queue = append(j.queue, r)
	j.queueMu.Unlock()

	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	for !r.done {
		group := j.takeGroup()
		err := j.commit(group)
		j.setFault(err)
		for _, member := range group {
			if !member.done {
				member.done, member.err = true, err
			}
		}
	}
	if r.err != nil {
		return message.Header{}, r.err
	}
	return r.header, nil
}

// takeGroup takes the next records off the queue. The summary that overwrites the
// note goes alone, so that a torn write leaves the one or the other at the end.
func (j *Journal) takeGroup() []*request {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	n := min(len(j.queue), maxGroup)
	if i := slices.IndexFunc(j.queue[:n], j.endsNote); i >= 0 {
		n = max(i, 1)
	}
	group := slices.Clone(j.queue[:n])
	j.queue = slices.Delete(j.queue, 0, n)
	return group
}

func (j *Journal) endsNote(r *request) bool { return r.crossing != "" && r.crossing == j.note.Crossing }

// commit writes a group, after any alerts that are owed.
func (j *Journal) commit(group []*request) error {
	if err := j.declareOwed(); err != nil {
		return err
	}
	return j.write(group)
}

// write stores a group with one sync, and marks its members done.
func (j *Journal) write(group []*request) error {
	if j.closed {
		return os.ErrClosed
	}
	now := j.stamp()
	if j.mark.Last+uint64(len(group)) > j.syncedLast+reserve {
		if err := j.syncMark(); err != nil {
			return err
		}
	}
	at, err := j.activeSegment(now)
	if err != nil {
		return err
	}
	seq, chain := j.mark.Last, j.chain
	j.frames = j.frames[:0]
	for _, r := range group {
		seq++
		h := &r.header
		h.Site, h.Booth, h.Journal, h.Seq = j.address.Site, j.address.Booth, j.id, seq
		h.Time, h.Clock, h.Chain = now.Time, now.Believed, message.Hash{}
		record := Record{Seq: seq, Kind: h.Kind, Stamp: now, private: r.private, previous: chain}
		if record.Public, record.digest, err = message.Encode(*h, r.body, chain); err != nil {
			return err
		}
		if err := errors.Join(j.cite(r.model, at), j.cite(r.estimator, at)); err != nil {
			return err
		}
		chain = record.chain()
		h.Chain, j.frames = chain, record.appendFrame(j.frames)
	}
	endsNote := j.endsNote(group[0])
	end, err := j.writeFrames(at, endsNote)
	if err != nil {
		return err
	}
	if endsNote {
		j.note = note{}
	}
	j.chain, j.newest, j.noteIsNew = chain, now, false
	return cmp.Or(j.publish(group, end), j.dropNoteFromMark())
}

// publish lets the tally, and then readers, know of a group that is on the disk.
func (j *Journal) publish(group []*request, end int64) error {
	j.mark.Last += uint64(len(group))
	err := j.writeTally()
	j.mu.Lock()
	at := &j.segments[len(j.segments)-1]
	for _, r := range group {
		if r.done = true; r.crossing != "" {
			j.bookmarks = append(j.bookmarks[max(0, len(j.bookmarks)+1-bookmarks):], bookmark{r.crossing, at.first, at.size})
		}
	}
	j.last, at.size = j.mark.Last, end
	j.mu.Unlock()
	select {
	case j.appended <- struct{}{}:
	default:
	}
	return err
}

func (j *Journal) stamp() Stamp {
	now := j.clock.Now()
	return Stamp{now.Time.Truncate(time.Millisecond), now.Believed(), now.Source == clock.Network, j.running()}
}

// running returns for how long the journal has been open, in all.
func (j *Journal) running() time.Duration { return j.ranBefore + j.clock.Uptime() }

func (j *Journal) setFault(err error) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.fault = err
}

// Ready returns nil if the journal can take the records of another crossing,
// and otherwise [ErrFull] or the disk's last error. It does not wait for the disk.
func (j *Journal) Ready() error {
	j.queueMu.Lock()
	fault := j.fault
	j.queueMu.Unlock()
	if fault != nil {
		return fmt.Errorf("the journal cannot be written: %w", fault)
	}
	if j.Extent().UndeliveredBytes >= j.options.MaxBytes {
		return ErrFull
	}
	return nil
}
