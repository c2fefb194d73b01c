// Package casefile reads findings as people and programs write them: one at a time,
// as "node=value", or as a file of cases in JSON Lines, in which each line is like
//
//	{"evidence": {"a": "yes"}, "likelihood": {"b": [0.2, 0.8]},
//	 "interval": {"c": [[0.1, 0.3], [0.7, 0.9]]}, "mass": {"d": {"yes": 0.6, "yes|no": 0.4}}}
//
// Other keys are ignored, and a node has at most one finding.
//
// A [Reader] gives one case at a time, and [Reader.ReadAll] keeps them all in a compact
// [List]. [Add] reads a finding from a command line, and [Names] writes cases.
package casefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/reasoner"
)

// MaxLineBytes is the length of the longest case.
const MaxLineBytes = 16 << 20

// Reader reads cases one by one, in UTF-8 or in UTF-16 with a byte-order mark.
type Reader struct {
	name        string
	lines       *bufio.Scanner
	line, cases int
	common      *reasoner.Evidence
	decoder     decoder
}

// NewReader returns a reader whose errors begin with name. It adds each case to the
// common evidence, which may be empty.
func NewReader(name string, r io.Reader, common *reasoner.Evidence) *Reader {
	lines := bufio.NewScanner(textfile.NewReader(r))
	lines.Buffer(nil, MaxLineBytes)
	lines.Split(lineSplitter())
	return &Reader{name: name, lines: lines, common: common, decoder: newDecoder(common.Network())}
}

// lineSplitter returns [bufio.ScanLines] with a memory of how far it has searched. Without
// that, a long line is searched again from its start after every read.
func lineSplitter() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

// Next moves on to the next case, and reports whether there is one.
func (r *Reader) Next() bool {
	for r.lines.Scan() {
		if r.line++; len(bytes.TrimSpace(r.lines.Bytes())) > 0 {
			r.cases++
			return true
		}
	}
	return false
}

// Evidence returns the findings of the case, valid until the next one. A fault in one
// case does not keep the others from being read.
func (r *Reader) Evidence() (*reasoner.Evidence, error) {
	r.decoder.evidence.CopyFrom(r.common)
	return r.decoder.evidence, r.decoder.decode(r.lines.Bytes())
}

// Place returns the name and line of the case.
func (r *Reader) Place() string { return r.name + ":" + strconv.Itoa(r.line) }

// Count returns how many cases there have been so far.
func (r *Reader) Count() int { return r.cases }

// Err returns why Next stopped, or nil at the end of a file with at least one case.
func (r *Reader) Err() error {
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: the line is longer than %s", r.name, r.line+1, reasoner.FormatBytes(MaxLineBytes))
	case err != nil:
		return fmt.Errorf("%s: %w", r.name, err)
	case r.cases == 0:
		return fmt.Errorf("%s: there are no cases in it", r.name)
	}
	return nil
}
