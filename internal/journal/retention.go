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

// outlived reports whether a record is certainly older than keep. A host or a
// board may have any time, so only running time and the network's time count.
func (s Stamp) outlived(keep time.Duration, now Stamp) bool {
	return now.running-s.running > keep || s.synchronised && now.synchronised && now.Time.Sub(s.Time) > keep
}

// Prune removes the oldest segments, if all their records are delivered, while
// they are too old or the journal is too large. An alert names those that no
// consumer has confirmed. While the clock is not believed it removes nothing.
func (j *Journal) Prune() error {
	now := j.stamp()
	if !now.Believed || !j.rewriteMu.TryLock() { // An erasure can take minutes.
		return nil
	}
	defer j.rewriteMu.Unlock()
	expired := j.expireAll(now)
	segments, extent := j.snapshot(), j.Extent()
	n, room := 0, j.options.MaxBytes
	for ; n+1 < len(segments) && segments[n+1].first <= min(extent.Delivered+1, extent.Last); n++ {
		if extent.Bytes <= room && segments[n+1].first > expired+1 && !j.outlived(segments[n:], now) {
			break
		}
		extent.Bytes, room = extent.Bytes-segments[n].size, j.options.MaxBytes-pageSize // for the alert
	}
	if n == 0 {
		return nil
	}
	first := segments[n].first
	if gap := (message.Range{From: max(extent.First, extent.Confirmed+1, j.pruned+1), To: first - 1}); gap.From <= gap.To {
		text := fmt.Sprintf("Records %d to %d are removed under journal.keep_days or journal.max_mib. The broker took them, but no consumer has confirmed them.", gap.From, gap.To)
		j.Declare(message.Alert{Code: message.AlertRecordsPruned, Text: text, Gap: gap})
		j.pruned = gap.To
	}
	return j.remove(segments[:n], first)
}

// expireAll ends the last segment if even its last record is delivered and too
// old, and then returns that record's number.
func (j *Journal) expireAll(now Stamp) (last uint64) {
	j.writeMu.Lock()
	extent, newest := j.Extent(), j.newest
	j.writeMu.Unlock()
	if extent.Last < extent.First || extent.Delivered < extent.Last || !newest.outlived(j.options.Keep, now) {
		return 0
	}
	text := fmt.Sprintf("The booth has been idle for longer than it keeps records, and removes all up to %d.", extent.Last)
	_, _ = j.AppendAlert(message.Alert{Code: AlertExpired, Text: text}) // On a full disk, the older segments must still go.
	return extent.Last
}

// dated is a segment and the stamp of its last record.
type dated struct {
	first uint64
	Stamp
}

// outlived reports whether the first of the segments is past keeping. If none of
// its records can be read, a later segment speaks for it.
func (j *Journal) outlived(segments []segment, now Stamp) bool {
	if j.oldest.first != segments[0].first {
		var frames scanner
		var found dated
		for i := 0; i < len(segments) && found.first == 0; i++ {
			err := segments[i].scan(j.dir, &frames, func(r Record) bool {
				found = dated{segments[0].first, r.Stamp}
				return true
			})
			if err != nil {
				return false
			}
		}
		j.oldest = found
	}
	return j.oldest.first > 0 && j.oldest.outlived(j.options.Keep, now)
}

// remove deletes the oldest segments, so that the journal begins at first.
func (j *Journal) remove(oldest []segment, first uint64) error {
	// The mark goes first, or a crash would make these records look lost.
	j.writeMu.Lock()
	j.mark.First = first
	err := j.syncBothSlots()
	j.writeMu.Unlock()
	if err != nil {
		return err
	}
	j.mu.Lock()
	j.first, j.segments = first, slices.Delete(j.segments, 0, len(oldest))
	j.mu.Unlock()
	for _, s := range oldest {
		err = errors.Join(err, os.RemoveAll(s.path(j.dir)))
	}
	return errors.Join(err, j.removeUncitedModels())
}
