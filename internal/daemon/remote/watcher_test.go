package remote

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// watch starts the reference consumer. Its result waits for the record until,
// and returns all that was handed over.
func watch(t *testing.T, w *uplink.Watcher, until uint64) (wait func() []string) {
	var got []string
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	subscribed, done := make(chan struct{}), make(chan error, 1)
	w.Broker.ReconnectSpread = 20 * time.Millisecond
	w.Subscribed = sync.OnceFunc(func() { close(subscribed) })
	w.Gap = func(g uplink.Gap) { got = append(got, fmt.Sprintf("%d-%d:%s", g.From, g.To, g.Cause)) }
	w.Record = func(r message.Record) {
		if got = append(got, fmt.Sprint(r.Seq)); r.Seq == until {
			cancel()
		}
	}
	go func() { done <- w.Run(ctx) }()
	select {
	case <-subscribed:
	case err := <-done:
		done <- err
	}
	return func() []string {
		check(<-done)
		cancel()
		return got
	}
}

func TestTheWatcherAsksForWhatItMissed(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	o := options(t, broker.URL())
	b := start(t, o)
	var saved []uplink.Position
	wait := watch(t, &uplink.Watcher{Broker: o.Broker, Checkpoint: func(p []uplink.Position) { saved = p }}, 2)
	b.cross("a")
	b.cross("b")
	first := wait()

	// Records 3 to 5 pass unseen, and the card then loses 4.
	for _, crossing := range []string{"c", "doomed", "e"} {
		b.cross(crossing)
	}
	b.flush()
	b.stop()
	segment := filepath.Join(journal.DirIn(o.StateDir), "0000000000000001.seg")
	check(os.WriteFile(segment, bytes.Replace(must(os.ReadFile(segment)), []byte("doomed"), []byte("d00med"), 1), 0o600))
	wait = watch(t, &uplink.Watcher{Broker: o.Broker, Resume: saved}, 6)
	start(t, o)
	if got := strings.Join(append(first, wait()...), " "); got != "1 2 3 4-4:declared 5 6" {
		t.Fatal(got)
	}
}

func TestTheWatcherRecoversWhatAKilledBrokerForgot(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	wire := testenv.NewProxy(t, broker)
	wait := watch(t, &uplink.Watcher{Broker: uplink.Broker{URL: wire.URL()}}, 3)
	wire.Blackhole(true)
	b := start(t, options(t, broker.URL()))
	for range 3 {
		b.cross("a")
	}
	b.flush()
	broker.Kill()
	wire.Blackhole(false)
	wire.Cut()
	broker.Start()
	if got := strings.Join(wait(), " "); got != "1 2 3" {
		t.Fatal(got)
	}
}

func TestTheWatcherReportsWhatCannotBeHad(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	b := start(t, options(t, ""))
	for range 6 {
		b.cross("a")
	}
	records := must(b.Latest(6))
	wait := watch(t, &uplink.Watcher{Broker: uplink.Broker{URL: broker.URL()}, Patience: time.Millisecond}, 6)
	sender, topic := testenv.Subscribe(t, broker.URL(), "none"), lane.Topic(message.KindSummary)
	sender.Publish(message.Address{Site: "yyc", Booth: "liar"}.Topic(message.KindSummary), false, records[3].Payload)
	records[5].Payload = bytes.Replace(records[5].Payload, []byte("proceed"), []byte("refer"), 1)
	for _, i := range []int{0, 1, 1, 0, 2, 4, 5} {
		sender.Publish(topic, false, records[i].Payload)
	}
	if got := strings.Join(wait(), " "); got != "1 2 3 4-4:unanswered 5 6-6:broken_chain 6" {
		t.Fatal(got)
	}
}
