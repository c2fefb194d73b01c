package booth

import (
	"errors"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/uplink/message"
)

func TestADocumentGetsThreeScans(t *testing.T) {
	for scans, advice := range map[int]message.Recommendation{2: message.Proceed, 3: message.Refer} {
		l := newLane(t)
		l.arrive(Declaration{})
		for range scans {
			l.give(Scan{Crossing: l.id(), Results: judge.Document{CheckDigits: judge.Unreadable}})
			l.wait(time.Second)
		}
		if err := l.try(l.goodScan()); (err != nil) != (scans == 3) {
			t.Errorf("scan %d: %v", scans+1, err)
		}
		l.wait(time.Second)
		l.expect(message.Decided, advice)
		l.expectPrompts("scan_again", "scan_again", map[int]string{2: PromptProceed, 3: PromptWait}[scans])
	}
}

func TestAFourthScanCannotSwapThePortrait(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{})
	l.match = 0
	for range judge.MaxScans {
		l.give(l.goodScan())
	}
	if _, err := l.WantsPortrait(l.goodScan()); !errors.Is(err, ErrNoMoreScans) {
		t.Errorf("got %v", err)
	}
}

func TestASecondDocumentDoesNotHideAFailedOne(t *testing.T) {
	for name, c := range map[string]struct {
		chip, features judge.Verdict
		match          logRatio
		advice         message.Recommendation
	}{
		"unreadable chip": {judge.Unreadable, judge.Passed, 9, message.Proceed},
		"failed features": {judge.Passed, judge.Failed, 9, message.Refer},
		"other face":      {judge.Passed, judge.Passed, -9, message.Refer},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLane(t)
			l.arrive(Declaration{})
			first, second := l.goodScan(), l.goodScan()
			first.Results.Chip, first.Results.Features, l.match = c.chip, c.features, c.match
			l.give(first)
			l.wait(time.Second)
			second.Key, second.Reference, l.match = 2, "second", 9
			l.give(second)
			l.wait(time.Second)
			if got := l.expect(message.Decided, c.advice).Summary.Reference; got != "second" {
				t.Errorf("reference %q", got)
			}
		})
	}
}

func TestADocumentWithoutAChipMustPassTwice(t *testing.T) {
	const fumbled, passed, failed = judge.Unreadable, judge.Passed, judge.Failed
	for scans, reason := range map[[judge.MaxScans]judge.Verdict]string{
		{passed, passed}: "document_verified", {fumbled, passed, passed}: "document_verified", {passed, failed, passed}: "document_verified",
		{passed, failed, failed}: "features_failed", {failed, fumbled, passed}: "features_unconfirmed",
	} {
		l := newLane(t)
		l.arrive(Declaration{})
		for _, verdict := range scans {
			scan := l.goodScan()
			if scan.Results.Chip, scan.Results.Features = judge.Absent, verdict; verdict == fumbled {
				scan = Scan{Crossing: l.id(), Results: judge.Document{CheckDigits: judge.Unreadable}}
			}
			if verdict != "" {
				l.give(scan)
				l.wait(time.Second)
			}
		}
		if reason == "document_verified" {
			l.expect(message.Decided, message.Proceed, reason)
		} else {
			l.expect(message.Decided, message.Refer, reason)
		}
	}
}

func TestAFurtherDocumentCountsOnlyIfItIsBad(t *testing.T) {
	for chip, advice := range map[judge.Verdict]message.Recommendation{judge.Passed: message.Proceed, judge.Failed: message.Refer} {
		l := newLane(t, usualStay)
		l.arrive(Declaration{Companions: 1})
		l.give(l.goodScan())
		l.wait(time.Second)
		childs := l.goodScan()
		childs.Key, childs.Reference, childs.Results.Chip = 2, "second", chip
		if wanted, err := l.WantsPortrait(childs); wanted || err != nil {
			t.Errorf("its portrait is wanted: %v, %v", wanted, err)
		}
		l.give(childs)
		l.wait(12 * time.Second)
		if got := l.expect(message.Decided, advice).Summary.Reference; got != "first" {
			t.Errorf("reference %q", got)
		}
	}
}

