package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.org/edge-agent/internal/backoffice/records"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

// recordedBooth writes the config of a booth that replays real recordings.
func recordedBooth(t *testing.T, thermal, radar, more string) string {
	path := filepath.Join(t.TempDir(), "config.yaml")
	text := fmt.Sprintf(`
site: yyc
booth: lane-1
sensors:
  audio:   {driver: file, path: %q}
  thermal: {driver: file, path: %q}
  camera:  {driver: file, path: %q}
  uwb:     {driver: file, path: %q}
%s`, testenv.RefData(t, "voice", "rl002.wav"), testenv.RefData(t, "thermal", thermal),
		testenv.RefData(t, "faces", "cc0"), testenv.RefData(t, "radar", radar), more)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func outputOf(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, &complaints)
	}
	return out
}

// mosquittoSub starts Mosquitto's own client, and returns a function that stops
// it and gives the summaries that it saw.
func mosquittoSub(t *testing.T, broker *testenv.Mosquitto) func() []message.Record {
	mark := func(text string) {
		outputOf(t, testenv.Program(t, "mosquitto_pub"), "-h", "127.0.0.1", "-p", broker.Port, "-q", "1", "-r", "-t", "mark", "-m", text)
	}
	mark("start")
	sub := exec.CommandContext(t.Context(), testenv.Program(t, "mosquitto_sub"),
		"-h", "127.0.0.1", "-p", broker.Port, "-q", "1", "-t", "checkpoint/v1/yyc/lane-1/summary", "-t", "mark")
	pipe, err := sub.StdoutPipe()
	if err != nil || sub.Start() != nil {
		t.Fatalf("cannot start mosquitto_sub: %v", err)
	}
	t.Cleanup(func() { _ = sub.Wait() })
	lines := bufio.NewScanner(pipe)
	lines.Scan() // The retained mark comes once the subscription stands.
	return func() (records []message.Record) {
		mark("end")
		for lines.Scan() && lines.Text() != "end" {
			record, err := message.ParseRecord([]byte(lines.Text()))
			if err != nil {
				t.Fatal(err)
			}
			records = append(records, record)
		}
		return records
	}
}

func TestRealRecordingsReachMosquitto(t *testing.T) {
	for _, c := range []struct {
		thermal, radar string
		summaries      int
	}{
		{"lepton_091249.npz", "x4_breathing.npz", 1},
		{"lepton_816672.npz", "x4_breathing.npz", 1},
		{"lepton_091927.npz", "x4_empty_1.npz", 0},
	} {
		t.Run(c.thermal, func(t *testing.T) {
			broker := testenv.StartMosquitto(t)
			seen := mosquittoSub(t, broker)
			config := recordedBooth(t, c.thermal, c.radar, "broker: {url: '"+broker.URL()+"'}")
			outputOf(t, "edge-agent", "run", "--config", config, "--once")
			records := seen()
			if len(records) != c.summaries {
				t.Fatalf("%d summaries, want %d", len(records), c.summaries)
			}
			for _, r := range records {
				if r.Summary.Recommendation == message.Proceed || !bytes.Contains(r.Payload, []byte(`"no_document"`)) {
					t.Errorf("without a document: %s", r.Payload)
				}
			}
			if c.summaries > 0 { // With nothing to deliver, a replay does not wait for the broker.
				health := testenv.Subscribe(t, broker.URL(), "checkpoint/v1/yyc/lane-1/health").Await("/health").Payload
				if bytes.Count(health, []byte(`"ended"`)) != 4 {
					t.Errorf("the last health is %s", health)
				}
			}
			outputOf(t, "edge-agent", "journal", "replay", "--state", filepath.Join(filepath.Dir(config), "state"))
		})
	}
}

func TestARMBuildsJudgeAReplayAlike(t *testing.T) {
	if testenv.Race {
		return // The race detector has nothing to watch in another processor's binary.
	}
	summaryBy := func(command ...string) (s message.Summary) {
		config := recordedBooth(t, "lepton_816619.npz", "x4_walk_1.npz", "")
		if err := json.Unmarshal(outputOf(t, command[0], append(command[1:], "run", "--config", config, "--once", "--json")...), &s); err != nil {
			t.Fatal(err)
		}
		return s
	}
	want := summaryBy("edge-agent")
	for arch, emulator := range map[string]string{"arm64": "qemu-aarch64", "arm": "qemu-arm"} {
		qemu, binary := testenv.Program(t, emulator), filepath.Join(t.TempDir(), "edge-agent")
		build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-o", binary, ".")
		build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+arch, "GOARM=7", "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		got := summaryBy(qemu, binary)
		_, gotWords := records.Flatten(&got)
		_, wantWords := records.Flatten(&want)
		if ratio := got.Risk.P / want.Risk.P; strings.Join(gotWords, " ") != strings.Join(wantWords, " ") || got.Seconds != want.Seconds || ratio < 0.999 || ratio > 1.001 {
			t.Errorf("%s: %+v, want %+v", arch, got, want)
		}
	}
}
