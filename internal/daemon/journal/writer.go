package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"example.org/edge-agent/uplink/message"
)

const (
	// maxGroup records share one sync.
	maxGroup = 64
	// headroom is kept beyond a full journal, for the crossing under way and
	// for alerts.
	headroom = 1 << 20
)

// ErrFull means that undelivered records take all the journal's space.
var ErrFull = errors.New("the journal is full of undelivered records")

// writer commits records: it numbers and chains them, and has them stored,
// counted and shown to readers, in that order.
type writer struct {
	options Options
	log     *Log
	stamps  *stamper
	models  *modelStore

	queueMu sync.Mutex // never held while the disk works
	queue   []*request
	fault   error // why the last write failed

	// rewriteMu is held while segments are replaced or removed. Take it before writeMu.
	rewriteMu sync.Mutex

	writeMu    sync.Mutex // guards the rest
	closed     bool
	out        segmentWriter
	checkpoint checkpoint
	chain      message.Hash // of the last record
	newest     Stamp        // of the last record
	// pendingAlerts could not be written yet. They go before any other record,
	// so that a consumer hears of a gap first.
	pendingAlerts []message.Alert
}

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
func (w *writer) AppendSummary(summary message.Summary, evidence message.Evidence) (message.Header, error) {
	r := newRequest(message.KindSummary, summary, evidence)
	if r.crossing = summary.Crossing; summary.Estimates != nil {
		r.estimator = summary.Estimates.Estimator
		r.checkCited(r.estimator)
	}
	return w.append(r)
}

// AppendOutcome returns once the outcome is durable.
func (w *writer) AppendOutcome(outcome message.Outcome, evidence message.Evidence) (message.Header, error) {
	return w.append(newRequest(message.KindOutcome, outcome, evidence))
}

// AppendAlert returns once the alert is durable.
func (w *writer) AppendAlert(alert message.Alert) (message.Header, error) {
	return w.append(alertRequest(alert))
}

// append is a group commit. Whoever gets to the disk first commits all that is
// queued, so callers who wait for one sync share the next.
func (w *writer) append(r *request) (message.Header, error) {
	if r.err == nil && w.log.Extent().UndeliveredBytes >= w.options.MaxBytes+headroom {
		r.err = ErrFull
	}
	if r.err != nil {
		return message.Header{}, r.err
	}
	w.queueMu.Lock()
	w.queue = append(w.queue, r)
	w.queueMu.Unlock()

	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	for !r.done {
		group := w.takeGroup()
		err := w.commit(group...)
		w.setFault(err)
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
func (w *writer) takeGroup() []*request {
	w.queueMu.Lock()
	defer w.queueMu.Unlock()
	n := min(len(w.queue), maxGroup)
	if i := slices.IndexFunc(w.queue[:n], w.endsNote); i >= 0 {
		n = max(i, 1)
	}
	group := slices.Clone(w.queue[:n])
	w.queue = slices.Delete(w.queue, 0, n)
	return group
}

func (w *writer) endsNote(r *request) bool {
	return r.crossing != "" && r.crossing == w.out.note.Crossing
}

// commit writes a group, after any pending alerts.
func (w *writer) commit(group ...*request) error {
	if err := w.writePendingAlerts(); err != nil {
		return err
	}
	return w.write(group...)
}

// write stores a group with one sync, and marks its members done.
func (w *writer) write(group ...*request) error {
	if w.closed {
		return os.ErrClosed
	}
	now, c := w.stamps.stamp(), &w.checkpoint
	if err := c.reserve(len(group)); err != nil {
		return err
	}
	at, err := w.out.activeSegment(now, c.Last+1)
	if err != nil {
		return err
	}
	chain := w.chain
	w.out.frames = w.out.frames[:0]
	for i, r := range group {
		h := &r.header
		h.Site, h.Booth, h.Journal, h.Seq = c.Site, c.Booth, w.log.id, c.Last+1+uint64(i)
		h.Time, h.Clock, h.Chain = now.Time, now.Believed, message.Hash{}
		record := Record{Seq: h.Seq, Kind: h.Kind, Stamp: now, private: r.private, previous: chain}
		if record.Public, record.digest, err = message.Encode(*h, r.body, chain); err != nil {
			return err
		}
		if err := errors.Join(w.models.cite(r.model, at), w.models.cite(r.estimator, at)); err != nil {
			return err
		}
		chain = record.chain()
		h.Chain, w.out.frames = chain, record.appendFrame(w.out.frames)
	}
	end, err := w.out.writeFrames(at, w.endsNote(group[0]))
	if err != nil {
		return err
	}
	// The records are durable now, whatever else fails.
	w.chain, w.newest = chain, now
	c.Last += uint64(len(group))
	err = c.writeCounter()
	for _, r := range group {
		r.done = true
	}
	w.log.publish(group, end)
	return cmp.Or(err, c.dropNote())
}

func (w *writer) setFault(err error) {
	w.queueMu.Lock()
	defer w.queueMu.Unlock()
	w.fault = err
}

// failed makes an error the journal's fault, and returns it. Nil clears nothing.
func (w *writer) failed(err error) error {
	if err != nil {
		w.setFault(err)
	}
	return err
}

func (w *writer) lastFault() error {
	w.queueMu.Lock()
	defer w.queueMu.Unlock()
	return w.fault
}

// Ready returns nil if the journal can take the records of another crossing,
// and otherwise [ErrFull] or the disk's last error. It does not wait for the disk.
func (w *writer) Ready() error {
	if fault := w.lastFault(); fault != nil {
		return fmt.Errorf("the journal cannot be written: %w", fault)
	}
	if w.log.Extent().UndeliveredBytes >= w.options.MaxBytes {
		return ErrFull
	}
	return nil
}

// Close saves the checkpoint. Later writes fail.
func (w *writer) Close() error {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	if w.closed {
		return nil
	}
	w.closed = true
	return errors.Join(w.checkpoint.close(), w.out.syncNote(), w.out.close())
}
