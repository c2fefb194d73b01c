package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// store is a central system on the reference consumer. It keeps its positions as
// JSON, and confirms them.
type store struct {
	t    *testing.T
	stop func()

	mu        sync.Mutex
	crossings []string
	gaps      []string
	positions []byte
}

func newStore(t *testing.T) *store { return &store{t: t, positions: []byte("[]")} }

func (s *store) start(broker uplink.Broker) *store {
	subscribed := make(chan struct{})
	w := &uplink.Watcher{Broker: broker, FromConfirmed: true, Subscribed: sync.OnceFunc(func() { close(subscribed) })}
	check(json.Unmarshal(s.positions, &w.Resume))
	w.Record = func(r message.Record) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Summary != nil {
			s.crossings = append(s.crossings, r.Summary.Crossing)
		}
	}
	w.Gap = func(g uplink.Gap) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.gaps = append(s.gaps, fmt.Sprintf("%d-%d:%s", g.From, g.To, g.Cause))
	}
	w.Checkpoint = func(positions []uplink.Position) {
		s.positions = must(json.Marshal(positions))
		w.Confirm(positions)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { check(w.Run(ctx)) })
	s.stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(s.stop)
	<-subscribed
	return s
}

// await demands these crossings, each once, in any order.
func (s *store) await(crossings string) {
	s.t.Helper()
	want, got := strings.Fields(crossings), []string{}
	testenv.Eventually(s.t, "the consumer has "+crossings, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		got = slices.Clone(s.crossings)
		return len(got) >= len(want)
	})
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Fatalf("the consumer has %q, want %q", got, want)
	}
}

func (s *store) reported() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.gaps, " ")
}

func (s *store) wantGaps(want string) {
	s.t.Helper()
	if got := s.reported(); got != want {
		s.t.Errorf("the gaps are %q, want %q", got, want)
	}
}

// awaitPlain demands these crossings, each once, of a consumer that knows a record
// by its journal and number alone. Those that are repeated under a new id are
// named twice.
func awaitPlain(t *testing.T, central *testenv.Subscriber, crossings string) {
	t.Helper()
	want, got := strings.Fields(crossings), []string{}
	testenv.Eventually(t, "a plain consumer has "+crossings, func() bool {
		got = nil
		seen := map[string]bool{}
		for _, m := range central.Messages("") {
			r, err := message.ParseRecord(m.Payload)
			key := fmt.Sprint(r.Journal, r.Seq)
			if err == nil && !seen[key] && r.Summary != nil {
				got = append(got, r.Summary.Crossing)
			}
			seen[key] = seen[key] || err == nil
		}
		return len(got) >= len(want)
	})
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("a plain consumer has %q, want %q", got, want)
	}
}

func (b *booth) crossAll(crossings string) {
	for crossing := range strings.FieldsSeq(crossings) {
		b.cross(crossing)
	}
}

func (b *booth) awaitConfirmed() {
	testenv.Eventually(b.t, "all is confirmed", func() bool {
		status := b.Status()
		return status.Confirmed == status.Seq
	})
}

func TestAConsumerConfirmsThroughTheReleasedACL(t *testing.T) {
	s := newSite(t)
	useReleasedACL(s.broker)
	login := secureOptions(t, s.broker, s.broker.Authority.Issue("central", year)).Broker
	s.crossAll("a b")
	s.flush()
	first := newStore(t).start(login)
	first.await("a b")
	s.central.Await("/status", `"confirmed":2`)
	s.cross("c")
	first.await("a b c")
	first.stop() // before its next checkpoint is due
	s.awaitConfirmed()

	s.cross("d")
	s.restart()
	if status := s.Status(); status.Confirmed != 3 || status.Seq != 4 {
		t.Fatalf("%+v", status)
	}
	second := newStore(t).start(login)
	second.await("d")
	second.wantGaps("1-3:skipped")
	s.awaitConfirmed()
}

func TestOnlyWhatIsStoredIsConfirmed(t *testing.T) {
	s := newSite(t)
	s.crossAll("a b c d")
	id := s.Status().Journal
	for _, step := range []struct {
		message.Command
		refusal   message.Refusal
		confirmed uint64
	}{
		{message.Command{To: 1}, message.RefusedMalformed, 0},
		{message.Command{Journal: "another", To: 1}, message.RefusedNotFound, 0},
		{message.Command{Journal: id, To: 5}, message.RefusedNotFound, 0},
		{message.Command{Journal: id, From: 2, To: 4}, message.RefusedNotFound, 0},
		{message.Command{Journal: id, To: 2}, "", 2},
		{message.Command{Journal: id, To: 1}, "", 2},
		{message.Command{Journal: id, From: 3, To: 3, Chain: must(s.Crossing("c")).Summary.Chain}, "", 3},
	} {
		step.ID, step.Type = "k", message.Confirm
		s.command(step.Command, step.refusal)
		if status := s.Status(); status.Confirmed != step.confirmed || status.Journal != id || status.Seq != 4 {
			t.Fatalf("after %+v: %+v", step, status)
		}
	}
}

func TestPruningPastTheConfirmedIsDeclared(t *testing.T) {
	s := newSite(t)
	for range 5 {
		s.cross("a")
		s.board.Pass(25 * time.Hour)
	}
	s.flush()
	s.command(message.Command{ID: "k", Type: message.Confirm, Journal: s.Status().Journal, To: 2}, "")
	for _, step := range []struct {
		days        time.Duration
		first, last uint64
	}{{186, 3, 5}, {2, 5, 6}, {0, 5, 6}} {
		s.board.Pass(step.days * 24 * time.Hour)
		check(s.journal.Prune())
		if e := s.journal.Extent(); e.First != step.first || e.Last != step.last {
			t.Fatalf("%+v, want %+v", e, step)
		}
	}
	s.central.Await("/alert", `"code":"records_pruned"`, `"gap":{"from":3,"to":4}`)
}

func TestAWatcherFromNowSaysWhatItSkips(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central, o := testenv.Subscribe(t, broker.URL(), "checkpoint/#"), options(t, broker.URL())
	b := start(t, o)
	b.crossAll("a b")
	central.Await("/status", `"delivered":2`)
	wait := watch(t, &uplink.Watcher{Broker: o.Broker}, 3)
	b.cross("c")
	if got := strings.Join(wait(), " "); got != "1-2:skipped 3" {
		t.Fatal(got)
	}
}
