package journal

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"example.org/edge-agent/uplink/message"
)

// AlertRecovered is the code of the alert that ends a disk fault.
const AlertRecovered = "journal_recovered"

// Maintain is to be called about once a second. It syncs a new note, brings the
// checkpoint up to date, and finds out whether a failed disk works again.
func (w *writer) Maintain() {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	var err error
	switch fault := w.lastFault(); {
	case w.closed:
		return
	case fault != nil:
		// The padding makes sure of room for a real record, not just for an alert.
		padding := message.Evidence{Data: append(slices.Repeat([]byte(" "), 2*pageSize), "{}"...)}
		alert := message.Alert{Code: AlertRecovered, Text: "The journal can be written again. The fault was: " + fault.Error()}
		if w.resume() != nil || w.models.probe() != nil || w.commit(newRequest(message.KindAlert, alert, padding)) != nil {
			return
		}
	case w.out.note.unsynced:
		err = w.out.syncNote()
	case w.checkpoint.isDue():
		err = w.checkpoint.write()
	}
	w.setFault(cmp.Or(err, w.checkpoint.writeCounter()))
}

// resume writes the whole checkpoint and the pending alerts, at a start or after a fault.
func (w *writer) resume() (err error) {
	c := &w.checkpoint
	if len(w.pendingAlerts) == 0 { // Or the counter would count a gap before the mark has a salvaged note.
		err = c.writeCounter()
	}
	if err := cmp.Or(err, c.syncBothSlots(), w.out.syncDir()); err != nil {
		return err
	}
	// A counter from before a gap could pass for one that is ahead of the mark.
	return cmp.Or(w.writePendingAlerts(), c.counterFile.Sync())
}

// DeclareLost appends an alert for records that a reader has found missing,
// unless there is one already. On a failing disk the alert waits.
func (w *writer) DeclareLost(gap message.Range) {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	if slices.ContainsFunc(w.checkpoint.Lost, func(lost message.Range) bool { return lost.Covers(gap) }) ||
		slices.ContainsFunc(w.pendingAlerts, func(alert message.Alert) bool { return lostIn(alert).Covers(gap) }) {
		return
	}
	// If the file itself has been removed, the alert must not follow it.
	_ = w.out.close() // Its records have been synced.
	w.log.update(func() { w.log.rewrites++ })
	w.pendingAlerts = append(w.pendingAlerts, lossAlert(gap))
	w.setFault(w.writePendingAlerts())
}

// Declare appends an alert, even to a full journal. On a failing disk the alert
// waits, and goes before any other record.
func (w *writer) Declare(alert message.Alert) {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	w.pendingAlerts = append(w.pendingAlerts, alert)
	w.setFault(w.writePendingAlerts())
}

// lostIn returns the numbers that an alert says the journal lacks through damage
// or a power cut. Other alerts' gaps excuse no damage.
func lostIn(alert message.Alert) message.Range {
	if alert.Code == message.AlertRecordsLost || alert.Code == message.AlertNumbersSkipped {
		return alert.Gap
	}
	return message.Range{}
}

// appendLatest returns a new list of the last n items.
func appendLatest[T any](list []T, item T, n int) []T {
	return append(slices.Clone(list[max(0, len(list)+1-n):]), item)
}

func (w *writer) writePendingAlerts() (err error) {
	for len(w.pendingAlerts) > 0 && err == nil {
		r := alertRequest(w.pendingAlerts[0])
		if err = w.write(r); r.done {
			if lost := lostIn(w.pendingAlerts[0]); lost.From > 0 {
				w.checkpoint.Lost = appendLatest(w.checkpoint.Lost, lost, maxLost)
			}
			w.pendingAlerts, err = w.pendingAlerts[1:], errors.Join(err, w.checkpoint.write())
		}
	}
	return err
}

// scrubber looks for damage in the segments that a start does not read.
type scrubber struct {
	w         *writer
	unchecked []segment // guarded by rewriteMu
}

// Scrub reads one more of the segments that [Open] found, newest first, and
// declares any damage. It reports whether others are left.
func (s *scrubber) Scrub() (more bool, err error) {
	s.w.rewriteMu.Lock()
	defer s.w.rewriteMu.Unlock()
	n := len(s.unchecked)
	if n == 0 {
		return false, nil
	}
	at, from := s.unchecked[n-1], uint64(1)
	if s.unchecked = s.unchecked[:n-1]; n > 1 {
		from = at.first
	}
	reader := s.w.log.Reader(from, s.w.DeclareLost)
	defer reader.Close()
	for err == nil && reader.current <= at.first {
		_, err = reader.Next()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n > 1, err
}