func TestTheBoothsReaderAndTheHostMakeOneScan(t *testing.T) {
	l := newLane(t)
	l.people, l.match = 1, 9
	zone := read(1)
	l.give(zone)
	id := l.id()
	l.give(Begin{Transaction: "t1"})
	l.wait(2 * time.Second)
	rest := l.goodScan()
	rest.Supplement = true
	l.give(rest)
	l.give(zone)
	l.wait(time.Second)
	record := l.expect(message.Decided, message.Proceed)
	if record.Summary.Crossing != id || record.Evidence.Findings.Document.Scans != 1 {
		t.Errorf("crossing %s with %+v", record.Summary.Crossing, record.Evidence.Findings.Document)
	}
	l.expectPrompts("hold_document", PromptProceed)
}

func TestTheHostHasTimeToCompleteASecondScanToo(t *testing.T) {
	l := newLane(t)
	l.people, l.match = 1, 9
	for _, chip := range []judge.Verdict{judge.Unreadable, judge.Passed} {
		l.give(read(1))
		l.wait(2 * time.Second)
		rest := l.goodScan()
		rest.Supplement, rest.Results.Chip = true, chip
		l.give(rest)
		l.wait(time.Second)
	}
	l.expect(message.Decided, message.Proceed)
	l.expectPrompts("hold_document", "scan_again", "hold_document", PromptProceed)
}

func TestASupplementGoesWithTheDocumentLastRead(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{Companions: 1})
	l.match = 0
	l.give(l.goodScan())
	l.give(read(2))
	if wanted, err := l.WantsPortrait(Scan{Crossing: l.id(), Supplement: true}); wanted || err != nil {
		t.Errorf("its portrait is wanted: %v, %v", wanted, err)
	}
}

func TestAFailureIsNotScannedAway(t *testing.T) {
	for reason, edit := range map[string]func(first, second *Scan){
		"chip_failed":    func(_, second *Scan) { second.Results.Chip = "" },
		"other_document": func(first, _ *Scan) { first.Key, first.Results.CheckDigits = 0, judge.Failed },
	} {
		l := newLane(t)
		l.arrive(Declaration{})
		first, second := l.goodScan(), l.goodScan()
		first.Results.Chip = judge.Failed
		edit(&first, &second)
		l.give(first)
		l.give(second)
		l.wait(time.Minute)
		l.expect(message.Decided, message.Refer, reason)
	}
}

func TestAParentMayHandInTheChildsPassportFirst(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{Companions: 1})
	l.match = -9
	l.give(l.goodScan())
	l.wait(time.Second)
	own := l.goodScan()
	own.Key, l.match = 2, 9
	l.give(own)
	l.wait(time.Second)
	l.expect(message.Decided, message.Proceed)
}

func TestAParentWhoHandsInTheChildsPassportMayStillDeclareTheChild(t *testing.T) {
	for name, c := range map[string]struct {
		seen, seenLater, declared int
		advice                    message.Recommendation
		reason                    string
	}{
		"declares":         {2, 2, 1, message.Proceed, "document_verified"},
		"does not declare": {2, 2, 0, message.Refer, "other_face"},
		"other steps back": {2, 1, 0, message.Refer, "other_face"},
		"nobody else":      {1, 1, 1, message.Refer, "other_face"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLane(t, usualStay)
			l.arrive(Declaration{})
			l.people = c.seen
			l.give(l.goodScan())
			l.wait(2 * time.Second)
			childs := l.goodScan()
			childs.Key, childs.OtherFace = 2, true
			l.give(childs)
			l.wait(2 * time.Second)
			if l.people = c.seenLater; l.Status().Prompt.Code == "one_at_a_time" {
				l.give(Declare{l.id(), Declaration{Companions: c.declared}})
			}
			l.wait(35 * time.Second)
			l.expect(message.Decided, c.advice, c.reason)
		})
	}
}

func TestAParentIsAskedAgainForThePassportThatTheChildsReplaced(t *testing.T) {
	l := newLane(t)
	l.arrive(Declaration{Companions: 1})
	own, childs := l.goodScan(), l.goodScan()
	own.Results.Chip, childs.Key = judge.Unreadable, 2
	l.give(own)
	l.match = -9
	l.give(childs)
	l.wait(15 * time.Second)
	if code := l.Status().Prompt.Code; code != "scan_again" {
		t.Fatalf("prompt %q", code)
	}
	l.match = 9
	l.give(l.goodScan())
	l.wait(time.Second)
	l.expect(message.Decided, message.Proceed)
}

func TestAReaderThatRepeatsItselfUsesUpNothing(t *testing.T) {
	l := newLane(t)
	l.people, l.match = 1, 9
	for range 4 {
		l.give(read(1))
		l.wait(time.Second)
	}
	l.give(l.goodScan())
	l.wait(time.Second)
	l.expect(message.Decided, message.Proceed)
}
