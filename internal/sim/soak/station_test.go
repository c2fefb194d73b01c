package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/internal/sim"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// journalMiB is small enough for a full soak to prune the journal many times over.
const journalMiB = 64

// station is a lane and all that it depends on: a disk, a clock, a wire to
// Mosquitto, and a central system behind that.
type station struct {
	t      *testing.T
	lane   *sim.Lane
	disk   disk
	clock  boardClock
	broker *testenv.Mosquitto
	wire   *testenv.Proxy

	address     message.Address
	stateDir    string
	stopServing func()
	manualSince time.Time
	lastSummary message.Summary

	key     signing.PrivateKey
	model   *judge.Model // the latest that central has signed
	version uint64
}

func newStation(t *testing.T, options sim.Options, accounts *ledger) *station {
	s := &station{t: t, broker: testenv.StartMosquitto(t), key: signing.Generate()}
	s.wire = testenv.NewProxy(t, s.broker)
	s.clock.started = time.Now()
	s.signModel()
	trusted := filepath.Join(t.TempDir(), "trusted.pem")
	s.check(os.WriteFile(trusted, s.key.Public().PEM(), 0o600))

	options.State, options.Volatile, options.Watchlist = t.TempDir(), true, people.WatchlistSize
	options.Broker = uplink.Broker{URL: s.wire.URL(), Timeout: time.Second, ReconnectSpread: 20 * time.Millisecond}
	options.OnSummary = func(_ message.Header, summary *message.Summary) { s.lastSummary = *summary }
	options.Adjust = func(cfg *config.Config, o *agent.Options) {
		cfg.Journal.MaxMiB, cfg.TrustedKeysFile = journalMiB, trusted
		o.Clock, o.WrapFile = &s.clock, s.disk.wrap
		s.address, s.stateDir = message.Address{Site: cfg.Site, Booth: cfg.Booth}, cfg.StateDir
	}
	var err error
	s.lane, err = sim.NewLane(options, 1)
	s.check(err)
	s.serve()
	t.Cleanup(func() { s.stopServing() })

	subscribed := make(chan struct{})
	watcher := uplink.Watcher{
		Broker: s.direct(), FromStart: true, Record: accounts.hear, Gap: accounts.miss,
		Subscribed: sync.OnceFunc(func() { close(subscribed) }),
	}
	t.Cleanup(inBackground(t, watcher.Run))
	select {
	case <-subscribed:
	case <-time.After(testenv.Patience):
		t.Fatal("the subscriber did not connect")
	}
	return s
}

// inBackground runs a service, and returns what stops it.
func inBackground(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := run(ctx); err != nil {
			t.Error(err)
		}
	})
	return func() { cancel(); running.Wait() }
}

func (s *station) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// direct is the broker as central reaches it.
func (s *station) direct() uplink.Broker {
	return uplink.Broker{URL: s.broker.URL(), ReconnectSpread: 20 * time.Millisecond}
}

func (s *station) journal() *journal.Log {
	log, err := journal.Inspect(journal.DirIn(s.stateDir))
	s.check(err)
	return log
}

func (s *station) serve() { s.stopServing = inBackground(s.t, s.lane.Agent.Run) }

// stop ends the agent as a signal or a reload does.
func (s *station) stop() {
	s.lane.Agent.Lane.Stop()
	s.stopServing()
	if err := s.lane.Agent.Close(); s.disk.sound() {
		s.check(err)
	}
}

// kill ends the agent without another byte reaching the journal or the broker.
func (s *station) kill() {
	s.disk.detached.Store(true)
	defer s.disk.detached.Store(false)
	s.wire.Cut()
	s.stopServing()
	_ = s.lane.Agent.Close() // It cannot write.
}

func (s *station) boot() {
	s.check(s.lane.Boot())
	s.serve()
}

// signModel makes the next version of the model, which differs only in its name.
func (s *station) signModel() {
	s.version++
	var err error
	s.model, err = judge.ParseModel(bytes.Replace(configs.BoothModel, []byte("\nname: "), fmt.Appendf(nil, "\nname: v%d-", s.version), 1))
	s.check(err)
}

func (s *station) publishModel() error {
	update := message.Desired{Site: s.address.Site, Booth: s.address.Booth, Name: message.DesiredModel, Version: s.version, Content: s.model.Text}
	update.Signature = s.key.Sign(update.Signed())
	payload, err := json.Marshal(update)
	s.check(err)
	topic := s.address.NamedTopic(message.KindDesired, update.Name)
	return uplink.PublishConfirmed(s.t.Context(), s.direct(), uplink.Outbound{Topic: topic, Payload: payload, Retained: true})
}
