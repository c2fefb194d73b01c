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

// openNote is the note in the active segment.
type openNote struct {
	note
	// unsynced is set from a crossing's first note until the next sync. Later
	// changes to the note are not worth a write to the flash.
	unsynced bool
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
func (w *writer) SetNote(crossing string, data json.RawMessage) error {
	n := note{Crossing: crossing, Data: data}
	if text, err := json.Marshal(n); err != nil {
		return err
	} else if len(text) > maxNote {
		return fmt.Errorf("a note of %d bytes is over the limit of %d", len(text), maxNote)
	}
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	if w.closed {
		return os.ErrClosed
	}
	if w.failed(w.out.writeNote(n, w.stamps.stamp(), w.checkpoint.Last+1)) == nil && w.checkpoint.Note.Crossing == "" {
		return nil
	}
	// The checkpoint keeps a note that the segment cannot take. It also replaces
	// any that it has, which may name someone who has been erased.
	return w.checkpoint.keepNote(n, w.log.Extent().Last)
}

// SyncNote returns once the note would survive a power cut.
func (w *writer) SyncNote() error {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	return w.failed(w.out.forceNote())
}

// Note returns the data of the crossing that has no summary yet, if there is one.
func (w *writer) Note() (json.RawMessage, bool) {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	return w.out.note.Data, w.out.note.Crossing != ""
}

// writeNote replaces the note, without a sync. Now and next are for a new segment.
func (s *segmentWriter) writeNote(n note, now Stamp, next uint64) error {
	s.note = openNote{n, s.note.unsynced || n.Crossing != s.note.Crossing}
	at, err := s.activeSegment(now, next)
	if err == nil {
		_, err = s.active.WriteAt(n.page(), pageEnd(at.size))
	}
	if err != nil {
		_ = s.close() // Opening it writes the note again.
	}
	return err
}

// forceNote makes any note durable, with its latest changes.
func (s *segmentWriter) forceNote() error {
	s.note.unsynced = s.note.Crossing != ""
	return s.syncNote()
}

// syncNote makes a new note durable.
func (s *segmentWriter) syncNote() error {
	if !s.note.unsynced || s.active == nil {
		return nil
	}
	if err := s.active.Sync(); err != nil {
		_ = s.close() // Opening it writes the note again.
		return err
	}
	s.note.unsynced = false
	return nil
}

// moveNote writes any note at an offset of the active segment, durably.
func (s *segmentWriter) moveNote(offset int64) error {
	if s.note.Crossing == "" {
		return nil
	}
	if _, err := s.active.WriteAt(s.note.page(), offset); err != nil {
		return err
	}
	return s.active.Sync()
}
