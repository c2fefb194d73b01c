package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

var (
	kills = flag.Int("kills", 12, "how often TestKillsLoseNothing kills the agent")
	flood = flag.Int("flood", 1000, "commands in each round of TestAFloodLeavesTheBoothScreening")
	lane1 = message.Address{Site: "yyc", Booth: "lane-1"}
)

func TestKillsLoseNothing(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central, wire := testenv.Subscribe(t, broker.URL(), "checkpoint/#"), testenv.NewProxy(t, broker)
	p := newBoothProcess(t, t.TempDir(), fmt.Sprintf("broker: {url: %q, timeout: 2s, reconnect_spread: 20ms}", wire.URL()))
	random := rand.New(rand.NewPCG(8, uint64(*kills)))
	moment := func() { time.Sleep(time.Duration(random.Int64N(int64(50 * time.Millisecond)))) }
	faults := []func(){wire.Cut, func() { wire.Blackhole(true) }, broker.Restart, func() {}}
	var begun []string
	durable := 0
	for round := range *kills {
		wire.Blackhole(false)
		if p.start(); round%5 == 4 {
			moment() // perhaps while it is recovering
			p.kill()
			continue
		}
		p.awaitReady()
		done := make(chan struct{})
		go func() {
			defer close(done)
			for {
				id, err := p.cross()
				if id != "" {
					begun = append(begun, id)
				}
				if err != nil {
					return
				}
				durable++
			}
		}()
		moment()
		faults[round%len(faults)]()
		moment()
		p.kill()
		<-done
	}
	wire.Blackhole(false)
	p.start()
	p.awaitReady()
	last, err := p.cross()
	p.check(err)
	central.Await("/summary", last)

	published, err := testenv.LoadContract("../../docs")
	p.check(err)
	var next uint64 = 1
	summaries, repeats, cut := map[string]int{}, 0, 0
	payloads := map[uint64][]byte{}
	for _, m := range central.Messages("") {
		_, err := published.Check(m.Topic, m.Payload)
		p.check(err)
		r, err := message.ParseRecord(m.Payload)
		switch {
		case err != nil:
			continue
		case bytes.Equal(payloads[r.Seq], m.Payload):
			repeats++
			continue
		case r.Seq != next && (r.Alert == nil || r.Alert.Gap != message.Range{From: next, To: r.Seq - 1}):
			t.Fatalf("expected record %d, got %s", next, m.Payload)
		case r.Summary != nil:
			if summaries[r.Summary.Crossing]++; r.Summary.Ended == message.Restart {
				cut++
			}
		}
		next, payloads[r.Seq] = r.Seq+1, m.Payload
	}
	for _, id := range begun {
		if summaries[id] != 1 {
			t.Errorf("crossing %s has %d summaries", id, summaries[id])
		}
	}
	p.tool("journal", "verify", "--state", "state")
	t.Logf("%d kills: %d reported durable, %d cut short, %d arrived in order, %d repeats", *kills, durable, cut, len(payloads), repeats)
}

func TestABadBrokerCertificateLeavesTheBoothScreening(t *testing.T) {
	t.Parallel()
	expired := testenv.StartSecureMosquitto(t, "../../configs/mosquitto", -time.Hour)
	for cause, authority := range map[string]*testenv.Certificate{"certificate has expired": expired.Authority, "unknown authority": nil} {
		broker := expired
		if authority == nil {
			broker, authority = testenv.StartSecureMosquitto(t, "../../configs/mosquitto", time.Hour), testenv.NewAuthority(t)
		}
		login := broker.Authority.Issue(lane1.Booth, time.Hour)
		p := newBoothProcess(t, t.TempDir(), fmt.Sprintf("broker: {url: %q, ca_file: %q, cert_file: %q, key_file: %q}", broker.URL(), authority.CertFile, login.CertFile, login.KeyFile))
		p.start()
		p.awaitReady()
		p.await("/v1/health", cause)
		_, err := p.cross()
		p.check(err)
		p.await("/metrics", "edge_agent_broker_connections_total 0\n")
		p.await("/metrics", "edge_agent_journal_undelivered 1\n")
	}
}

func TestAFloodLeavesTheBoothScreening(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central := testenv.Subscribe(t, broker.URL(), lane1.Topic(message.KindReply))
	p := newBoothProcess(t, t.TempDir(), fmt.Sprintf("broker: {url: %q}\ntrusted_keys_file: site.pub", broker.URL()))
	p.tool("key", "generate", "site")
	p.start()
	p.awaitReady()
	p.await("/metrics", "edge_agent_broker_connected 1\n")
	commands := [][]byte{
		[]byte(`{"id":"x","type":"explain","crossing":"none","expires":"2199-01-01T00:00:00Z"}`),
		[]byte(`{"id":"y","type":"erase","reference":"` + strings.Repeat("1", 64) + `","expires":"2199-01-01T00:00:00Z"}`),
		bytes.Repeat([]byte("["), 2000),
	}
	forged := fmt.Appendf(nil, `{"site":"yyc","booth":"all","name":"model","version":9,"content":%q,"signature":"AAAA"}`, strings.Repeat("A", 100_000))
	var peaks []int
	for round := range 4 {
		if round > 1 {
			central.Publish(lane1.Topic(message.KindCommand), false, make([]byte, 32<<20))
		}
		for i := range *flood {
			central.Publish(lane1.Topic(message.KindCommand), false, commands[i%len(commands)])
			if i%100 == 0 {
				central.Publish(lane1.All().NamedTopic(message.KindDesired, "model"), true, forged)
				_, err := p.cross()
				p.check(err)
			}
		}
		p.await("/metrics", fmt.Sprintf("edge_agent_commands_total %d\n", (round+1)**flood+max(round-1, 0)))
		peaks = append(peaks, p.counter("status", "VmHWM"))
	}
	p.await("/v1/health", `"command_flood"`)
	p.await("/v1/health", `"desired_rejected"`)
	p.await("/metrics", "edge_agent_journal_undelivered 0\n")
	p.await("/metrics", "edge_agent_broker_connections_total 1\n")
	if slices.ContainsFunc(central.Messages(""), func(m testenv.Message) bool { return bytes.Contains(m.Payload, []byte(`"ok":true`)) }) {
		t.Error("a bad command was carried out")
	}
	t.Logf("peak resident kB after each round: %v", peaks)
	// The race detector's shadow memory goes on growing.
	if allowance := map[bool]int{false: 4 << 10, true: 28 << 10}[testenv.Race]; peaks[3] > peaks[1]+allowance {
		t.Error("memory grew")
	}
}

