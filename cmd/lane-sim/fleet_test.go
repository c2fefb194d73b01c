package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.org/edge-agent/internal/sim/runner"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

var (
	fleetBooths     = flag.Int("booths", 30, "booths in TestAFleetSurvivesItsBroker")
	fleetTravellers = flag.Int("travellers", 4, "travellers at each of them")
)

func TestAFleetSurvivesItsBroker(t *testing.T) {
	t.Parallel()
	broker, truthPath := testenv.StartMosquitto(t), filepath.Join(t.TempDir(), "truth")
	central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
	root, done := rootCommand(), make(chan error, 1)
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	root.SetArgs([]string{
		"--broker", broker.URL(), "--booths", strconv.Itoa(*fleetBooths), "--travellers", strconv.Itoa(*fleetTravellers),
		"--signals=false", "--speed", strconv.Itoa(max(2, 600 / *fleetBooths)), "--console", "off", "--truth", truthPath,
	})
	go func() { done <- root.ExecuteContext(t.Context()) }()

	// logins counts the booths that the broker's log shows in each second.
	logins := func() (total int, bySecond map[string]int) {
		bySecond = map[string]int{}
		for _, login := range regexp.MustCompile(`(?m)^(\d+): New client connected .* as sim:`).FindAllSubmatch(broker.Log(), -1) {
			bySecond[string(login[1])]++
			total++
		}
		return total, bySecond
	}
	central.Await("/summary")
	testenv.Eventually(t, "every booth is connected", func() bool { return bytes.Count(broker.Log(), []byte(" as sim:")) >= *fleetBooths })
	broker.Restart()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	total, bySecond := logins()
	busiest := slices.Max(append(slices.Collect(maps.Values(bySecond)), 0))
	if total < *fleetBooths/2 || busiest > *fleetBooths*3/4 {
		t.Errorf("logins in each second: %v", bySecond)
	}

	truth, err := os.ReadFile(truthPath)
	if err != nil {
		t.Fatal(err)
	}
	// The broker keeps order, so this comes after all that the booths sent.
	central.Publish("checkpoint/end", false, nil)
	central.Await("/end")
	arrived, size, messages := map[string]uint64{}, 0, central.Messages("")
	for _, m := range messages {
		size += len(m.Payload)
		if r, err := message.ParseRecord(m.Payload); err == nil && r.Seq > arrived[r.Journal] {
			if arrived[r.Journal]++; r.Seq != arrived[r.Journal] {
				t.Fatalf("out of order: %s", m.Payload)
			}
		}
	}
	durable := 0
	for line := range bytes.Lines(truth) {
		var summary runner.TruthLine
		if durable++; json.Unmarshal(line, &summary) != nil || summary.Seq > arrived[summary.Journal] {
			t.Fatalf("lost: %s", line)
		}
	}
	if durable < *fleetBooths**fleetTravellers {
		t.Errorf("only %d summaries", durable)
	}
	t.Logf("%d summaries, all arrived; %d logins over %d seconds, at most %d in one", durable, total, len(bySecond), busiest)
	t.Logf("for a crossing: %.1f messages, %d bytes; the broker since its restart: %s", float64(len(messages))/float64(durable), size/durable, usage(broker.Pid()))
}

func usage(pid int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	schedule, _ := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid))
	nanoseconds, _, _ := strings.Cut(string(schedule), " ")
	return fmt.Sprintf("%s ns of CPU, %s", nanoseconds, regexp.MustCompile(`VmHWM.*`).Find(status))
}
