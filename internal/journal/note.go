package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"example.org/edge-agent/uplink/message"
)

const maxNote = pageSize - headerSize

// note stands for a crossing that has begun and has no summary yet. Its frame
// begins the page after the last record. The summary takes its place, so no
// crash leaves both, and a changed note costs the flash nothing.
type note struct {
	Crossing string          `json:"crossing"`
	Data     json.RawMessage `json:"data,omitempty"`
}

// page returns the note as it is written, or nothing if no crossing is open.
func (n note) page() []byte {
	if n.Crossing == "" {
		return nil
	}
	text, _ := json.Marshal(n) // SetNote has tried it.
	return Record{Kind: kindNote, Public: text}.appendFrame(make([]byte, 0, pageSize))[:pageSize]
}

// salvageNote makes a note from the start of a torn note or summary. Both name
// their crossing in their first sector, which a disk writes whole or not at all.
// Its data are the summary's members that come before "ended", or the first alone.
func salvageNote(torn []byte) note {
	id := member(torn, "crossing")
	if message.CheckName(string(id)) != nil {
		return note{}
	}
	head := fmt.Appendf(nil, `{"crossing":"%s"`, id)
	_, rest, _ := bytes.Cut(torn, head[1:])
	rest, _, _ = bytes.Cut(rest, []byte(`,"ended":`))
	if data := fmt.Appendf(nil, "%s%s}", head, rest); json.Valid(data) {
		return note{string(id), data}
	}
	return note{string(id), append(head, '}')}
}

// SetNote remembers a crossing, with a little JSON about it, until its summary
// is appended. It does not wait for the disk: the note survives a kill at once,
// and a power cut after the next [Journal.Maintain].
func (j *Journal) SetNote(crossing string, data json.RawMessage) error {
	n := note{Crossing: crossing, Data: data}
	if text, err := json.Marshal(n); err != nil {
		return err
	} else if len(text) > maxNote {
		return fmt.Errorf("a note of %d bytes is over the limit of %d", len(text), maxNote)
	}
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if j.closed {
		return os.ErrClosed
	}
	// Only its first note is worth a write to the flash.
	j.noteIsNew, j.note = j.noteIsNew || crossing != j.note.Crossing, n
	at, err := j.activeSegment(j.stamp())
	if err == nil {
		_, err = j.active.WriteAt(n.page(), pageEnd(at.size))
	}
	if err != nil {
		j.setFault(err)
		_ = j.closeActive() // Opening it writes the note again.
	} else if j.mark.Note.Crossing == "" {
		return nil
	}
	j.mark.Note, j.mark.NoteAfter = n, j.Extent().Last
	return j.syncBothSlots() // The note that it replaces may name someone who has been erased.
}

// SyncNote returns once the note would survive a power cut.
func (j *Journal) SyncNote() error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	j.noteIsNew = j.note.Crossing != ""
	err := j.syncNote()
	if err != nil {
		j.setFault(err)
	}
	return err
}

// dropNoteFromMark leaves no trace of a note in either slot.
func (j *Journal) dropNoteFromMark() error {
	if j.mark.Note.Crossing == "" {
		return nil
	}
	j.mark.Note, j.mark.NoteAfter = note{}, 0
	return j.syncBothSlots()
}

// Note returns the data of the crossing that has no summary yet, if there is one.
func (j *Journal) Note() (json.RawMessage, bool) {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	return j.note.Data, j.note.Crossing != ""
}

// syncNote makes a new note durable.
func (j *Journal) syncNote() error {
	if !j.noteIsNew || j.active == nil {
		return nil
	}
	if err := j.active.Sync(); err != nil {
		_ = j.closeActive() // Opening it writes the note again.
		return err
	}
	j.noteIsNew = false
	return nil
}

// moveNote writes any note at an offset of the active segment, durably.
func (j *Journal) moveNote(offset int64) error {
	if j.note.Crossing == "" {
		return nil
	}
	if _, err := j.active.WriteAt(j.note.page(), offset); err != nil {
		return err
	}
	return j.active.Sync()
}
