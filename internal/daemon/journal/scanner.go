package journal

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"syscall"

	"example.org/edge-agent/uplink/message"
)

const readAhead = 16 << 10

// scanner yields the intact records of one segment and steps over the rest.
type scanner struct {
	// skipped, if set, is shown what is stepped over, in order and without the padding.
	skipped func([]byte)

	file   io.ReaderAt // nil reads as empty
	offset int64       // of the first byte not yet consumed
	window []byte      // what has been read from offset on
	buffer []byte

	stray      int64  // damaged bytes so far; zeros are padding
	note       []byte // the last one so far
	torn       []byte // how the last damaged note or summary begins
	unreadable error  // why the file, or a part of it, could not be read
	err        error  // why a scan ended early
}

// isShortage reports whether an error says nothing about the file.
func isShortage(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}

// open begins a file. One that cannot be opened, or that retention has just
// removed, is empty.
func (s *scanner) open(path string, offset int64) error {
	s.close()
	*s = scanner{skipped: s.skipped, buffer: s.buffer, offset: offset}
	switch file, err := os.Open(path); {
	case err == nil:
		s.file = file
	case isShortage(err):
		return err
	case !errors.Is(err, os.ErrNotExist):
		s.unreadable = err
	}
	return nil
}

func (s *scanner) close() {
	if file, ok := s.file.(*os.File); ok {
		file.Close()
	}
	s.file = nil
}

// scan yields a segment's intact records, each valid until the next. Check s.err
// afterwards. Damage is no error: it shows in the scanner's other fields.
func (s *scanner) scan(dir string, at segment) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		defer s.close()
		for s.err = s.open(at.path(dir), at.start); s.err == nil; {
			record, err := s.next(at.size)
			if errors.Is(err, io.EOF) {
				return
			} else if s.err = err; err != nil || !yield(record) {
				return
			}
		}
	}
}

// next returns the next record below limit, or io.EOF. It is valid until the
// following call.
func (s *scanner) next(limit int64) (Record, error) {
	for s.offset < limit && s.file != nil {
		if err := s.fill(headerSize, limit); err != nil {
			return Record{}, err
		}
		size, err := frameSize(s.window)
		if err == nil {
			err = s.fill(size, limit)
		}
		if err != nil {
			return Record{}, err
		}
		var record Record
		intact := size > 0 && size <= len(s.window)
		if intact {
			record, intact = parseFrame(s.window[:size])
		}
		switch {
		case !intact:
			if size > 0 && (frameKinds[s.window[atKind]] == kindNote || frameKinds[s.window[atKind]] == message.KindSummary) {
				s.torn = append(s.torn[:0], s.window[headerSize:min(size, len(s.window), maxNote)]...)
			}
			s.skipToMagic()
		case record.Kind == kindNote:
			s.note = append(s.note[:0], record.Public...)
			s.skip(size)
		default:
			s.consume(size)
			return record, nil
		}
	}
	return Record{}, io.EOF
}

func (s *scanner) skipToMagic() {
	n := 1 + bytes.IndexByte(s.window[1:], frameMagic[0])
	if n == 0 {
		n = len(s.window)
	}
	if zeros := bytes.Count(s.window[:n], []byte{0}); zeros == n {
		s.consume(n)
	} else {
		s.stray += int64(n - zeros)
		s.skip(n)
	}
}

func (s *scanner) skip(n int) {
	if s.skipped != nil {
		s.skipped(s.window[:n])
	}
	s.consume(n)
}

func (s *scanner) consume(n int) { s.window, s.offset = s.window[n:], s.offset+int64(n) }

// fill widens the window to n bytes, or to limit. What the disk cannot give, or
// the file no longer has, reads as zeros.
func (s *scanner) fill(n int, limit int64) error {
	if len(s.window) >= n {
		return nil
	}
	if size := max(n, readAhead); len(s.buffer) < size {
		s.buffer = make([]byte, size)
	}
	have := copy(s.buffer, s.window)
	s.window = s.buffer[:min(int64(len(s.buffer)), limit-s.offset)]
	for have < len(s.window) {
		got, err := s.file.ReadAt(s.window[have:], s.offset+int64(have))
		switch have += got; {
		case err == nil:
			continue
		case isShortage(err):
			s.window = s.window[:have]
			return err
		case !errors.Is(err, io.EOF):
			s.unreadable = err
		}
		end := min(len(s.window), int(pageEnd(s.offset+int64(have)+1)-s.offset))
		clear(s.window[have:end])
		have = end
	}
	return nil
}
