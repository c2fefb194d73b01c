package journal

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"example.org/edge-agent/uplink/message"
)

// AlertExpired is the code of the alert that an idle journal writes, so that it
// can remove all that came before and still continue its chain.
const AlertExpired = "records_expired"

// retention removes delivered segments that are too old or take too much room.
// Its state is guarded by rewriteMu.
type retention struct {
	w      *writer
	pruned uint64       // the last number that an alert has announced as removed
	oldest datedSegment // cached, so that the first segment is not read each time
}

// outlived reports whether a record is certainly older than keep. A host or a
// board may have any time, so only running time and the network's time count.
func (s Stamp) outlived(keep time.Duration, now Stamp) bool {
	return now.running-s.running > keep || s.synchronised && now.synchronised && now.Time.Sub(s.Time) > keep
}

// Prune removes the oldest segments, if all their records are delivered, while
// they are too old or the journal is too large. An alert names those that no
// consumer has confirmed. While the clock is not believed it removes nothing.
func (r *retention) Prune() error {
	now := r.w.stamps.stamp()
	if !now.Believed || !r.w.rewriteMu.TryLock() { // An erasure can take minutes.
		return nil
	}
	defer r.w.rewriteMu.Unlock()
	expired := r.expireAll(now)
	segments, extent := r.w.log.snapshot(), r.w.log.Extent()
	n, room := 0, r.w.options.MaxBytes
	for ; n+1 < len(segments) && segments[n+1].first <= min(extent.Delivered+1, extent.Last); n++ {
		if extent.Bytes <= room && segments[n+1].first > expired+1 && !r.outlived(segments[n:], now) {
			break
		}
		extent.Bytes, room = extent.Bytes-segments[n].size, r.w.options.MaxBytes-pageSize // for the alert
	}
	if n == 0 {
		return nil
	}
	first := segments[n].first
	if gap := (message.Range{From: max(extent.First, extent.Confirmed+1, r.pruned+1), To: first - 1}); gap.From <= gap.To {
		text := fmt.Sprintf("Records %d to %d are removed under journal.keep_days or journal.max_mib. The broker took them, but no consumer has confirmed them.", gap.From, gap.To)
		r.w.Declare(message.Alert{Code: message.AlertRecordsPruned, Text: text, Gap: gap})
		r.pruned = gap.To
	}
	return r.remove(segments[:n], first)
}

// expireAll ends the last segment if even its last record is delivered and too
// old, and then returns that record's number.
func (r *retention) expireAll(now Stamp) (last uint64) {
	r.w.writeMu.Lock()
	extent, newest := r.w.log.Extent(), r.w.newest
	r.w.writeMu.Unlock()
	if extent.Last < extent.First || extent.Delivered < extent.Last || !newest.outlived(r.w.options.Keep, now) {
		return 0
	}
	text := fmt.Sprintf("The booth has been idle for longer than it keeps records, and removes all up to %d.", extent.Last)
	_, _ = r.w.AppendAlert(message.Alert{Code: AlertExpired, Text: text}) // On a full disk, the older segments must still go.
	return extent.Last
}

// datedSegment is a segment and the stamp of its last record.
type datedSegment struct {
	first uint64
	Stamp
}

// outlived reports whether the first of the segments is past keeping. If none of
// its records can be read, a later segment speaks for it.
func (r *retention) outlived(segments []segment, now Stamp) bool {
	if r.oldest.first != segments[0].first {
		var frames scanner
		var found datedSegment
		for i := 0; i < len(segments) && found.first == 0; i++ {
			for record := range frames.scan(r.w.log.dir, segments[i]) {
				found = datedSegment{segments[0].first, record.Stamp}
			}
			if frames.err != nil {
				return false
			}
		}
		r.oldest = found
	}
	return r.oldest.first > 0 && r.oldest.outlived(r.w.options.Keep, now)
}

// remove deletes the oldest segments, so that the journal begins at first.
func (r *retention) remove(oldest []segment, first uint64) error {
	// The mark goes first, or a crash would make these records look lost.
	r.w.writeMu.Lock()
	r.w.checkpoint.First = first
	err := r.w.checkpoint.syncBothSlots()
	r.w.writeMu.Unlock()
	if err != nil {
		return err
	}
	log := r.w.log
	log.update(func() { log.first, log.segments = first, slices.Delete(log.segments, 0, len(oldest)) })
	for _, s := range oldest {
		err = errors.Join(err, os.RemoveAll(s.path(r.w.log.dir)))
	}
	return errors.Join(err, r.w.models.removeUncited(first))
}
