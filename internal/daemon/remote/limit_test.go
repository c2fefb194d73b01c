package remote

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// limitedSite has a broker that takes messages of about 4,000 bytes.
type limitedSite struct {
	*testing.T
	broker  *testenv.Mosquitto
	central *testenv.Subscriber
	options Options
}

// withEachLimit runs a test against a broker that hangs up, and one that
// acknowledges and discards.
func withEachLimit(t *testing.T, test func(limitedSite)) {
	t.Parallel()
	for _, setting := range []string{"max_packet_size", "message_size_limit"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			s := limitedSite{T: t, broker: testenv.StartMosquitto(t, "allow_anonymous true", "set_tcp_nodelay true", setting+" 4000")}
			s.central, s.options = testenv.Subscribe(t, s.broker.URL(), "checkpoint/#"), options(t, s.broker.URL())
			s.options.Broker.Timeout, s.options.Volatile = 2*time.Second, true
			test(s)
		})
	}
}

func (b *booth) crossLarge(crossing string, public, evidence int) {
	s := summary(crossing)
	s.Recommendation, s.Transaction = message.Refer, strings.Repeat("t", public)
	must(b.journal.AppendSummary(s, message.Evidence{Data: fmt.Appendf(nil, `{"padding":"%0*d"}`, evidence, 0)}))
}

func (s limitedSite) wantNoAlert(code string) {
	for _, m := range s.central.Messages("/alert") {
		if bytes.Contains(m.Payload, []byte(`"code":"`+code)) {
			s.Errorf("%s", m.Payload)
		}
	}
}

func TestARecordOverTheLimitHoldsNothingUp(t *testing.T) {
	withEachLimit(t, func(s limitedSite) {
		s.options.Broker.SendEvidence = true
		consumer := newStore(s.T).start(s.options.Broker)
		b := start(s.T, s.options)
		b.cross("a")
		b.crossLarge("too-large", 9000, 1)
		b.cross("b")
		b.crossLarge("much-evidence", 1, 100_000)
		b.cross("c")
		consumer.await("a b much-evidence c")
		consumer.wantGaps("2-2:declared")
		s.central.Await("/summary", `"crossing":"c"`, `"evidence"`)
		s.central.Await("/alert", `"code":"record_too_large"`, "(summary, refer)", `"gap":{"from":2,"to":2}`)
		s.central.Await("/alert", `"code":"broker_limit"`)
		s.wantNoAlert(message.WarnDiscards.Code)
		if got := fmt.Sprint(firstArrivals(s.central, b.Status().Journal)[:4]); got != "[1 3 4 5]" {
			s.Error(got)
		}

		// A consumer that comes later asks for it again, of an agent that has forgotten the limit.
		consumer.stop()
		b.stop()
		b = start(s.T, s.options)
		late := newStore(s.T)
		late.positions = must(json.Marshal([]uplink.Position{{Site: lane.Site, Booth: lane.Booth, Journal: b.Status().Journal}}))
		late.start(s.options.Broker).await("a b much-evidence c")

		config := filepath.Join(s.broker.Dir, "mosquitto.conf")
		check(os.WriteFile(config, bytes.Replace(must(os.ReadFile(config)), []byte(" 4000\n"), []byte(" 400000\n"), 1), 0o600))
		connections := b.link.Condition().Connections
		s.broker.Restart()
		testenv.Eventually(s.T, "the booth is back", func() bool { return b.link.Condition().Connections > connections })
		s.central.Publish(lane.Topic(message.KindCommand), false, []byte(`{"id":"r","type":"resend","from":2,"to":2,"expires":"2199-01-01T00:00:00Z"}`))
		s.central.Await("/summary", `"crossing":"too-large"`)
		if audit := must(b.journal.Verify(s.Context())); !audit.OK || len(audit.Gaps) > 0 || b.warning(message.WarnLimit.Code) != "" {
			s.Errorf("%+v, %s", audit, b.warning(message.WarnLimit.Code))
		}
	})
}

func TestEveryRecordThatFitsIsSent(t *testing.T) {
	withEachLimit(t, func(s limitedSite) {
		b := start(s.T, offline(s.options))
		b.crossLarge("c", 1, 1)
		base := len(must(b.Latest(1))[0].Payload)
		for size := 4030; size > 3930; size-- {
			b.crossLarge("c", size-base, 1)
		}
		records := must(b.Latest(200))
		b.stop()
		must(Deliver(s.Context(), s.options.StateDir, s.options.Broker))

		arrived, largest := map[uint64]bool{}, 0
		s.central.Await("/alert", `"code":"record_too_large"`)
		for _, m := range s.central.Messages("/summary") {
			arrived[must(message.ParseRecord(m.Payload)).Seq], largest = true, max(largest, len(m.Payload))
		}
		for _, r := range records {
			if !arrived[r.Seq] {
				s.central.Await("/alert", fmt.Sprintf(`"gap":{"from":%d,"to":%[1]d}`, r.Seq))
			}
			if arrived[r.Seq] != (len(r.Payload) <= largest) || largest < 3950 {
				s.Fatalf("record %d of %d bytes: arrived %t, as did one of %d", r.Seq, len(r.Payload), arrived[r.Seq], largest)
			}
		}
	})
}

func TestAReplyOverTheLimitIsStillAnswered(t *testing.T) {
	withEachLimit(t, func(s limitedSite) {
		b := start(s.T, s.options)
		b.crossLarge("a", 1500, 1)
		for range 5 {
			must(b.journal.AppendOutcome(message.Outcome{Crossing: "a", Officer: "17", Decision: message.Cleared}, message.Evidence{}))
		}
		b.flush()
		s.central.Publish(lane.Topic(message.KindCommand), false, []byte(`{"id":"x","type":"explain","crossing":"a","expires":"2199-01-01T00:00:00Z"}`))
		s.central.Await("/reply", `"id":"x","ok":false,"code":"too_large"`)
		b.cross("b")
		b.awaitAll(s.central)
	})
}

func TestHealthOverTheLimitIsCutDown(t *testing.T) {
	withEachLimit(t, func(s limitedSite) {
		b := start(s.T, s.options)
		b.cross("a")
		b.flush()
		b.SetHealth(message.Health{Sensors: map[string]message.SensorHealth{"camera": {Status: "failed", Detail: strings.Repeat("x", 5000)}}})
		s.central.Await("/health", `"camera":{"status":"failed"}`)
		b.cross("b")
		b.awaitAll(s.central)
	})
}

func TestABadLinkIsNotTakenForALimit(t *testing.T) {
	t.Parallel()
	for name, budgets := range map[string][]int{"cut after so many bytes": {30_000}, "cut at random": {9000, 45_000, 2000, 30_000, 16_000, 38_000, 700}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := testenv.StartMosquitto(t)
			central, wire := testenv.Subscribe(t, broker.URL(), "checkpoint/#"), testenv.NewProxy(t, broker)
			o := options(t, wire.URL())
			o.Broker.Timeout, o.Broker.SendEvidence = time.Second, true
			wire.CutAfter(budgets...)
			b := start(t, o)
			b.crossLarge("a", 1, 50_000)
			b.cross("b")
			testenv.Eventually(t, "it has failed again and again", func() bool { return b.link.Condition().Connections >= 6 })
			wire.CutAfter()
			b.awaitAll(central)
			central.Await("/summary", `"crossing":"a"`, `"evidence"`)
			if status := b.Status(); status.Seq != 2 || b.warning(message.WarnLimit.Code) != "" {
				t.Errorf("%+v, %s", status, b.warning(message.WarnLimit.Code))
			}
		})
	}
}
