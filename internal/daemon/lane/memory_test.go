package lane_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/internal/daemon/lane"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/uplink/message"
)

var ownReference = message.Reference([]byte(referenceKey), passport.Issuer, passport.Number, passport.Birth)

var cleared = console.DecisionRequest{Officer: "7", Decision: message.Cleared}

func TestARefutationOutlastsACancelAndTheNextCrossing(t *testing.T) {
	for reason, edit := range map[string]func(*console.DocumentRequest){"chip_failed": chip("failed"), "face_mismatch": portraitOf(otherPortrait)} {
		for _, next := range []string{"/cancel", ""} {
			k := startKiosk(t, t.TempDir(), "", agent.Options{})
			path := k.open()
			if k.handIn(path, edit); next == "" {
				k.open()
			} else {
				k.send("POST "+path+next, "")
			}
			k.expect(path, message.Refer, reason)
		}
	}
}

func TestAnotherPortraitDoesNotUndoAMismatch(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	path := k.open()
	k.handIn(path, portraitOf(otherPortrait))
	k.handIn(path)
	k.expect(path, message.Refer, "face_mismatch")
}

func TestAReferredPassportWaitsForAnOfficerOrADay(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(k *kiosk, board *testenv.BoardClock, first, second string)
		advice message.Recommendation
	}{
		"nothing":            {func(*kiosk, *testenv.BoardClock, string, string) {}, message.Refer},
		"23 hours":           {func(_ *kiosk, board *testenv.BoardClock, _, _ string) { board.Pass(23 * time.Hour) }, message.Refer},
		"a clock that leaps": {func(_ *kiosk, board *testenv.BoardClock, _, _ string) { board.Step(48 * time.Hour) }, message.Refer},
		"25 hours":           {func(_ *kiosk, board *testenv.BoardClock, _, _ string) { board.Pass(25 * time.Hour) }, message.Proceed},
		"the first decided": {func(k *kiosk, _ *testenv.BoardClock, first, _ string) {
			call[console.Crossing](k, "POST "+first+"/decision", cleared)
		}, message.Proceed},
		"refused": {func(k *kiosk, _ *testenv.BoardClock, _, second string) {
			call[console.Crossing](k, "POST "+second+"/decision", console.DecisionRequest{Officer: "7", Decision: message.Refused})
		}, message.Refer},
		"refused a day later": {func(k *kiosk, board *testenv.BoardClock, first, _ string) {
			board.Pass(25 * time.Hour)
			call[console.Crossing](k, "POST "+first+"/decision", console.DecisionRequest{Officer: "7", Decision: message.Refused})
		}, message.Refer},
		"cleared by mistake": {func(k *kiosk, _ *testenv.BoardClock, _, second string) {
			call[console.Crossing](k, "POST "+second+"/decision", cleared)
			call[console.Crossing](k, "POST "+second+"/decision", console.DecisionRequest{Officer: "7", Decision: message.Refused, Correction: true})
		}, message.Refer},
		"the second decided": {func(k *kiosk, _ *testenv.BoardClock, _, second string) {
			call[console.Crossing](k, "POST "+second+"/decision", cleared)
		}, message.Proceed},
	} {
		t.Run(name, func(t *testing.T) {
			dir, board := t.TempDir(), testenv.NewBoardClock()
			k := startKiosk(t, dir, "", agent.Options{Clock: board})
			first := k.cross("", otherPortrait)
			k.stop()
			k = startKiosk(t, dir, "", agent.Options{Clock: board})
			second, another := k.cross("", ownPortrait), k.open()
			k.expect(second, message.Refer, "earlier_referral")
			k.handIn(another, zone(func(d *frame.Document) { d.Number = "ANOTHER" }))
			k.expect(another, message.Proceed)
			c.happen(k, board, first, second)
			k.expect(k.cross("", ownPortrait), c.advice)
		})
	}
}

