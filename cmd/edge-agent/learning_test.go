package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/reasoner/learn/granger"
)

// TestLearning runs the examples of docs/analyst.md and docs/learning.md as they are printed.
func TestLearning(t *testing.T) {
	t.Parallel()
	var manual []byte
	for _, page := range []string{"analyst.md", "learning.md"} {
		text, err := os.ReadFile("../../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", bin, "../lane-sim")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	follow := func(p *boothProcess, heading string, env ...string) []byte {
		_, section, _ := strings.Cut(string(manual), "\n## "+heading+"\n")
		_, section, _ = strings.Cut(section, "```sh\n")
		script, _, _ := strings.Cut(section, "```")
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = p.dir, append(append(os.Environ(), "GORACE=atexit_sleep_ms=0", "PATH="+bin+":"+os.Getenv("PATH")), env...)
		out, err := cmd.CombinedOutput()
		if err != nil || len(out) == 0 {
			p.t.Fatalf("%s: %v\n%s", heading, err, out)
		}
		return out
	}

	t.Run("an edited model is tried and signed", func(t *testing.T) {
		p := newBoothProcess(t, t.TempDir(), "")
		p.tool("key", "generate", "site")
		follow(p, "Edit the model")
		if edited, _ := os.ReadFile(p.dir + "/new.yaml"); strings.Count(string(edited), "[rest, 0.0032]") != 1 {
			t.Error("the guide's edit does not change exactly one row")
		}
		follow(p, "Try it on past crossings")
		broker := testenv.StartMosquitto(t)
		central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
		follow(p, "Roll it out", "BROKER="+broker.URL())
		central.Await("/all/desired/model")
	})

	t.Run("from a simulation to a booth's next summary", func(t *testing.T) {
		broker := testenv.StartMosquitto(t)
		central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
		p := newBoothProcess(t, t.TempDir(), fmt.Sprintf("broker: {url: %q}\ntrusted_keys_file: site.pub", broker.URL()))
		p.tool("key", "generate", "site")
		p.start()
		p.awaitReady()
		out := follow(p, "Learn from outcomes", "BROKER="+broker.URL())
		hashes := regexp.MustCompile(`sha256:\w+`).FindAllString(string(out), -1)
		losses := regexp.MustCompile(`log loss of a target +(\S+) +(\S+)`).FindStringSubmatch(string(out))
		if len(hashes) != 2 || losses == nil || !strings.Contains(string(out), "CHANGED") {
			t.Fatalf("%s", out)
		}
		before, _ := strconv.ParseFloat(losses[1], 64)
		if after, _ := strconv.ParseFloat(losses[2], 64); after >= before {
			t.Errorf("the held-out loss went from %v to %v", before, after)
		}
		central.Await("/alert", "of the model for yyc/all is applied")
		central.Await("/alert", "of the estimator for yyc/all is applied")
		for range 2 { // The second time after a restart.
			crossing, err := p.cross()
			p.check(err)
			central.Await("/summary", crossing, `"model":"`+hashes[0], `"estimator":"`+hashes[1])
			p.kill()
			p.start()
			p.awaitReady()
		}
		p.tool("journal", "replay", "--state", "state")
		p.tool("journal", "verify", "--state", "state")
		if out := p.tool("estimate", "evaluate", "estimator.json", "sim/lane-1"); !strings.Contains(string(out), "predicting the mean") {
			t.Errorf("%s", out)
		}
	})

	t.Run("a camera fault is found, and only where it was planted", func(t *testing.T) {
		p := newBoothProcess(t, t.TempDir(), "")
		if out := follow(p, "What drives referrals"); !strings.Contains(string(out), "referral_rate rises after camera_quality falls") {
			t.Errorf("%s", out)
		}
		var first granger.Result
		healthy := p.tool("journal", "causes", "--state", "faulty/lane-1", "--to", "110", "--json")
		if err := json.NewDecoder(strings.NewReader(string(healthy))).Decode(&first); err != nil || first.Verdict != granger.Unrelated {
			t.Errorf("before the fault: %s", healthy)
		}
	})
}
