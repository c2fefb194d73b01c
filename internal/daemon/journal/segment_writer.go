package journal

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"example.org/edge-agent/internal/common/durable"
)

const (
	maxSegment = 4 << 20
	segmentAge = 24 * time.Hour // so that retention can go by days
)

// segmentWriter puts frames into the last segment, and keeps the note of the
// open crossing on the page after them.
type segmentWriter struct {
	folder
	log       *Log
	sizeLimit int64 // at which a segment ends

	active File  // nil until it is needed, and after a failure
	began  Stamp // of the active segment's first record
	note   openNote
	frames []byte // to write
}

// activeSegment opens the segment to append to. If the last is large, old or
// cannot be opened, it begins a new one at the number next.
func (s *segmentWriter) activeSegment(now Stamp, next uint64) (at segment, err error) {
	if at = s.log.lastSegment(); s.active == nil && at.first > 0 {
		err = s.reopen(at)
	}
	if at.size == 0 {
		s.began = now
	}
	age := max(now.Time.Sub(s.began.Time).Abs(), now.running-s.began.running)
	finished := at.size >= s.sizeLimit || age >= segmentAge
	switch {
	case at.first >= next, at.first > 0 && !finished && err == nil:
		return at, err
	case err != nil && !errors.Is(err, errUnopenable):
		return at, err
	}
	return s.beginSegment(at, now, next)
}

var errUnopenable = errors.New("cannot append to the last segment")

func (s *segmentWriter) reopen(at segment) (err error) {
	if s.active, err = s.open(at.path(s.dir)); err != nil {
		return errors.Join(errUnopenable, err)
	}
	// What a killed process or a failed write left may be in the cache alone.
	if err := cmp.Or(s.resetTail(at), s.active.Sync()); err != nil {
		return errors.Join(err, s.close())
	}
	return nil
}

// resetTail leaves nothing after the last record but padding and the note.
func (s *segmentWriter) resetTail(at segment) (err error) {
	tail := append(make([]byte, pageEnd(at.size)-at.size), s.note.page()...)
	if len(tail) > 0 {
		_, err = s.active.WriteAt(tail, at.size)
	}
	if err != nil && s.note.Crossing != "" {
		return err // Its only copy may lie further on.
	}
	return errors.Join(err, s.active.Truncate(at.size+int64(len(tail))))
}

// beginSegment follows the last segment with a new one, and moves any note there.
func (s *segmentWriter) beginSegment(last segment, now Stamp, first uint64) (segment, error) {
	at := segment{first: first}
	// A changed note that tore behind later records would look like damage.
	if err := s.forceNote(); err != nil {
		return at, err
	}
	file, err := s.open(at.path(s.dir))
	if err != nil {
		return at, err
	}
	if err := s.syncDir(); err != nil {
		return at, errors.Join(err, file.Close(), os.Remove(at.path(s.dir)))
	}
	sealed := s.active
	s.active, s.began = file, now
	s.log.update(func() { s.log.segments = append(s.log.segments, at) })
	err = s.moveNote(0)
	if sealed != nil {
		if err == nil {
			_ = sealed.Truncate(pageEnd(last.size)) // A note that records follow means nothing.
		}
		_ = sealed.Close() // Its records have been synced.
	}
	return at, err
}

// writeFrames puts s.frames on the disk after the last record, and returns where
// they end. A sync writes whole pages, so frames that would fit one do not
// straddle two, and those that end a note go in its place.
func (s *segmentWriter) writeFrames(at segment, endsNote bool) (end int64, err error) {
	start, size, notePlace := at.size, int64(len(s.frames)), pageEnd(at.size)
	if endsNote || size <= pageSize && start+size > notePlace {
		start = notePlace
	}
	if end = start + size; end > notePlace && !endsNote {
		err = s.moveNote(pageEnd(end))
	}
	// A file that ended within a page would have that page written again when it grew.
	s.frames = append(s.frames, make([]byte, pageEnd(end)-end)...)
	if err == nil {
		_, err = s.active.WriteAt(s.frames, start)
	}
	if err == nil {
		err = s.active.Sync()
	}
	if err != nil {
		// Nobody has seen these records. If they stay, the next start finds
		// them whole or declares them lost.
		_, _ = s.resetTail(at), s.close()
		return end, err
	}
	if s.note.unsynced = false; endsNote {
		s.note = openNote{}
	}
	return end, nil
}

func (s *segmentWriter) close() error {
	file := s.active
	if s.active = nil; file == nil {
		return nil
	}
	return file.Close()
}

// rewrite replaces a segment by its intact records, as change returns them.
// The caller holds the writer's rewriteMu and writeMu.
func (s *segmentWriter) rewrite(first uint64, change func(Record) (Record, error)) error {
	if err := cmp.Or(s.syncNote(), s.close()); err != nil {
		return err
	}
	segments := s.log.snapshot()
	i := slices.IndexFunc(segments, func(at segment) bool { return at.first == first })
	path := segments[i].path(s.dir)
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	var size int64
	locked := false
	err = durable.Stream(path, 0o600, func(w io.Writer) (err error) {
		if size, err = s.copyRecords(w, segments[i], change); err == nil && i == len(segments)-1 {
			_, err = w.Write(append(make([]byte, pageEnd(size)-size), s.note.page()...))
		}
		s.log.mu.Lock() // Readers must never pair the new file with the old size.
		locked = true
		return err
	})
	if !locked {
		return err
	}
	defer s.log.mu.Unlock()
	// It may have failed after replacing the file.
	if now, unknown := os.Stat(path); err == nil || unknown == nil && !os.SameFile(old, now) {
		s.log.segments[i].size = size
	}
	s.log.rewrites++
	return err
}

func (s *segmentWriter) copyRecords(w io.Writer, from segment, change func(Record) (Record, error)) (size int64, err error) {
	var frames scanner
	for r := range frames.scan(s.dir, from) {
		if r, err = change(r); err != nil {
			return size, err
		}
		s.frames = r.appendFrame(s.frames[:0])
		size += int64(len(s.frames))
		if _, err := w.Write(s.frames); err != nil {
			return size, err
		}
	}
	return size, frames.err
}
