package central

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

var lane = message.Address{Site: "yyc", Booth: "lane-1"}

func must[V any](v V, err error) V {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func options(t testing.TB, url string) Options {
	o := Options{StateDir: t.TempDir(), Site: lane.Site, Booth: lane.Booth, Version: "test"}
	if url != "" {
		o.Broker = uplink.Broker{URL: url, ReconnectSpread: 20 * time.Millisecond}
	}
	return o
}

// booth is a running Central with the least agent that can stand behind it.
type booth struct {
	*Central
	t    testing.TB
	stop func()

	mu      sync.Mutex
	calls   []string
	running map[string]string
}

func start(t testing.TB, o Options) *booth {
	b := &booth{Central: must(Open(o)), t: t, running: map[string]string{}}
	b.Restore(func(name string, content []byte) error { return b.ApplyDesired(t.Context(), name, content) })
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { b.Run(ctx, b) })
	b.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		b.Close()
	})
	t.Cleanup(b.stop)
	return b
}

func (b *booth) Decide(_ context.Context, outcome message.Outcome) error {
	_, err := b.Crossing(outcome.Crossing)
	if err == nil {
		_, err = b.AppendOutcome(outcome, message.Evidence{})
	}
	return err
}

func (b *booth) Explain(_ context.Context, c Crossing) (json.RawMessage, error) {
	return json.Marshal(map[string]int{"evidence_bytes": len(c.Evidence.Data)})
}

func (b *booth) SetManual(_ context.Context, manual bool, why string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls = append(b.calls, fmt.Sprint("manual ", manual, " ", why))
	return nil
}

func (b *booth) CheckDesired(_ string, content []byte) error {
	if strings.Contains(string(content), "huge") {
		return errors.New("over the memory budget")
	}
	return nil
}

func (b *booth) ApplyDesired(_ context.Context, name string, content []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running[name] = string(content)
	return nil
}

// summary is as large as a real one.
func summary(crossing string) message.Summary {
	bounds := message.Bounds{0.002231, 0.004517}
	s := message.Summary{
		Crossing: crossing, Ended: message.Decided, Seconds: 7.25, Recommendation: message.Proceed,
		Model: "sha256:" + strings.Repeat("5a", 32),
		Assessment: message.Assessment{
			Risk:    message.Risk{P: 0.003112, Interval: bounds, DS: bounds, DSm: bounds, Fuzzy: [3]float64{0.0018, 0.0031, 0.0052}},
			Trust:   message.Trust{P: 0.9312, Interval: message.Bounds{0.8811, 0.9623}},
			Hazards: map[message.Hazard]message.HazardBelief{},
			Reasons: []message.Reason{{Code: "face_match", Text: "The face matched the document.", Weight: 0.02}},
		},
	}
	for _, hazard := range message.Hazards() {
		s.Hazards[hazard] = message.HazardBelief{Assessed: true, P: new(0.003112), Interval: &bounds, Limit: 0.02}
	}
	for _, stage := range message.Stages() {
		s.Stages = append(s.Stages, message.StageResult{Name: stage, Status: message.StageDone, Substate: "matched", Risk: 0.0031, Trust: 0.9512})
	}
	return s
}

func (b *booth) cross(crossing string) message.Header {
	return must(b.AppendSummary(summary(crossing), message.Evidence{Data: []byte(`{"private":1}`)}))
}

// flush is more patient than the short timeouts that tests give their brokers.
func (b *booth) flush() {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), testenv.Patience)
	defer cancel()
	for err := b.Flush(ctx); err != nil; err = b.Flush(ctx) {
		if b.t.Log(err); ctx.Err() != nil {
			b.t.Fatal("gave up waiting until all is delivered")
		}
	}
}

func (b *booth) warning(code string) string {
	for _, w := range b.Health().Warnings {
		if w.Code == code {
			return w.Text
		}
	}
	return ""
}

func (b *booth) awaitWarning(code, text string) {
	testenv.Eventually(b.t, "the booth warns of "+code+": "+text, func() bool {
		warning := b.warning(code)
		return warning != "" && strings.Contains(warning, text)
	})
}

func (b *booth) awaitConnection() {
	testenv.Eventually(b.t, "the booth is connected", func() bool { return b.Status().Online })
}

// firstArrivals returns the numbers of a journal's records, without repeats.
func firstArrivals(s *testenv.Subscriber, journal string) (seqs []uint64) {
	seen := map[uint64]bool{}
	for _, m := range s.Messages("") {
		if r, err := message.ParseRecord(m.Payload); err == nil && r.Journal == journal && !seen[r.Seq] {
			seqs, seen[r.Seq] = append(seqs, r.Seq), true
		}
	}
	return seqs
}

// awaitAll demands that every record of the booth's has arrived, in order.
func (b *booth) awaitAll(s *testenv.Subscriber) {
	b.t.Helper()
	b.flush()
	status := b.Status()
	var seqs []uint64
	testenv.Eventually(b.t, "every record has arrived", func() bool {
		seqs = firstArrivals(s, status.Journal)
		return uint64(len(seqs)) >= status.Delivered
	})
	for i, seq := range seqs {
		if seq != uint64(i+1) {
			b.t.Fatalf("arrival %d is record %d", i+1, seq)
		}
	}
}

func (*booth) Forget(string) error { return nil }