// beginCrossing returns the path of a new crossing.
func beginCrossing(p *boothProcess) string {
	var open console.State
	body, err := p.call("POST", "/v1/crossings")
	p.check(errors.Join(err, json.Unmarshal(body, &open)))
	return "/v1/crossings/" + open.Crossing
}

func postJSON(p *boothProcess, path, body string) {
	response, err := http.Post(p.console+path, "application/json", strings.NewReader(body))
	p.check(err)
	if response.Body.Close(); response.StatusCode >= http.StatusBadRequest {
		p.t.Fatal(path, response.Status)
	}
}

func endWithDocument(p *boothProcess, crossing string) {
	postJSON(p, crossing+"/document", `{"mrz":"P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL898902C36UTO7408122F1204159ZE184226B<<<<<10"}`)
	_, _ = p.call("POST", crossing+"/end") // The expired document may have ended it.
}

func TestAnAnalystRollsOutAModelAndErasesATraveller(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
	p := newBoothProcess(t, t.TempDir(), fmt.Sprintf("broker: {url: %q}\ntrusted_keys_file: site.pub\nreference_key_file: reference.key", broker.URL()))
	p.tool("key", "generate", "site")
	p.tool("key", "reference", "reference.key")
	p.start()
	p.awaitReady()
	var before message.Status
	p.check(json.Unmarshal(central.Await("/status", `"online":true`).Payload, &before))

	endWithDocument(p, beginCrossing(p))
	reference := strings.TrimSpace(string(p.tool("reference", "--key", "reference.key", "UTO", "L898902C3", "740812")))
	central.Await("/summary", `"reference":"`+reference)

	sign := []string{"--key", "site.key", "--site", "yyc", "--broker", broker.URL()}
	p.check(os.WriteFile(filepath.Join(p.dir, "model.yaml"), bytes.Replace(configs.BoothModel, []byte("[rest, 0.001]"), []byte("[rest, 0.002]"), 1), 0o600))
	p.tool(append([]string{"sign", "desired", "model", "model.yaml", "--version", "2"}, sign...)...)
	if status := central.Await("/status", `"applied":{"booth":"all","version":2}`); bytes.Contains(status.Payload, []byte(before.Model)) {
		t.Errorf("the model is the same: %s", status.Payload)
	}
	central.Await("/alert", `"code":"desired_applied"`)
	p.tool(append([]string{"sign", "erase", reference}, sign...)...)
	central.Await("/reply", `"erased":[1]`)

	p.kill()
	p.start()
	lines := bytes.Split(p.tool("watch", "--broker", broker.URL(), "--from-start", "--count", "4", "--json"), []byte("\n"))
	for i, code := range []string{"tombstone", "desired_applied", "erased", "command"} {
		if !bytes.Contains(lines[i], fmt.Appendf(nil, `"code":%q`, code)) {
			t.Errorf("line %d lacks %s: %s", i+1, code, lines[i])
		}
	}
	p.tool("journal", "verify", "--config", "config.yaml")
}

// BenchmarkCrossingOnDisk counts what the kernel writes for a crossing with a
// document and an outcome. The page cache is written out after the summary and
// after the outcome, as it is when they are minutes apart.
func BenchmarkCrossingOnDisk(b *testing.B) {
	p := newBoothProcess(b, b.TempDir(), fmt.Sprintf("broker: {url: %q}\nreference_key_file: reference.key", testenv.StartMosquitto(b).URL()))
	p.tool("key", "reference", "reference.key")
	p.start()
	p.awaitReady()
	_, err := p.cross()
	p.check(err)
	const upkeep = 1100 * time.Millisecond // the agent sees to its journal once a second
	rest := func() {
		time.Sleep(upkeep)
		paths, _ := filepath.Glob(filepath.Join(p.dir, "state/journal/*"))
		for _, path := range paths {
			file, err := os.Open(path)
			p.check(errors.Join(err, file.Sync(), file.Close()))
		}
	}
	rest()
	before := p.counter("io", "write_bytes")
	const crossings = 30 // Only some of them are charged for the pages that hold inodes.
	for b.Loop() {
		for range crossings {
			crossing := beginCrossing(p)
			time.Sleep(upkeep)
			endWithDocument(p, crossing)
			rest()
			postJSON(p, crossing+"/decision", `{"officer":"17","decision":"secondary","findings":{"invalid_document":true}}`)
			rest()
		}
	}
	b.ReportMetric(float64(p.counter("io", "write_bytes")-before)/float64(b.N*crossings), "B/crossing")
}
