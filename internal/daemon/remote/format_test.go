package remote

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/clock"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

// openFormatOne opens a copy of a state folder, less some parts, on a board that
// does not know the time. The first release wrote the folder, for simulated
// travellers and made-up documents, and it must never be written again.
func openFormatOne(t *testing.T, without ...string) *booth {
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
	if audit := must(c.journal.Verify(t.Context())); !audit.OK || audit.Records != 12 || audit.Last != 12 || audit.Tombstones != 2 || audit.Delivered != 10 {
		t.Errorf("the journal: %+v", audit)
	}
	impostor := must(c.Crossing("97684c8bd951"))
	if s := impostor.Summary.Summary; s.Risk.P != 0.518403 || s.Transaction != "1-impostor" || s.Model != impostor.Evidence.Model ||
		len(impostor.Outcomes) != 2 || impostor.Outcomes[1].Outcome.Officer != "17" {
		t.Errorf("the crossing: %s", impostor.Summary.Payload)
	}
	var open struct{ Crossing, Transaction, Reference string }
	if note, _ := c.journal.Note(); json.Unmarshal(note, &open) != nil || open.Crossing != "20cccd64cae6" || open.Transaction != "t-open" ||
		open.Reference != "253067313f6ed4036b7790a81d65abc56ecfa81325ad998ee06bc4fb12a9fc69" {
		t.Errorf("the open crossing: %+v", open)
	}
	now := c.Now()
	if now.Source != clock.Floor || now.Time.Format(time.RFC3339) != "2027-01-04T17:23:25Z" {
		t.Errorf("the clock: %+v", now)
	}
	restored := map[string]string{}
	c.Restore(func(name string, content []byte) error {
		restored[name] = string(content)
		return nil
	})
	cleared := must(c.Crossing("fd0b68472345")).Summary.Summary
	if restored["model"] != string(must(c.journal.Model(cleared.Model))) || restored["settings"] != "min_trust: 0.7\n" {
		t.Errorf("desired state: %q", restored)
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
