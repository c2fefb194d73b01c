// Package agent assembles a booth: perception, the screening cycle, the journal
// with its uplink, and the console.
//
// An [Agent] is passive. It runs on the stream time of the frames and ticks that
// it is given, under one lock, so a replay or a simulation gives the same result
// at any speed. [Screen] feeds it from the sensors of its config.
package agent

import (
	"cmp"
	"context"
	crand "crypto/rand"
	"errors"
	"hash/maphash"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/booth/estimator"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/internal/referral"
	"example.org/edge-agent/internal/sensors"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// Options are what an agent takes besides its config. All may be left out.
type Options struct {
	Version string
	Log     *slog.Logger
	// OnSummary is called with each summary once it is durable. It must not
	// call the agent.
	OnSummary func(message.Header, *message.Summary)

	// Fresh leaves nobody waiting from the last run, whose recordings have ended.
	Fresh bool

	// The rest is for simulations.
	Random   rand.Source  // of crossing ids and random referrals
	Faces    Faces        // stands in for the face analyser
	Controls Controls     // stands in for the sensors' rig
	Clock    clock.System // stands in for the machine's
	Volatile bool         // the journal is never synced
	// WrapFile can make the journal's disk fail.
	WrapFile func(journal.File) journal.File
	// Advance stands in for central's advance information.
	Advance func(zone frame.Document) (message.AdvanceEntry, central.AdvanceStatus)
}

// Controls is the way back from the booth to its devices.
type Controls interface {
	LookCloser(bool)
	SetCrossing(open bool)
	SetLamp(sensors.Lamp)
	Health() [frame.NumSensors]sensors.Health
	PanelFault() sensors.Fault
}

// Agent is one booth. It is safe for concurrent use.
type Agent struct {
	config       *config.Config
	options      Options
	log          *slog.Logger
	central      *central.Central
	server       *console.Server        // nil without a console
	own          *judge.Model           // the config's, which central may override
	ownEstimator *estimator.Estimator   // likewise; nil without one
	salt         maphash.Seed           // for telling portraits apart
	layout       atomic.Pointer[layout] // of the network last drawn

	mu          sync.Mutex
	now         frame.Time
	booth       *booth.Booth
	model       *judge.Model
	settings    booth.Settings
	senses      senses
	controls    Controls // nil without any
	manual      manual
	maintenance *maintenance    // nil outside it
	unsaved     []*booth.Record // waiting for the journal to recover
	alerts      []message.Alert // likewise
	referrals   *referral.Store
	noted       booth.NoteVersion // of the open crossing
	open        openZones
	ended       []*endedCrossing // the latest
	result      *console.Result
	status      booth.Status  // as last acted on
	changed     chan struct{} // closed and replaced when the state changes
	health      healthState
	waiting     []func() // for the open crossing to end

	credentials *judge.Credentials
}

// New opens a booth's files and state folder, and binds its console.
func New(cfg *config.Config, options Options) (_ *Agent, err error) {
	a := &Agent{
		config: cfg, options: options, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		salt: maphash.MakeSeed(), settings: cfg.Screening, controls: options.Controls, changed: make(chan struct{}),
	}
	if a.own, err = LoadModel(cfg.Model); err != nil {
		return nil, err
	}
	if a.credentials, err = loadCredentials(cfg.Credentials); err != nil {
		return nil, err
	}
	if a.ownEstimator, err = LoadEstimator(cfg.Estimator); err != nil {
		return nil, err
	}
	if a.senses, err = newSenses(cfg, options.Faces); err != nil {
		return nil, err
	}
	if a.senses.equipment.Basis, err = cite(cfg, options.Version); err != nil {
		return nil, err
	}
	if a.booth, err = booth.New(a.own, a.settings, a.senses.equipment, rand.New(randomSource(options.Random))); err != nil {
		return nil, err
	}
	a.central, err = central.Open(central.Options{
		Config: cfg.Config, StateDir: cfg.StateDir, Site: cfg.Site, Booth: cfg.Booth,
		Version: options.Version, Log: a.log, Volatile: options.Volatile, System: options.Clock, WrapFile: options.WrapFile,
	})
	if err != nil {
		return nil, err
	}
	if err := a.resume(); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func randomSource(given rand.Source) rand.Source {
	if given != nil {
		return given
	}
	var seed [32]byte
	_, _ = crand.Read(seed[:]) // It never fails.
	return rand.NewChaCha8(seed)
}

// resume takes over what the last run left.
func (a *Agent) resume() (err error) {
	if a.config.Console.Listen != console.Off {
		if a.server, err = console.Listen(a.config.Console, a, a.log); err != nil {
			return err
		}
	}
	if err := cmp.Or(a.loadManual(), a.loadReferrals()); err != nil {
		return err
	}
	if err := cmp.Or(a.use(a.own, a.settings), a.applyEstimator(nil)); err != nil {
		return err
	}
	a.central.Restore(a.applyDesired)
	a.resumeCrossing()
	return nil
}

// Run serves the uplink and the console until ctx ends.
func (a *Agent) Run(ctx context.Context) error {
	var uplink sync.WaitGroup
	defer uplink.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	uplink.Go(func() { a.central.Run(ctx, remote{a}) })
	if a.server == nil {
		<-ctx.Done()
		return nil
	}
	return a.server.Serve(ctx)
}

// Flush returns once the broker has every record. It needs Run.
func (a *Agent) Flush(ctx context.Context) error {
	a.mu.Lock()
	err := a.save()
	a.mu.Unlock()
	return errors.Join(err, a.central.Flush(ctx))
}

// Close releases the state folder and the console's address. Call it after Run
// has returned.
func (a *Agent) Close() error {
	if a.server != nil {
		a.server.Close()
	}
	return a.central.Close()
}

// ConsoleURL returns where a browser finds the console, or "" if it is off.
func (a *Agent) ConsoleURL() string {
	if a.server == nil {
		return ""
	}
	return a.server.URL
}

// Handler returns the local API for a host in the same process.
func (a *Agent) Handler() http.Handler { return console.Handler(a, "") }

// Direct is Handler for a central system: it takes commands and advance information
// without a broker.
func (a *Agent) Direct() uplink.Booth { return a.central.Direct(remote{a}) }
