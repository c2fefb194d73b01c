package central

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

// openFormatOne opens a copy of a state folder, less some parts, on a board that
// does not know the time. The first release wrote the folder, and it must never
// be written again.
func openFormatOne(t *testing.T, without ...string) *Central {
	board, o := testenv.NewBoardClock(), options(t, "")
	board.NoBattery.Store(true)
	o.System, o.TrustedKeysFile, o.Volatile = board, "testdata/format1/site.pub", true
	check(os.CopyFS(o.StateDir, os.DirFS("testdata/format1/state")))
	for _, part := range without {
		check(os.RemoveAll(filepath.Join(o.StateDir, part)))
	}
	c := must(Open(o))
	t.Cleanup(func() { c.Close() })
	return c
}

func TestAStateFolderOfFormatOneOpensWhole(t *testing.T) {
	c := openFormatOne(t)
	if audit := must(c.journal.Verify(t.Context())); !audit.OK || audit.Records != 7 || audit.Last != 7 || audit.Tombstones != 1 || audit.Delivered != 4 {
		t.Errorf("the journal: %+v", audit)
	}
	kept := must(c.Crossing("kept"))
	if s := kept.Summary.Summary; s.Risk.P != 0.003112 || s.Transaction != "t-kept" || kept.Outcomes[0].Outcome.Officer != "17" || string(must(c.Model(s.Model))) != "a model\n" {
		t.Errorf("the crossing: %s", kept.Summary.Payload)
	}
	if open, _ := c.Interrupted(); open != (OpenCrossing{"open", "t-open", message.Hash{3}.String()}) {
		t.Errorf("the open crossing: %+v", open)
	}
	now := c.Now()
	if now.Source != clock.Floor || now.Time.Format(time.RFC3339) != "2030-06-01T14:00:00Z" {
		t.Errorf("the clock: %+v", now)
	}
	var restored string
	c.Restore(func(name string, content []byte) error {
		restored += fmt.Sprintf("%s: %s", name, content)
		return nil
	})
	if restored != "model: a model\nsettings: some settings\n" {
		t.Errorf("desired state: %q", restored)
	}
	check(c.SetTime(now.Time))
	if entry, status := c.advance().find([]alias{{reference: message.Hash{2}, own: true}}, c.Now()); fmt.Sprint(status, " ", entry.Level, entry.Leaked) != "found cleared[face]" {
		t.Errorf("advance information: %s, %+v", status, entry)
	}
}

func TestFormatOneLetsNothingBeReplayed(t *testing.T) {
	var commands []message.Command
	check(json.Unmarshal(must(os.ReadFile("testdata/format1/commands.json")), &commands))
	erase, decide := commands[0], commands[1]
	for without, done := range map[string]message.Command{"journal": erase, "erasures": erase, "advance": decide} {
		if reply := openFormatOne(t, without).execute(t.Context(), lane, done); !reply.Duplicate {
			t.Errorf("%s without %s: %+v", done.Type, without, reply)
		}
	}
	for _, without := range []string{"journal", "desired"} {
		if sites := openFormatOne(t, without).desired.slots[1]; sites.floor != 5 {
			t.Errorf("without %s: %+v", without, sites)
		}
	}
}
