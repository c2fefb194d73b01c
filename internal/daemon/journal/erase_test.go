package journal

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func wantNoTrace(t *testing.T, j *Journal, traces ...string) {
	t.Helper()
	for _, path := range must(filepath.Glob(filepath.Join(j.dir, "*[gk]"))) { // segments and the mark
		for _, trace := range traces {
			if bytes.Contains(must(os.ReadFile(path)), []byte(trace)) {
				t.Errorf("%q is still in %s", trace, filepath.Base(path))
			}
		}
	}
}

func TestErasureLeavesAChainThatVerifies(t *testing.T) {
	j := open(t, t.TempDir(), small)
	reference := message.Reference([]byte("key"), "UTO", "L898902C3", "740812")
	for _, crossing := range []string{"first-visit", "second-visit"} {
		cross(j, 8)
		check(j.SetNote(crossing, []byte(`"`+reference.String()+`"`)))
		j.Maintain()
		must(j.AppendSummary(message.Summary{Crossing: crossing, Reference: reference.String()}, message.Evidence{Data: []byte(`"secret"`)}))
		cross(j, 8)
		must(j.AppendOutcome(message.Outcome{Crossing: crossing, Officer: "secret"}, message.Evidence{}))
	}
	before, reader := all(j.Log), j.Reader(1, func(gap message.Range) { t.Error("missing", gap) })
	defer reader.Close()
	for range 8 {
		must(reader.Next())
	}
	if erased := must(j.Erase(t.Context(), reference)); !slices.Equal(erased, []uint64{9, 18, 27, 36}) {
		t.Fatal(erased)
	}
	cross(j, 1)
	if r := must(reader.Next()); r.Seq != 9 || !r.Erased {
		t.Fatalf("a reader under way got %s", r.Public)
	}
	if audit := verified(t, j.Log); audit.Tombstones != 4 || audit.Records != 38 {
		t.Fatalf("%+v", audit)
	}
	for i, r := range all(j.Log)[:36] {
		if was, is := must(before[i].Message()), must(r.Message()); was.Chain != is.Chain || was.Digest() != is.Digest() {
			t.Fatalf("the chain changed at %s", r.Public)
		}
	}
	wantNoTrace(t, j, "secret", "visit", reference.String())
}

func TestErasureReachesTheRemainsOfADamagedRecord(t *testing.T) {
	reference := message.Hash{0xab, 0xcd}
	for _, damaged := range []string{"expected_harm", reference.String()[:8]} {
		j := open(t, t.TempDir(), small)
		must(j.AppendSummary(message.Summary{Crossing: "visit", Reference: reference.String()}, message.Evidence{Data: []byte(`"secret"`)}))
		cross(j, 16)
		must(j.AppendOutcome(message.Outcome{Crossing: "visit", Officer: "Quill"}, message.Evidence{}))
		path := j.segments[0].path(j.dir)
		check(os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(damaged), bytes.ToUpper([]byte(damaged)), 1), 0o600))
		must(j.Erase(t.Context(), reference))
		if wantNoTrace(t, j, "secret", reference.String()[8:]); damaged == "expected_harm" {
			wantNoTrace(t, j, "visit", "Quill")
		}
		for _, err := range j.Records(1, j.DeclareLost) {
			check(err)
		}
		if audit := verified(t, j.Log); !slices.Equal(audit.Gaps, []message.Range{{From: 1, To: 1}}) {
			t.Errorf("%+v", audit)
		}
	}
}

func TestErasureReachesANoteThatANewSegmentLeftBehind(t *testing.T) {
	var d disk
	reference, board := message.Hash{0xab}, testenv.NewBoardClock()
	j := open(t, t.TempDir(), func(o *Options) { o.System, o.WrapFile = board, func(f File) File { return fullFile{f, &d} } })
	cross(j, 1)
	check(j.SetNote("visit", []byte(`{"reference":"`+reference.String()+`"}`)))
	board.Pass(day)
	for _, d.full = range []bool{true, false} {
		_, _ = j.AppendSummary(message.Summary{Crossing: "visit", Reference: reference.String()}, message.Evidence{})
	}
	if erased := must(j.Erase(t.Context(), reference)); len(erased) != 1 {
		t.Fatal(erased)
	}
	wantNoTrace(t, j, "visit", reference.String())
}
