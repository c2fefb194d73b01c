package interfaces

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// scratch holds what the benchmarks share: the programs, and inputs that are slow to make.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "edge-agent-bench"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("make", "-C", "../..", "build", "BIN="+scratch).CombinedOutput()
})

// workdir is a user's folder, with the programs at hand.
type workdir struct {
	*testing.B
	dir string
	rng *rand.Rand
}

// atBothSizes runs a benchmark at its usual size and at ten times that. A
// feature whose input has no size has 0 for the usual one, and runs once.
func atBothSizes(b *testing.B, name string, usual int, unit string, bench func(d workdir, size int)) {
	run := func(scale string, size int) {
		label := name + "/" + scale
		if size > 0 {
			label += fmt.Sprintf("/%d %s", size, unit)
		}
		b.Run(label, func(b *testing.B) {
			if out, err := build(); err != nil {
				b.Fatalf("%v\n%s", err, out)
			}
			bench(workdir{b, b.TempDir(), rand.New(rand.NewPCG(1, uint64(size)))}, size)
		})
	}
	run("usual", usual)
	if usual > 0 {
		run("tenfold", 10*usual)
	}
}

func (d workdir) check(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

// path returns where a file goes, and makes its folder.
func (d workdir) path(name string) string {
	path := filepath.Join(d.dir, name)
	d.check(os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

func (d workdir) write(name, text string) { d.check(os.WriteFile(d.path(name), []byte(text), 0o600)) }

// command prepares a command line whose words need no quotes.
func (d workdir) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.CommandContext(d.Context(), filepath.Join(scratch, words[0]), words[1:]...)
	cmd.Dir = d.dir
	return cmd
}

// run returns what a command printed. It must succeed.
func (d workdir) run(format string, args ...any) string {
	d.Helper()
	var out bytes.Buffer
	cmd := d.command(fmt.Sprintf(format, args...))
	cmd.Stdout = &out
	d.await(cmd)
	return out.String()
}

func (d workdir) await(cmd *exec.Cmd) {
	d.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		d.Fatalf("%v: %v\n%.2000s", cmd.Args[1:], err, &stderr)
	}
}
