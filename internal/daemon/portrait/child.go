package portrait

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"time"

	"example.org/edge-agent/frame/imagefile"
)

// ErrNotInstalled is the cause when a portrait needs a program that is missing.
var ErrNotInstalled = errors.New("is not installed")

// decoder is a program that writes a Netpbm file to descriptor 4.
type decoder struct{ program, debianPackage, format string }

var (
	djpeg         = decoder{"djpeg", "libjpeg-turbo-progs", "JPEG"}
	opjDecompress = decoder{"opj_decompress", "libopenjp2-tools", "JPEG 2000"}
)

// invocation is what a decoder is given.
type invocation struct {
	args   []string
	stdin  []byte
	file   *os.File // as descriptor 3
	dir    string
	output int // the most bytes of samples that it will write
}

const (
	// childOverhead is what a decoder needs besides the picture.
	childOverhead = 2 << 20
	// outputPath is where a decoder writes. OpenJPEG puts its errors on standard output.
	outputPath = "/proc/self/fd/4"

	// Go cannot set a child's limits before it starts, and a shell can. With a file
	// size of zero, it can write only to its pipes.
	confine = `ulimit -c 0 && ulimit -f 0 && ulimit -d "$1" && ulimit -t "$2" && shift 2 && exec "$@" 4>&1 >&2`
)

// run decodes in a child process.
func (l Limits) run(ctx context.Context, d decoder, in invocation) (image.Image, error) {
	path, err := exec.LookPath(d.program)
	if err != nil {
		return nil, fmt.Errorf("%s, which reads such a %s, %w; it is in the package %s", d.program, d.format, ErrNotInstalled, d.debianPackage)
	}
	l.release(l.Memory) // A child cannot reuse what Go has freed.
	ctx, cancel := context.WithTimeoutCause(ctx, l.Time, fmt.Errorf("the %s took over %v to decode", d.format, l.Time))
	defer cancel()
	kibibytes, seconds := (l.Memory+childOverhead)>>10, int(l.Time.Seconds())+1
	child := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", confine, "sh", fmt.Sprint(kibibytes), fmt.Sprint(seconds), path}, in.args...)...)
	const text = 4 << 10 // room for a header, or for complaints
	output, complaints := &bounded{data: make([]byte, 0, in.output+text)}, &bounded{data: make([]byte, 0, text)}
	defer func() { clear(output.data) }()
	child.Stdin, child.Stdout, child.Stderr = bytes.NewReader(in.stdin), output, complaints
	child.Env, child.Dir, child.WaitDelay = []string{}, in.dir, time.Second
	if in.file != nil {
		child.ExtraFiles = []*os.File{in.file}
	}
	if err := child.Run(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("the %s is damaged, or needs over %d MiB to decode: %s says %.120q", d.format, l.Memory>>20, d.program, cmp.Or(firstComplaint(complaints.data), err.Error()))
	}
	decoded, _, err := imagefile.Decode(output.data)
	if err != nil {
		return nil, fmt.Errorf("%s made no picture of the %s: %w", d.program, d.format, err)
	}
	return decoded, nil
}

// firstComplaint prefers a line that is marked as an error.
func firstComplaint(text []byte) string {
	if _, marked, found := bytes.Cut(text, []byte("[ERROR] ")); found {
		text = marked
	}
	line, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return string(line)
}

// bounded is a buffer that drops what does not fit. It never grows, and so leaves
// no copy behind.
type bounded struct{ data []byte }

func (b *bounded) Write(p []byte) (int, error) {
	b.data = append(b.data, p[:min(len(p), cap(b.data)-len(b.data))]...)
	return len(p), nil
}
