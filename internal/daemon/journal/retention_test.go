package journal

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

const day = 24 * time.Hour

func TestOnlyDeliveredRecordsAgeOut(t *testing.T) {
	dir, board := t.TempDir(), testenv.NewBoardClock()
	tenDays := func(o *Options) { o.System, o.Keep = board, 10*day }
	j := open(t, dir, tenDays)
	old, current := must(j.StoreModel([]byte("old"))), must(j.StoreModel([]byte("current")))
	estimates := map[int]*message.Estimates{4: {Estimator: must(j.StoreModel([]byte("an estimator")))}}
	for i := range 20 {
		must(j.AppendSummary(message.Summary{Estimates: estimates[i]}, message.Evidence{Model: []string{old, current}[min(i/5, 1)]}))
		board.Pass(day)
	}
	check(j.Close())
	j = open(t, dir, tenDays)
	for _, step := range []struct {
		delivered, first uint64
		oldIsKept        bool
	}{{0, 1, true}, {4, 5, true}, {20, 11, false}} {
		j.SetDelivered(step.delivered)
		check(j.Prune())
		if _, err := j.Model(old); all(j.Log)[0].Seq != step.first || (err == nil) != step.oldIsKept {
			t.Fatalf("%+v: first %d, %v", step, all(j.Log)[0].Seq, err)
		}
		if _, err := j.Model(estimates[4].Estimator); (err == nil) != step.oldIsKept {
			t.Fatalf("%+v: the estimator: %v", step, err)
		}
		verified(t, j.Log)
	}

	for _, wrong := range []time.Duration{-40 * 365 * day, 40 * 365 * day} {
		check(j.Close())
		board.Step(wrong)
		j = open(t, dir, tenDays)
		board.Pass(15 * day)
		header := must(j.AppendAlert(message.Alert{Code: "test"}))
		if check(j.Prune()); j.Extent().First != 11 || header.Clock || header.Time.Before(all(j.Log)[9].Time) {
			t.Fatalf("with the clock off by %v: %+v, %+v", wrong, j.Extent(), header)
		}
		check(j.Close())
		board.Step(-wrong)
	}
}

func TestAWrongTimeDeletesNothingEarly(t *testing.T) {
	for _, wrong := range []time.Duration{-20 * day, 20 * day, 150 * 365 * day} {
		board := testenv.NewBoardClock()
		j := open(t, t.TempDir(), func(o *Options) { o.System, o.Keep = board, 10*day })
		for _, offset := range []time.Duration{0, 0, wrong, wrong, 0} {
			check(j.Clock().Set(board.Wall().Add(offset)))
			cross(j, 1)
			board.Pass(day)
			j.SetDelivered(j.Extent().Last)
			if check(j.Prune()); j.Extent().First != 1 {
				t.Fatalf("with the time off by %v: %+v", wrong, j.Extent())
			}
		}
		board.Pass(8*day + time.Hour)
		if check(j.Prune()); j.Extent().First != 5 {
			t.Errorf("after a time off by %v: %+v", wrong, j.Extent())
		}
	}
}

func TestOnlyTheNetworkVouchesForTimeSwitchedOff(t *testing.T) {
	for synchronised, first := range map[bool]uint64{false: 1, true: 2} {
		dir, board := t.TempDir(), testenv.NewBoardClock()
		board.Synced.Store(synchronised)
		tenDays := func(o *Options) { o.System, o.Keep = board, 10*day }
		j := open(t, dir, tenDays)
		cross(j, 1)
		j.SetDelivered(1)
		check(j.Close())
		board.Step(11 * day)
		j = open(t, dir, tenDays)
		if check(j.Prune()); j.Extent().First != first {
			t.Errorf("synchronised %t: %+v", synchronised, j.Extent())
		}
	}
}

func TestAnIdleJournalKeepsNothingPastItsTime(t *testing.T) {
	dir, board := t.TempDir(), testenv.NewBoardClock()
	tenDays := func(o *Options) { o.System, o.Keep = board, 10*day }
	j := open(t, dir, tenDays)
	cross(j, 3)
	chain := j.chain
	j.SetDelivered(3)
	check(j.Confirm(message.Range{From: 1, To: 3}))
	for _, first := range []uint64{1, 4, 4} {
		board.Pass(6 * day)
		check(j.Prune())
		check(j.Close())
		if j = open(t, dir, tenDays); j.Extent().First != first {
			t.Fatalf("%+v, want %d first", j.Extent(), first)
		}
	}
	wantNoTrace(t, j, "draws")
	if left := all(j.Log); len(left) != 1 || left[0].alert().Code != AlertExpired || left[0].previous != chain {
		t.Fatal(left)
	}
	verified(t, j.Log)
}

func TestNothingIsDeletedWhileTheTimeIsUnknown(t *testing.T) {
	board := testenv.NewBoardClock()
	board.NoBattery.Store(true)
	j := open(t, t.TempDir(), small, func(o *Options) { o.System = board })
	for j.Extent().Bytes < 2*j.options.MaxBytes {
		cross(j, 1)
		j.SetDelivered(j.Extent().Last)
	}
	if check(j.Prune()); j.Extent().First != 1 || j.Ready() != nil {
		t.Fatal(j.Extent(), j.Ready())
	}
	check(j.Clock().Set(board.Wall()))
	if check(j.Prune()); j.Extent().Bytes > j.options.MaxBytes {
		t.Fatal(j.Extent())
	}
}

func TestAFullJournalStopsTheBoothAndDropsNothing(t *testing.T) {
	j := open(t, t.TempDir(), small)
	for j.Ready() == nil {
		cross(j, 1)
	}
	cross(j, 1) // The crossing under way still gets its summary.
	var err error
	for err == nil {
		_, err = j.AppendSummary(message.Summary{}, message.Evidence{Data: bytes.Repeat([]byte("1"), 100<<10)})
	}
	check(j.Prune())
	if e := j.Extent(); !errors.Is(j.Ready(), ErrFull) || !errors.Is(err, ErrFull) || verified(t, j.Log).Records != e.Last {
		t.Fatal(j.Ready(), err, e)
	}
	j.SetDelivered(j.Extent().Last)
	cross(j, 1)
	check(j.Prune())
	if e := j.Extent(); j.Ready() != nil || e.Bytes > j.options.MaxBytes {
		t.Fatal(j.Ready(), e)
	}
	verified(t, j.Log)
}