func TestALotIsRememberedAndAnUnknownProofIsNot(t *testing.T) {
	dir := t.TempDir()
	k := startKiosk(t, dir, "screening: {random_referrals: 1}", agent.Options{})
	k.expect(k.cross("", nil), message.Refer, "no_portrait")
	k.expect(k.cross("", ownPortrait), message.Refer, "random_referral")
	k.stop()
	k = startKiosk(t, dir, "", agent.Options{})
	k.expect(k.cross("", ownPortrait), message.Refer, "earlier_referral")
}

func TestAChipThatCouldNotBeReadIsOwedOnTheNextTry(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	path := k.open()
	k.handIn(path, chip("unreadable"))
	path = k.open()
	k.handIn(path, chip("absent"))
	k.handIn(path, chip("absent"))
	k.expect(path, message.Refer, "chip_unreadable")
	k.expect(k.cross("", ownPortrait), message.Proceed)
}

func TestADamagedMemoryOfReferralsHandsTheBoothToAnOfficer(t *testing.T) {
	dir := t.TempDir()
	k := startKiosk(t, dir, "", agent.Options{})
	k.cross("", otherPortrait)
	k.stop()
	writeFile(t, dir, "state/referrals.json", `{"format": 1, "ke`)
	for range 2 {
		k = startKiosk(t, dir, "", agent.Options{})
		if state, _ := k.Watch(); state.Mode != message.Manual || !strings.Contains(state.Why, "referrals") {
			t.Errorf("state %+v", state)
		}
		k.stop()
	}
}

func TestAKillDropsNeitherAHitNorTheWaitingTraveller(t *testing.T) {
	dir := t.TempDir()
	k := startKiosk(t, dir, "", agent.Options{})
	path := k.open()
	lane.Observe(k.Sink, perception.Face{Faces: perception.Observe(1, 1), Looks: 5, Hit: true, Entry: 42, Listed: perception.Observe[perception.LogRatio](8, 1)})
	for range 2 { // First while it is open, and then while its traveller waits.
		k.stop() // without Stop, as after a kill
		k = startKiosk(t, dir, "", agent.Options{})
		s := k.expect(path, message.Refer, "watchlist_hit", "restart")
		state, _ := k.Watch()
		if !strings.Contains(s.Reasons[0].Text, "entry 42") || state.Mode != message.Waiting || state.Crossing != s.Crossing || state.Result == nil {
			t.Errorf("state %+v, reasons %v", state, s.Reasons)
		}
	}
	k.Button(k.clock)
	k.stop()
	if state, _ := startKiosk(t, dir, "", agent.Options{}).Watch(); state.Mode != message.Idle {
		t.Errorf("once decided: %+v", state)
	}
}

func TestManualOutlastsARestartWhileTheJournalFails(t *testing.T) {
	var failing atomic.Bool
	dir := t.TempDir()
	k := startKiosk(t, dir, "", agent.Options{WrapFile: func(f journal.File) journal.File { return failingFile{f, &failing} }})
	before, err := os.Stat(filepath.Join(k.config.StateDir, "manual"))
	must(t, err)
	failing.Store(true)
	call[console.State](k, "PUT /v1/manual", console.ManualRequest{Manual: new(true), Officer: "7"})
	if after, err := os.Stat(filepath.Join(k.config.StateDir, "manual")); err != nil || !os.SameFile(before, after) || after.Size() != before.Size() {
		t.Errorf("the switch needed room on the disk: %v", err)
	}
	failing.Store(false)
	k.stop()
	if state, _ := startKiosk(t, dir, "", agent.Options{}).Watch(); !strings.Contains(state.Why, "Officer 7") {
		t.Errorf("state %+v", state)
	}
}

