package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"example.org/edge-agent/uplink/message"
)

// Reader reads records in order, and follows a journal as it grows.
type Reader struct {
	log      *Log
	want     uint64 // the lowest number not yet returned
	current  uint64 // the first number of the segment that frames reads
	rewrites int
	frames   scanner
	missing  func(message.Range)
}

// Reader returns a reader that starts at a sequence number. It tells missing, if
// that is not nil, of numbers that are absent with no alert right after them.
func (l *Log) Reader(from uint64, missing func(message.Range)) *Reader {
	return &Reader{log: l, want: max(from, 1), missing: missing}
}

// Next returns the next intact record, which is valid until the following call,
// or io.EOF when there is none yet.
func (r *Reader) Next() (Record, error) {
	for {
		at, following, last, err := r.locate()
		if err != nil {
			return Record{}, err
		}
		record, err := r.frames.next(at.size)
		switch {
		case errors.Is(err, io.EOF) && following == 0:
			r.skipTo(last+1, message.Range{})
			return Record{}, io.EOF
		case errors.Is(err, io.EOF):
			r.Close()
			r.current = following
		case err != nil:
			return Record{}, fmt.Errorf("%s: %w", at.path(r.log.dir), err)
		case record.Seq >= r.want:
			if record.Seq > r.want {
				r.skipTo(record.Seq, lostIn(record.alert()))
			}
			r.want++
			return record, nil
		}
	}
}

func (r *Reader) skipTo(seq uint64, declared message.Range) {
	gap := message.Range{From: r.want, To: seq - 1}
	if declared.From > 0 && declared.To == gap.To {
		gap.To = declared.From - 1
	}
	if gap.From <= gap.To && r.missing != nil {
		r.missing(gap)
	}
	r.want = max(r.want, seq)
}

// locate opens the segment to read. It also returns the first number of the
// following segment, if there is one, and the journal's last number.
func (r *Reader) locate() (at segment, following, last uint64, err error) {
	l := r.log
	l.mu.RLock()
	defer l.mu.RUnlock()
	r.want = max(r.want, l.first)
	if len(l.segments) == 0 || r.want > l.last {
		return at, 0, 0, io.EOF
	}
	i := l.indexOf(cmp.Or(r.current, r.want))
	if at = l.segments[i]; i+1 < len(l.segments) {
		following = l.segments[i+1].first
	}
	if r.frames.file == nil || r.current != at.first || r.rewrites != l.rewrites {
		r.current, r.rewrites = at.first, l.rewrites
		err = r.frames.open(at.path(l.dir), 0)
	}
	return at, following, l.last, err
}

// Close releases the reader's file.
func (r *Reader) Close() { r.frames.close() }

// Records yields what a [Log.Reader] reads. Each record is valid until the next.
func (l *Log) Records(from uint64, missing func(message.Range)) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		reader := l.Reader(from, missing)
		defer reader.Close()
		for {
			record, err := reader.Next()
			if errors.Is(err, io.EOF) || !yield(record, err) || err != nil {
				return
			}
		}
	}
}
