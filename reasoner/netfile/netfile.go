// Package netfile reads and writes the files of belief networks.
//
// It reads its own YAML, BIF, XMLBIF, Hugin's .net, GeNIe's .xdsl and UAI, and
// writes YAML, BIF and .xdsl. A file's extension gives its format. What BIF and
// .xdsl have no place for travels in properties, so that a network comes back
// whole from a tool that keeps them.
//
// A network that is returned is valid. A fault in a file is an [*Error], which
// names its line.
//
// Each format has one reader, which hands nodes and tables to a builder (builder.go).
// The builder enforces the limits, and remembers lines for the errors of validation.
// BIF, Hugin and UAI share a scanner, and XMLBIF and .xdsl a tree of elements.
// Each reader has a fuzz target, such as FuzzYAML.
package netfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/reasoner"
)

// MaxFileBytes is the size of the largest file that is read, once unpacked.
const MaxFileBytes = 64 << 20

// Error is a fault in a file.
type Error struct {
	File string
	Line int // 0 if the fault is in no one line
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

type format struct {
	read  func(*builder, string) error
	write func(*reasoner.Network) ([]byte, error)
}

var formats = map[string]format{
	".yaml": {readYAML, writeYAML}, ".yml": {readYAML, writeYAML},
	".bif":    {readBIF, writeBIF},
	".xdsl":   {readXML, writeXDSL},
	".xmlbif": {read: readXML}, ".bifxml": {read: readXML}, ".xml": {read: readXML},
	".net": {read: readHugin}, ".hugin": {read: readHugin},
	".uai": {read: readUAI},
}

// Load reads the network in a file.
func Load(path string) (*reasoner.Network, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file)
}

// Parse is [Read] for a file in memory.
func Parse(name string, data []byte) (*reasoner.Network, error) {
	return Read(name, bytes.NewReader(data))
}

// Read reads a network. The name's extension, which .gz may follow, gives the
// format, and errors begin with the name.
func Read(name string, r io.Reader) (*reasoner.Network, error) {
	net, err := read(strings.ToLower(name), r)
	if err == nil {
		return net, nil
	}
	fault, placed := errors.AsType[*Error](err)
	if !placed {
		fault = &Error{Err: err}
	}
	fault.File = name
	return nil, fault
}

func read(name string, r io.Reader) (*reasoner.Network, error) {
	name, packed := strings.CutSuffix(name, ".gz")
	f, known := formats[filepath.Ext(name)]
	if !known {
		return nil, errors.New("unknown format: the name must end in .yaml, .bif, .xmlbif, .net, .xdsl or .uai")
	}
	if packed {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return nil, fmt.Errorf("cannot unpack it: %w", err)
		}
	}
	var text strings.Builder
	text.Grow(sizeOf(r))
	size, err := io.Copy(&text, io.LimitReader(textfile.NewReader(r), MaxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case size > MaxFileBytes:
		return nil, fmt.Errorf("the file is larger than %s", reasoner.FormatBytes(MaxFileBytes))
	case strings.TrimSpace(text.String()) == "":
		return nil, errors.New("the file is empty")
	}
	b := newBuilder()
	if err := f.read(b, withUnixLines(text.String())); err != nil {
		return nil, err
	}
	return b.finish()
}

// sizeOf returns the size of a file, within the limit, or 0 for another reader.
func sizeOf(r io.Reader) int {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return int(min(info.Size(), MaxFileBytes))
		}
	}
	return 0
}

func withUnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Marshal returns the contents of a file of the given name, whose extension must
// be .yaml, .bif or .xdsl. Equal networks give equal bytes.
func Marshal(name string, net *reasoner.Network) ([]byte, error) {
	write := formats[strings.ToLower(filepath.Ext(name))].write
	if write == nil {
		return nil, fmt.Errorf("%s: cannot write this format: the name must end in .yaml, .bif or .xdsl", name)
	}
	if err := net.Validate(); err != nil {
		return nil, err
	}
	data, err := write(net)
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s: it would be larger than %s, and could not be read again", name, reasoner.FormatBytes(MaxFileBytes))
	}
	return data, err
}
