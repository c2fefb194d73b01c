package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

// releasedBooth has a copy of all that a booth of the first release stored.
func releasedBooth(t *testing.T) *boothProcess {
	t.Parallel()
	p := &boothProcess{t: t, dir: t.TempDir()}
	p.check(os.CopyFS(p.dir, os.DirFS(testenv.RefData(t, "released"))))
	t.Cleanup(p.kill)
	return p
}

func (p *boothProcess) file(name string) []byte {
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	p.check(err)
	return content
}

// extendConfig gives the released config a console, and further lines.
func (p *boothProcess) extendConfig(lines string) {
	config := strings.Replace(string(p.file("config.yaml")), `"off"`, `"127.0.0.1:0"`, 1)
	p.check(os.WriteFile(filepath.Join(p.dir, "config.yaml"), []byte(config+lines), 0o600))
}

// wantEverySummaryReplayed replays the released journal with further flags.
func (p *boothProcess) wantEverySummaryReplayed(flags ...string) {
	p.t.Helper()
	replayed := p.tool(append([]string{"journal", "replay", "--config", "config.yaml", "--json"}, flags...)...)
	for line := range bytes.Lines(p.file("records.jsonl")) {
		r, err := message.ParseRecord(line)
		if p.check(err); r.Summary != nil && !bytes.Contains(replayed, fmt.Appendf(nil, `"crossing":%q`, r.Summary.Crossing)) {
			p.t.Errorf("replay %v leaves out record %d", flags, r.Seq)
		}
	}
}

func TestTheReleasedJournalOpensWhole(t *testing.T) {
	p := releasedBooth(t)
	if exported := p.tool("journal", "export", "--config", "config.yaml"); !bytes.Equal(exported, p.file("records.jsonl")) {
		t.Errorf("the export differs:\n%s", exported)
	}
	if audit := p.tool("journal", "verify", "--config", "config.yaml", "--json"); !bytes.Contains(audit, []byte(`"ok":true,"records":15,`)) {
		t.Errorf("%s", audit)
	}
	p.wantEverySummaryReplayed()
}

func TestTheReleasedFilesLoad(t *testing.T) {
	p := releasedBooth(t)
	p.tool("config", "check", "--config", "config.yaml")
	for _, model := range []string{"model.yaml", "model.xdsl"} {
		p.tool("model", "check", model)
		p.wantEverySummaryReplayed("--model", model)
	}
	p.wantEverySummaryReplayed("--settings", "settings.yaml", "--estimator", "estimator.json")
	if list := p.tool("watchlist", "show", "watch.list", "--keys", "site.pub"); !bytes.Contains(list, []byte("004")) || !bytes.Contains(list, []byte("013")) {
		t.Errorf("the watchlist:\n%s", list)
	}
	p.extendConfig(fmt.Sprintf("estimator: estimator.json\nsensors: {camera: {driver: file, path: %q}}\nface: {weights: %q, calibration: calibration.yaml, watchlist: watch.list}\n",
		testenv.RefData(t, "faces", "cc0"), testenv.Weights(t)))
	p.tool("config", "check", "--config", "config.yaml")
}

func TestABoothStartsOnTheReleasedStateStillInManual(t *testing.T) {
	p, broker := releasedBooth(t), testenv.StartMosquitto(t)
	central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
	p.extendConfig(fmt.Sprintf("broker: {url: %q}\n", broker.URL()))
	p.start()
	p.awaitReady()
	central.Await("/state", `"mode":"manual"`, "Officer 17")
	if _, err := p.call("POST", "/v1/crossings"); err == nil {
		t.Error("a crossing began in manual")
	}
	var status message.Status
	p.check(json.Unmarshal(central.Await("/status", `"online":true`, `"model":{"applied"`, `"settings":{"applied"`).Payload, &status))
	for name, desired := range status.Desired {
		if len(desired.Rejected) > 0 {
			t.Errorf("the stored %s is refused: %+v", name, desired.Rejected)
		}
	}

	resume := `{"id":"r","type":"resume","expires":"2199-01-01T00:00:00Z"}`
	p.setTime()
	central.Publish("checkpoint/v1/test/lane-1/cmd", false, []byte(resume))
	central.Await("/reply", `"id":"r","ok":true`)
	next, err := message.ParseRecord(p.tool("watch", "--broker", broker.URL(), "--position", "position.json", "--count", "1", "--json"))
	if p.check(err); next.Journal != "f8ac3a3b7151113b" || next.Seq != 16 {
		t.Errorf("the position is followed by %s", next.Payload)
	}
	if exported := p.tool("journal", "export", "--config", "config.yaml"); !bytes.HasPrefix(exported, p.file("records.jsonl")) {
		t.Errorf("the export differs:\n%s", exported)
	}
	p.tool("journal", "verify", "--config", "config.yaml")
}

// setTime spares a test the machine's clock, which may be far from the journal's floor.
func (p *boothProcess) setTime() {
	request, err := http.NewRequest("PUT", p.console+"/v1/time", strings.NewReader(`{"time":"2027-01-03T00:00:00Z"}`))
	p.check(err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	p.check(err)
	if response.Body.Close(); response.StatusCode >= http.StatusBadRequest {
		p.t.Fatal(response.Status)
	}
}
