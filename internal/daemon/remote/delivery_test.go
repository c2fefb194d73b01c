package remote

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func TestRecordsArriveInOrderAcrossRestarts(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
	o := options(t, broker.URL())
	b := start(t, o)
	b.SetState(message.State{Mode: message.Idle})
	for i := range 150 {
		b.cross(fmt.Sprint("c", i))
		switch i {
		case 40:
			central.Await("/status", `"online":true`, `"version":"test"`)
			central.Await("/state", `"idle"`)
			broker.Stop()
		case 80:
			b.stop()
			b = start(t, o)
		case 120:
			broker.Start()
		}
	}
	b.awaitAll(central)
	b.stop()
	central.Await("/status", `"online":false`, `"seq":150,"delivered":150`)
	for _, m := range central.Messages("") {
		if bytes.Contains(m.Payload, []byte("private")) {
			t.Fatalf("evidence left the booth: %s", m.Payload)
		}
	}
}

func TestFlushGivesUpAndKeepsTheRecords(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	broker.Stop()
	o := options(t, broker.URL())
	o.Broker.Timeout = 200 * time.Millisecond
	b := start(t, o)
	b.cross("a")
	b.awaitWarning(message.WarnUnreachable.Code, "connection refused")
	if err := b.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "records 1 to 1 are kept but not delivered: cannot connect to the broker at "+broker.Address()) {
		t.Fatal(err)
	}
	if undelivered := b.Health().Journal.Undelivered; undelivered != 1 {
		t.Fatal(undelivered)
	}
}

func TestTwoAgentsCannotShareAStateFolder(t *testing.T) {
	o := options(t, "")
	first := start(t, o)
	if _, err := Open(o); !errors.Is(err, journal.ErrLocked) {
		t.Fatal(err)
	}
	first.stop()
	start(t, o)
}

func TestALinkThatSwallowsOrIsCut(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central, wire := testenv.Subscribe(t, broker.URL(), "checkpoint/#"), testenv.NewProxy(t, broker)
	o := options(t, wire.URL())
	o.Broker.Timeout, o.Volatile = time.Second, true
	b := start(t, o)
	for i := range 600 {
		switch b.cross(fmt.Sprint("c", i)); i {
		case 100, 200:
			b.flush()
			wire.Cut()
		case 300:
			b.flush()
			wire.Blackhole(true)
		}
	}
	b.awaitWarning(message.WarnUnreachable.Code, "")
	central.Await("/status", `"online":false`) // the will
	wire.Blackhole(false)
	b.awaitAll(central)
}

func TestALongDownloadIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central, wire := testenv.Subscribe(t, broker.URL(), lane.Topic(message.KindSummary)), testenv.NewProxy(t, broker)
	central.Publish(lane.NamedTopic(message.KindDesired, message.DesiredModel), true, make([]byte, 750_000))
	wire.Throttle(300_000)
	o := options(t, wire.URL())
	o.Broker.Timeout = time.Second
	start(t, o).cross("a")
	central.Await("/summary")
}

func TestTwinsAreNoticedAndBothDeliver(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
	first := start(t, options(t, broker.URL()))
	first.cross("a")
	first.flush()
	twin := start(t, options(t, broker.URL()))
	for _, b := range []*booth{first, twin} {
		b.cross("b")
		b.awaitWarning(message.WarnTwin.Code, "yyc/lane-1")
		central.Await("/alert", b.Status().Journal, `"code":"twin"`)
	}
	twin.awaitAll(central)
	twin.stop()
	first.cross("c")
	first.awaitAll(central)
}

func TestARestartIsNotTakenForATwin(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	o := options(t, broker.URL())
	for range 3 {
		b := start(t, o)
		for range 2 {
			b.cross("a")
			b.flush()
			broker.Kill() // It comes back with the status that it saved in an earlier run.
			broker.Start()
		}
		b.cross("b")
		if b.flush(); b.warning(message.WarnTwin.Code) != "" {
			t.Fatal(b.warning(message.WarnTwin.Code))
		}
		b.stop()
		broker.Restart()
	}
}

func TestADeadBoardsCardIsDelivered(t *testing.T) {
	t.Parallel()
	broker := testenv.StartMosquitto(t)
	central := testenv.Subscribe(t, broker.URL(), "checkpoint/#")
	o := options(t, "")
	b := start(t, o)
	for _, crossing := range []string{"a", "b", "c"} {
		b.cross(crossing)
	}
	to := uplink.Broker{URL: broker.URL(), SendEvidence: true}
	if _, err := Deliver(t.Context(), o.StateDir, to); !errors.Is(err, journal.ErrLocked) {
		t.Fatal(err)
	}
	b.stop()
	check(os.Truncate(filepath.Join(journal.DirIn(o.StateDir), "0000000000000001.seg"), b.Health().Journal.Bytes-10))
	if d := must(Deliver(t.Context(), o.StateDir, to)); d.Sent != 3 || d.Delivered < 4 {
		t.Fatalf("%+v", d)
	}
	central.Await("/summary", `"crossing":"b"`, `"evidence":{"data":{"private":1}}`)
	central.Await("/alert", `"code":"records_lost"`, `"from":3`)
	if d := must(Deliver(t.Context(), o.StateDir, to)); d.Sent != 0 || len(central.Messages("/status")) > 0 {
		t.Fatalf("%+v", d)
	}
}