func TestManualIsNotAcknowledgedUntilTheDiskHasIt(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	must(t, os.Remove(filepath.Join(k.config.StateDir, "manual")))
	must(t, os.Mkdir(filepath.Join(k.config.StateDir, "manual"), 0o700))
	for range 2 {
		k.refused("PUT /v1/manual", `{"manual": true, "officer": "7"}`, "failed", "")
	}
	k.refused("POST /v1/crossings", "", "manual", "")
	must(t, os.Remove(filepath.Join(k.config.StateDir, "manual")))
	k.pass(time.Second)
	k.stop()
	if state, _ := startKiosk(t, k.dir, "", agent.Options{}).Watch(); !strings.Contains(state.Why, "Officer 7") {
		t.Errorf("state %+v", state)
	}
}

func TestAnErasureReachesTheOpenAndTheWaitingCrossing(t *testing.T) {
	for _, waiting := range []bool{false, true} {
		k, erase := erasingKiosk(t)
		k.publish(entry(passport.Number, "cleared"))
		path := k.open()
		if k.handIn(path, portraitOf(otherPortrait)); waiting {
			k.expect(path, message.Refer)
		}
		erase()
		k.findInState(ownReference.String())
		if !waiting {
			k.handIn(path, portraitOf(otherPortrait))
			k.expect(path, message.Refer)
		}
		k.findInState(ownReference.String())
		k.Button(k.clock)
		k.expect(k.cross("", ownPortrait), message.Proceed)
	}
}

func erasingKiosk(t *testing.T) (k *kiosk, erase func()) {
	key, dir := signing.Generate(), t.TempDir()
	writeFile(t, dir, "site.pub", string(key.Public().PEM()))
	k = keyedKiosk(t, dir, "trusted_keys_file: site.pub", agent.Options{})
	return k, func() {
		to, erase := message.Address{Site: "yyc", Booth: "lane-1"}, message.Command{ID: "e", Type: message.Erase, Expires: time.Now().Add(time.Hour), Reference: ownReference}
		erase.Signature = key.Sign(erase.Signed(to))
		if reply, _ := k.Remote.Execute(t.Context(), to, erase); !reply.OK {
			t.Fatalf("%+v", reply)
		}
	}
}

func TestAnErasureReachesAScanThatIsYetToCome(t *testing.T) {
	k, erase := erasingKiosk(t)
	path := k.open()
	erase()
	k.handIn(path)
	k.expect(path, message.Proceed)
	k.findInState(ownReference.String())
}

func TestAnErasedReferralOutlastsAKillAndCanBeDecided(t *testing.T) {
	k, erase := erasingKiosk(t)
	path := k.cross("", otherPortrait)
	erase()
	k.stop()
	k = startKiosk(t, k.dir, "", agent.Options{})
	if state, _ := k.Watch(); state.Mode != message.Waiting || !strings.HasSuffix(path, state.Crossing) {
		t.Errorf("state %+v", state)
	}
	k.send("POST "+k.open()+"/cancel", "")
	if status, answer := k.send("POST "+path+"/decision", `{"officer": "7", "decision": "cleared"}`); status != http.StatusOK {
		t.Errorf("%d %s", status, answer)
	}
	k.expect(k.cross("", ownPortrait), message.Proceed)
}

// blockReferrals lets the list of referrals be read but not replaced, as on a full disk.
func (k *kiosk) blockReferrals() (restore func()) {
	path := filepath.Join(k.config.StateDir, "referrals.json")
	must(k.t, errors.Join(os.Rename(path, path+".kept"), os.MkdirAll(filepath.Join(path, "full"), 0o700)))
	return func() { must(k.t, errors.Join(os.RemoveAll(path), os.Rename(path+".kept", path))) }
}

func TestAFullDiskAndARestartForgetNoFailure(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	path, restore := k.open(), k.blockReferrals()
	k.handIn(path, chip("failed"), portraitOf(nil))
	k.stop()
	restore()
	k = startKiosk(t, k.dir, "", agent.Options{})
	k.expect(path, message.Refer, "chip_failed")
	k.expect(k.cross("", ownPortrait), message.Refer, "earlier_referral")
}

