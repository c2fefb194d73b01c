package journal

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func TestAMoveKeepsAllButTheID(t *testing.T) {
	dir, board := t.TempDir(), testenv.NewBoardClock()
	onBoard := func(o *Options) { o.System = board }
	j := open(t, dir, small, onBoard)
	model, traveller := must(j.StoreModel([]byte("a model"))), message.Hash{1}
	for i := range 30 {
		summary := message.Summary{Crossing: fmt.Sprint("c", i+1), Reference: message.Hash{byte(i % 10)}.String()}
		must(j.AppendSummary(summary, message.Evidence{Model: model}))
	}
	must(j.Erase(t.Context(), message.Hash{2}))
	check(j.RaiseVersion("model@all", 5))
	check(j.SetNote("open", []byte(`{"a":1}`)))
	board.Pass(time.Hour)
	j.SetDelivered(20)
	old, before := j.ID(), all(j.Log)

	check(j.Move(10, 40))
	check(j.Close())
	j = open(t, dir, small, onBoard)
	after := all(j.Log)
	for i, r := range before {
		wantID := map[bool]string{true: old, false: j.ID()}[r.Seq <= 10]
		was, now := must(r.Message()), must(after[i].Message())
		if now.Journal != wantID || now.Seal != was.Seal || now.Seq != was.Seq || after[i].Stamp != r.Stamp || !bytes.Equal(after[i].private, r.private) {
			t.Fatalf("%s became %s", r.Public, after[i].Public)
		}
	}
	alert := after[len(before)].alert()
	if alert.Code != message.AlertJournalMoved || alert.Previous != old || alert.Gap != (message.Range{From: 1, To: 10}) || j.ID() == old {
		t.Errorf("%+v", alert)
	}
	if note, _ := j.Note(); string(note) != `{"a":1}` || j.Version("model@all") != 5 || j.Running() != time.Hour ||
		!j.Clock().Floor().Equal(board.Wall()) || j.Extent().Delivered != 10 {
		t.Errorf("the note %s, %+v", note, j.checkpoint.mark)
	}
	if erased := must(j.Erase(t.Context(), traveller)); fmt.Sprint(erased) != "[2 12 22]" {
		t.Error(erased)
	}
	if audit := verified(t, j.Log); audit.Tombstones != 6 || len(audit.Gaps) > 0 {
		t.Errorf("%+v", audit)
	}
}

func TestAnInterruptedMoveIsFinishedOrNeverBegan(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		dir, disk := t.TempDir(), newCache()
		j := open(t, dir, small, disk.insert)
		cross(j, 12)
		old, shared := j.ID(), rapid.Uint64Range(0, 12).Draw(r, "shared")
		disk.stepsLeft = rapid.IntRange(0, 14).Draw(r, "steps")
		failed := j.Move(shared, 20) != nil
		disk.stepsLeft = -1
		if rapid.Bool().Draw(r, "goes on") {
			cross(j, 1)
		}
		kill(j)
		j = open(t, dir, small)
		summaries := 0
		for _, record := range all(j.Log) {
			if m := must(record.Message()); (m.Journal == j.ID()) != (m.Seq > shared || j.ID() == old) {
				r.Fatalf("the journal %s has %s", j.ID(), m.Payload)
			} else if m.Summary != nil {
				summaries++
			}
		}
		if audit := must(j.Verify(t.Context())); !audit.OK || summaries < 12 || !failed && j.ID() == old {
			r.Fatalf("%d summaries: %+v", summaries, audit)
		}
		check(j.Close())
	})
}

func TestNoCrashMakesAJournalTakeItselfForAnotherCopy(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		dir, disk := t.TempDir(), newCache()
		var told Extent // the broker
		for range 4 {
			j := open(t, dir, disk.insert)
			if j.Overtaken(told.Run, told.Last) {
				r.Fatalf("after %+v: %+v", told, j.checkpoint.mark)
			}
			online := rapid.Bool().Draw(r, "online")
			if online {
				j.Announce(told.Run)
			}
			if cross(j, rapid.IntRange(0, 3).Draw(r, "crossings")); online {
				told = j.Extent()
			}
			if rapid.Bool().Draw(r, "stopped") {
				check(j.Close())
			} else if kill(j); rapid.Bool().Draw(r, "power cut") {
				disk.cutPower(func() bool { return rapid.Bool().Draw(r, "old") })
			}
		}
	})
}
