package lane_test

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/internal/daemon/lane"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func TestACrossingCutByADeathGetsOneSummaryAfterTheRestart(t *testing.T) {
	dir := t.TempDir()
	k := startKiosk(t, dir, "", agent.Options{})
	k.begin("t1")
	k.stop() // without Stop, as after a kill
	for range 2 {
		k = startKiosk(t, dir, "", agent.Options{})
		recent, err := k.Recent()
		must(t, err)
		if len(recent) != 1 {
			t.Fatalf("%d summaries", len(recent))
		}
		if s := recent[0].Summary; s.Ended != message.Restart || s.Recommendation != message.Refer || s.Transaction != "t1" {
			t.Errorf("summary %+v", s)
		}
		k.stop()
	}
}

// failingFile takes no writes while it is told so.
type failingFile struct {
	journal.File
	failing *atomic.Bool
}

func (f failingFile) WriteAt(data []byte, at int64) (int, error) {
	if f.failing.Load() {
		return 0, syscall.EIO
	}
	return f.File.WriteAt(data, at)
}

func TestNoCrossingBeginsThatARestartWouldForget(t *testing.T) {
	var failing atomic.Bool
	k := startKiosk(t, t.TempDir(), "", agent.Options{WrapFile: func(f journal.File) journal.File { return failingFile{f, &failing} }})
	failing.Store(true)
	defer failing.Store(false)
	k.refused("POST /v1/crossings", "", "manual", "")
}

func TestNoCrossingBeginsBeforeTheLastIsStored(t *testing.T) {
	var failing atomic.Bool
	k := startKiosk(t, t.TempDir(), "", agent.Options{WrapFile: func(f journal.File) journal.File { return failingFile{f, &failing} }})
	k.begin("first")
	failing.Store(true)
	defer failing.Store(false)
	k.refused("POST /v1/crossings", "", "manual", "")
}

func TestManualOutlastsARestart(t *testing.T) {
	dir := t.TempDir()
	k := startKiosk(t, dir, "", agent.Options{})
	call[console.State](k, "PUT /v1/manual", console.ManualRequest{Manual: new(true), Officer: "7"})
	k.stop()
	k = startKiosk(t, dir, "", agent.Options{})
	k.refused("PUT /v1/manual", `{"officer": "7"}`, "bad_request", "manual is missing")
	k.refused("POST /v1/crossings", "", "manual", "")
	if state := call[console.State](k, "PUT /v1/manual", console.ManualRequest{Manual: new(false), Officer: "7"}); state.Mode != message.Idle {
		t.Errorf("state %+v", state)
	}
}

func TestADeadCameraLetsNobodyProceedAndShowsInHealth(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	before := call[console.Crossing](k, "GET "+k.cross("", ownPortrait), nothing{}).Summary
	sound := k.Health().Trustworthiness
	k.Condition(k.clock, frame.CameraSensor, frame.Failed)
	after := call[console.Crossing](k, "GET "+k.cross("", ownPortrait), nothing{}).Summary
	if before.Recommendation != message.Proceed || after.Recommendation != message.Refer || after.Trust.P >= before.Trust.P/2 {
		t.Errorf("%s with trust %v, then %s with %v", before.Recommendation, before.Trust.P, after.Recommendation, after.Trust.P)
	}
	health := call[message.Health](k, "GET /v1/health", nothing{})
	if health.Sensors["camera"].Status != "failed" || health.Trustworthiness >= sound {
		t.Errorf("health %+v", health)
	}
}

func TestAModelChangesBetweenCrossingsAndOldOnesStillReplay(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	stricter := bytes.Replace(configs.BoothModel, []byte("table: [rest, 0.001]"), []byte("table: [rest, 0.5]"), 1)
	first := k.begin("")
	applied := make(chan error)
	go func() {
		applied <- (lane.Remote{Lane: k.Agent.Lane}).ApplyDesired(t.Context(), message.DesiredModel, stricter)
	}()
	testenv.Eventually(t, "the update to wait", func() bool {
		k.Mutex().Lock()
		defer k.Mutex().Unlock()
		return k.Waiting() == 1
	})
	call[console.State](k, "POST "+first+"/document", scanOf(ownPortrait))
	must(t, <-applied)

	for path, want := range map[string]message.Recommendation{first: message.Proceed, k.cross("", ownPortrait): message.Refer} {
		stored, err := k.stored(filepath.Base(path))
		must(t, err)
		summary := stored.Summary.Summary
		again, err := (&booth.Replayer{Models: k.Journal().Model}).Replay(summary, stored.Evidence)
		must(t, err)
		if summary.Recommendation != want || (summary.Model == judge.DefaultModel().Hash) != (path == first) || !reflect.DeepEqual(&again, summary) {
			t.Errorf("want %s; stored %+v, replayed %+v", want, summary, again)
		}
	}
}

// findLeaks fails if the broker, the log or the state folder has seen any of
// the secrets. The broker must have seen the summaries.
func (k *kiosk) findLeaks(traffic *testenv.Subscriber, summaries int, secrets ...string) {
	must(k.t, k.Flush(k.t.Context()))
	testenv.Eventually(k.t, "the summaries", func() bool { return len(traffic.Messages("/summary")) >= summaries })
	k.stop()
	places := map[string][]byte{"the log": k.logged.text}
	for _, m := range traffic.Messages("") {
		places["the broker"] = append(append(places["the broker"], m.Topic...), m.Payload...)
	}
	must(k.t, filepath.WalkDir(k.config.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			places[path], err = os.ReadFile(path)
		}
		return err
	}))
	for place, content := range places {
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(secret)) {
				k.t.Errorf("%s holds %.40q", place, secret)
			}
		}
	}
	if !bytes.Contains(places["the broker"], []byte(`"findings"`)) || len(places) < 4 {
		k.t.Errorf("searched %d places, and the broker had no evidence", len(places))
	}
}

func TestNoNameNumberOrPortraitLeavesMemory(t *testing.T) {
	broker, dir := testenv.StartMosquitto(t), t.TempDir()
	traffic := testenv.Subscribe(t, broker.URL(), "#")
	writeFile(t, dir, "key", "0123456789abcdef0123456789abcdef")
	k := startKiosk(t, dir, "reference_key_file: key\nbroker: {send_evidence: true, url: '"+broker.URL()+"'}", agent.Options{})
	k.cross("", otherPortrait)
	k.Button(k.clock)
	path := k.begin("")
	k.refused("POST "+path+"/document", `{"mrz": "P<UTOSPECIMEN<<ZX9Q7W5E3"}`, "bad_request", "mrz")
	k.Document(&passport)
	call[console.State](k, "POST "+path+"/document", scanOf(ownPortrait))
	reference := call[console.Crossing](k, "GET "+path, nothing{}).Summary.Reference
	if len(reference) != 64 || !strings.Contains(scanOf(nil).MRZ, "SPECIMEN") {
		t.Errorf("reference %q of %s", reference, scanOf(nil).MRZ)
	}
	k.findLeaks(traffic, 2, "SPECIMEN", passport.Number, "|"+passport.Birth, `"`+passport.Birth, "a portrait of", base64.StdEncoding.EncodeToString(ownPortrait[:12]))
}
