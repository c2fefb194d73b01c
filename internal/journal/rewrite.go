package journal

import (
	"cmp"
	"io"
	"os"
	"slices"

	"example.org/edge-agent/internal/durable"
)

// rewrite replaces a segment by its intact records, as change returns them.
// The caller holds rewriteMu and writeMu.
func (j *Journal) rewrite(first uint64, change func(Record) (Record, error)) error {
	if err := cmp.Or(j.syncNote(), j.closeActive()); err != nil {
		return err
	}
	segments := j.snapshot()
	i := slices.IndexFunc(segments, func(s segment) bool { return s.first == first })
	path := segments[i].path(j.dir)
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	var size int64
	locked := false
	err = durable.Stream(path, 0o600, func(w io.Writer) (err error) {
		if size, err = j.copyRecords(w, segments[i], change); err == nil && i == len(segments)-1 {
			_, err = w.Write(append(make([]byte, pageEnd(size)-size), j.note.page()...))
		}
		j.mu.Lock() // Readers must never pair the new file with the old size.
		locked = true
		return err
	})
	if !locked {
		return err
	}
	defer j.mu.Unlock()
	// It may have failed after replacing the file.
	if now, unknown := os.Stat(path); err == nil || unknown == nil && !os.SameFile(old, now) {
		j.segments[i].size = size
	}
	j.rewrites++
	return err
}

func (j *Journal) copyRecords(w io.Writer, s segment, change func(Record) (Record, error)) (size int64, failure error) {
	err := s.scan(j.dir, new(scanner), func(r Record) bool {
		if r, failure = change(r); failure != nil {
			return false
		}
		j.frames = r.appendFrame(j.frames[:0])
		size += int64(len(j.frames))
		_, failure = w.Write(j.frames)
		return failure == nil
	})
	return size, cmp.Or(err, failure)
}