func TestALateFailureThatNoDiskTookHandsTheNextStartToAnOfficer(t *testing.T) {
	for mendedFirst, want := range map[bool]message.Mode{false: message.Manual, true: message.Waiting} {
		k := startKiosk(t, t.TempDir(), "", agent.Options{})
		path, restore := k.cross("", ownPortrait), k.blockReferrals()
		k.refused("POST "+path+"/liveness", `{"verdict": "failed"}`, "not_open", "")
		if mendedFirst {
			restore()
			k.Tick(k.clock)
		}
		if k.stop(); !mendedFirst {
			restore()
		}
		if state, _ := startKiosk(t, k.dir, "", agent.Options{}).Watch(); state.Mode != want {
			t.Errorf("state %+v, want %s", state, want)
		}
	}
}

func TestARefusalAfterARestartIsRemembered(t *testing.T) {
	for _, portrait := range [][]byte{nil, otherPortrait} {
		k := startKiosk(t, t.TempDir(), "", agent.Options{})
		path := k.cross("", portrait)
		k.Button(k.clock)
		k.stop()
		k = startKiosk(t, k.dir, "", agent.Options{})
		call[console.Crossing](k, "POST "+path+"/decision", console.DecisionRequest{Officer: "7", Decision: message.Refused, Correction: true})
		k.expect(k.cross("", ownPortrait), message.Refer, "earlier_referral")
	}
}

func TestALotThatTheListLacksHandsTheNextStartToAnOfficer(t *testing.T) {
	for _, deleted := range []bool{false, true} {
		k := startKiosk(t, t.TempDir(), "screening: {random_referrals: 1}", agent.Options{})
		path, lose := k.begin(""), func() { must(t, os.Remove(filepath.Join(k.config.StateDir, "referrals.json"))) }
		if !deleted {
			lose = k.blockReferrals()
		}
		k.handIn(path)
		k.pass(10 * time.Second)
		k.stop()
		lose()
		if state, _ := startKiosk(t, k.dir, "", agent.Options{}).Watch(); state.Mode != message.Manual {
			t.Errorf("state %+v", state)
		}
	}
}

func TestAMissingMemoryOfReferralsMattersOnlyAfterAReferral(t *testing.T) {
	for portrait, want := range map[string]message.Mode{string(ownPortrait): message.Idle, string(otherPortrait): message.Manual} {
		k := startKiosk(t, t.TempDir(), "", agent.Options{})
		k.cross("", []byte(portrait))
		k.stop()
		must(t, os.Remove(filepath.Join(k.config.StateDir, "referrals.json")))
		if state, _ := startKiosk(t, k.dir, "", agent.Options{}).Watch(); state.Mode != want {
			t.Errorf("state %+v, want %s", state, want)
		}
	}
}

func TestAFurtherPassportWithAnotherFaceNeedsACompanion(t *testing.T) {
	for _, c := range []struct {
		companions int
		portrait   []byte
		advice     message.Recommendation
	}{{0, ownPortrait, message.Proceed}, {0, otherPortrait, message.Refer}, {1, otherPortrait, message.Proceed}} {
		k := startKiosk(t, t.TempDir(), "", agent.Options{})
		_, answer := k.send("POST /v1/crossings", fmt.Sprintf(`{"companions": %d}`, c.companions))
		state, _ := k.Watch()
		if state.Crossing == "" {
			t.Fatalf("%s", answer)
		}
		path := "/v1/crossings/" + state.Crossing
		k.handIn(path)
		for range 2 {
			k.handIn(path, zone(func(d *frame.Document) { d.Number = "SECOND" }), portraitOf(c.portrait))
		}
		k.expect(path, c.advice)
	}
}

func (k *kiosk) findInState(secret string) {
	k.t.Helper()
	must(k.t, filepath.WalkDir(k.config.StateDir, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
			k.t.Errorf("%s holds it", path)
		}
		return err
	}))
}
