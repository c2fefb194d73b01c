package journal

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"example.org/edge-agent/uplink/message"
)

// The mark is saved when delivery has moved on by cursorBatch records, and
// otherwise, for the sake of the clock's floor, every markInterval.
const (
	cursorBatch  = 64
	markInterval = 10 * time.Minute
)

// AlertRecovered is the code of the alert that ends a disk fault.
const AlertRecovered = "journal_recovered"

// Maintain is to be called about once a second. It saves a new note, the tally, and
// the mark when that is due, and finds out whether a failed disk works again.
func (j *Journal) Maintain() {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	j.queueMu.Lock()
	err := j.fault
	j.queueMu.Unlock()
	switch {
	case j.closed:
		return
	case err != nil:
		// The padding makes sure of room for a real record, not just for an alert.
		padding := message.Evidence{Data: append(slices.Repeat([]byte(" "), 2*pageSize), "{}"...)}
		alert := message.Alert{Code: AlertRecovered, Text: "The journal can be written again. The fault was: " + err.Error()}
		if j.begin() != nil || j.probeModels() != nil || j.commit([]*request{newRequest(message.KindAlert, alert, padding)}) != nil {
			return
		}
		err = nil
	case j.noteIsNew:
		err = j.syncNote()
	case j.Extent().Delivered >= j.mark.Delivered+cursorBatch, j.running()-time.Duration(j.mark.Running)*time.Second >= markInterval:
		err = j.writeMark()
	}
	j.setFault(cmp.Or(err, j.writeTally()))
}

// DeclareLost appends an alert for records that a reader has found missing,
// unless there is one already. On a failing disk the alert waits.
func (j *Journal) DeclareLost(gap message.Range) {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if slices.ContainsFunc(j.mark.Lost, func(lost message.Range) bool { return lost.Covers(gap) }) ||
		slices.ContainsFunc(j.owed, func(owed message.Alert) bool { return lostIn(owed).Covers(gap) }) {
		return
	}
	// If the file itself has been removed, the alert must not follow it.
	_ = j.closeActive() // Its records have been synced.
	j.mu.Lock()
	j.rewrites++
	j.mu.Unlock()
	j.owed = append(j.owed, lossAlert(gap))
	j.setFault(j.declareOwed())
}

// Declare appends an alert, even to a full journal. On a failing disk the alert
// waits, and goes before any other record.
func (j *Journal) Declare(alert message.Alert) {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	j.owed = append(j.owed, alert)
	j.setFault(j.declareOwed())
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

func (j *Journal) declareOwed() (err error) {
	for len(j.owed) > 0 && err == nil {
		r := alertRequest(j.owed[0])
		if err = j.write([]*request{r}); r.done {
			if lost := lostIn(j.owed[0]); lost.From > 0 {
				j.mark.Lost = appendLatest(j.mark.Lost, lost, maxLost)
			}
			j.owed, err = j.owed[1:], errors.Join(err, j.writeMark())
		}
	}
	return err
}

// Scrub reads one more of the segments that [Open] found, newest first, and
// declares any damage. It reports whether others are left.
func (j *Journal) Scrub() (more bool, err error) {
	j.rewriteMu.Lock()
	defer j.rewriteMu.Unlock()
	n := len(j.unchecked)
	if n == 0 {
		return false, nil
	}
	at, from := j.unchecked[n-1], uint64(1)
	if j.unchecked = j.unchecked[:n-1]; n > 1 {
		from = at.first
	}
	reader := j.Reader(from, j.DeclareLost)
	defer reader.Close()
	for err == nil && reader.current <= at.first {
		_, err = reader.Next()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n > 1, err
}
