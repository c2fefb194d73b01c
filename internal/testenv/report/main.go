// Command report runs go test with its arguments, prints what go test would,
// and ends by naming every test that was skipped and why.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// event is a line of "go test -json".
type event struct{ Action, Package, Test, Output string }

type testID struct{ pkg, name string }

type totals struct {
	passed, failed int
	skipped        []string
	output         map[testID][]string // of the tests still running
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "go test:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	cmd := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	t := totals{output: map[testID][]string{}}
	for events := json.NewDecoder(stdout); ; {
		var e event
		if err := events.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		t.add(e)
	}
	for _, lines := range t.output { // A crash or a timeout leaves tests unfinished.
		fmt.Print(strings.Join(lines, ""))
	}
	fmt.Print(strings.Join(t.skipped, ""))
	fmt.Printf("%d passed, %d failed, %d skipped\n", t.passed, t.failed, len(t.skipped))
	return cmd.Wait()
}

func (t *totals) add(e event) {
	if e.Test == "" {
		if e.Output != "PASS\n" && !strings.HasSuffix(e.Output, "[no test files]\n") {
			fmt.Print(e.Output)
		}
		return
	}
	id := testID{e.Package, e.Test}
	switch e.Action {
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			t.output[id] = append(t.output[id], e.Output)
		}
		return
	case "pass":
		t.passed++
	case "fail":
		t.failed++
		fmt.Print(strings.Join(t.output[id], ""))
	case "skip":
		_, need, _ := strings.Cut(strings.Join(t.output[id], ""), "needs ")
		need, _, _ = strings.Cut(need, "\n")
		t.skipped = append(t.skipped, fmt.Sprintf("skipped\t%s %s: needs %s\n", e.Package, e.Test, need))
	default:
		return
	}
	delete(t.output, id)
}
