package interfaces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

var lane = message.Address{Site: "yyc", Booth: "lane-1"}

// booth is "edge-agent run" on the workdir's journal, with a real broker and a
// central system that listens to it.
type booth struct {
	workdir
	api      string
	broker   *testenv.Mosquitto
	central  *testenv.Subscriber
	arrivals chan mqtt.Message
}

var consoleAddress = regexp.MustCompile(`console=(http://[0-9.:]+)`)

// startBooth returns once the booth is on the broker.
func (d workdir) startBooth(settings string) *booth {
	b := &booth{workdir: d, broker: testenv.StartMosquitto(d), arrivals: make(chan mqtt.Message, 1<<16)}
	b.central = testenv.Subscribe(d, b.broker.URL(), lane.Topic("+"), func(o *mqtt.ClientOptions) {
		o.SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			select {
			case b.arrivals <- m:
			default: // This benchmark does not listen.
			}
		})
	})
	d.run("edge-agent key generate site")
	d.run("edge-agent key reference reference.key")
	d.write("booth.yaml", fmt.Sprintf(`site: yyc
booth: lane-1
state_dir: state/lane-1
console: {listen: "127.0.0.1:0"}
broker: {url: %q}
trusted_keys_file: site.pub
reference_key_file: reference.key
%s`, b.broker.URL(), settings))
	agent := d.command("edge-agent run --config booth.yaml")
	log, err := os.Create(d.path("log"))
	d.check(err)
	defer log.Close()
	agent.Stderr = log
	d.check(agent.Start())
	d.Cleanup(func() { _ = agent.Wait() }) // The end of the benchmark kills it.
	testenv.Eventually(d, "the console listens", func() bool {
		text, _ := os.ReadFile(log.Name())
		if found := consoleAddress.FindSubmatch(text); found != nil {
			b.api = string(found[1])
		}
		return b.api != ""
	})
	b.await(message.KindStatus, `"online":true`)
	return b
}

// await passes over the booth's messages until one of a kind has a text.
func (b *booth) await(kind message.Kind, text string) []byte {
	for patience := time.After(testenv.Patience); ; {
		select {
		case m := <-b.arrivals:
			if m.Topic() == lane.Topic(kind) && strings.Contains(string(m.Payload()), text) {
				return m.Payload()
			}
		case <-patience:
			b.Fatalf("no %s had %s", kind, text)
		}
	}
}

func (b *booth) open(method, path, body string) io.ReadCloser {
	request, err := http.NewRequestWithContext(b.Context(), method, b.api+path, strings.NewReader(body))
	b.check(err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	b.check(err)
	if response.StatusCode >= http.StatusBadRequest {
		complaint, _ := bufio.NewReader(response.Body).ReadString('\n')
		b.Fatalf("%s %s: %s", method, path, complaint)
	}
	return response.Body
}

// call returns the local API's answer. It must not be a refusal.
func (b *booth) call(method, path, body string) []byte {
	answer := b.open(method, path, body)
	defer answer.Close()
	text, err := io.ReadAll(answer)
	b.check(err)
	return text
}

// begin opens a crossing, and returns its id.
func (b *booth) begin() string {
	var state struct{ Crossing string }
	b.check(json.Unmarshal(b.call("POST", "/v1/crossings", "{}"), &state))
	return state.Crossing
}

func (b *booth) end(crossing string) { b.call("POST", "/v1/crossings/"+crossing+"/end", "{}") }

// cross returns the id of a crossing that has ended.
func (b *booth) cross() string {
	crossing := b.begin()
	b.end(crossing)
	return crossing
}

// measure is the benchmark's loop for what users feel one at a time. Each round
// prepares an exchange and returns it; only the exchange is timed.
func (b *booth) measure(round func() (exchange func())) {
	var times []time.Duration
	for b.Loop() {
		exchange := round()
		began := time.Now()
		exchange()
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2]), "ns/op")
	b.ReportMetric(float64(times[len(times)*99/100]), "p99-ns")
}
