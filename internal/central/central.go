// Package central is all that a booth keeps or sends: the journal, the clock,
// the link to the broker, and what central systems hand down through it.
//
// An agent calls [Open], takes over what the last run left
// ([Central.Interrupted], [Central.Restore]), and keeps [Central.Run] going.
// Everything works while the broker is down, and with none configured.
package central

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/internal/signing"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// Options set up a [Central].
type Options struct {
	Config
	StateDir    string
	Site, Booth string
	Version     string
	Log         *slog.Logger // by default, none

	// For simulations: see [journal.Options].
	Volatile bool
	System   clock.System
	WrapFile func(journal.File) journal.File
}

// Handler is the agent, as central systems reach it. Its methods are called on
// other goroutines, and must return when their context ends. An error's text
// goes back to the sender.
type Handler interface {
	// Decide takes an officer's decision, and returns once it has appended the
	// outcome, with its Command field intact.
	Decide(ctx context.Context, outcome message.Outcome) error
	// Explain gives the booth's account of a stored crossing, as JSON.
	Explain(ctx context.Context, crossing Crossing) (json.RawMessage, error)
	// SetManual stops or resumes screening.
	SetManual(ctx context.Context, manual bool, why string) error
	// Forget drops a traveller's reference from all that is not yet in the journal.
	Forget(reference string) error
	// CheckDesired says whether content is valid and within the memory budget.
	CheckDesired(name string, content []byte) error
	// ApplyDesired waits until no crossing is open, and switches. Empty content
	// means the booth's own config again.
	ApplyDesired(ctx context.Context, name string, content []byte) error
}

// Central is safe for concurrent use.
type Central struct {
	options      Options
	address      message.Address
	log          *slog.Logger
	lock         *os.File
	journal      *journal.Journal
	link         *uplink.Link // nil without a broker
	referenceKey []byte
	trusted      signing.Keys
	desired      *desiredState
	advance      func() *advanceStore // read at first use, so as not to delay the start
	handler      Handler              // set before the link runs
	attach       sync.Once
	done         doneCommands
	erasures     erasures
	forks        forkWatch

	mu        sync.Mutex
	model     string
	state     message.State
	published message.StateMessage
	health    message.Health // the agent's share
	slow      []message.Warning
	counters  counters
}

// Open locks the state folder, making it if need be, and opens what is in it.
func Open(options Options) (_ *Central, err error) {
	c := &Central{
		options: options, address: message.Address{Site: options.Site, Booth: options.Booth},
		log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
	}
	var referenceErr, trustedErr error
	c.referenceKey, referenceErr = options.referenceKey()
	c.trusted, trustedErr = options.trustedKeys()
	if err := errors.Join(message.CheckName(options.Site), CheckBooth(options.Booth), referenceErr, trustedErr); err != nil {
		return nil, err
	}
	if c.lock, err = lock(options.StateDir); err != nil {
		return nil, err
	}
	c.journal, err = journal.Open(JournalDir(options.StateDir), journal.Options{
		Address: c.address, MaxBytes: options.Journal.maxBytes(), Keep: options.Journal.keep(),
		Volatile: options.Volatile, System: options.System, WrapFile: options.WrapFile,
	})
	if err != nil {
		return nil, errors.Join(err, unlock(c.lock))
	}
	c.desired = loadDesired(filepath.Join(options.StateDir, "desired"), c.address, c.trusted)
	c.desired.keepFloorsIn(c.journal)
	c.erasures.path = filepath.Join(options.StateDir, "erasures", "done.json")
	c.advance = sync.OnceValue(func() *advanceStore { return loadAdvance(filepath.Join(options.StateDir, "advance")) })
	if options.HasBroker() {
		c.link = c.newLink()
	}
	return c, nil
}

// Run delivers records, serves central systems and keeps the journal tidy,
// until ctx ends. It then takes leave of the broker. Call it once.
func (c *Central) Run(ctx context.Context, handler Handler) {
	c.attach.Do(func() { c.handler = handler })
	var workers sync.WaitGroup
	defer workers.Wait()
	linked, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	if c.link != nil {
		workers.Go(func() { c.link.Run(linked) })
		workers.Go(func() { c.desired.serve(ctx, handler, c.alert) })
	}
	workers.Go(func() { c.tidy(ctx) })
	var published reporter
	for ticks := time.Tick(time.Second); ; {
		c.journal.Maintain()
		c.advance().noticeTime(c.Now())
		published.refresh(c)
		select {
		case <-ticks:
		case <-ctx.Done():
			published.refresh(c) // The broker retains the last health.
			return
		}
	}
}

// tidy does the chores that read the disk.
func (c *Central) tidy(ctx context.Context) {
	const interval, firstScrub = 10 * time.Second, time.Second
	for pause := firstScrub; ; pause = interval {
		c.checkSlowly()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		_, err := c.journal.Scrub()
		if err := errors.Join(err, c.journal.Prune(), c.advance().expire(c.Now())); err != nil {
			c.log.Warn("cannot tidy the state folder", "cause", err)
		}
	}
}

// Flush returns once every record is delivered, and at once if no broker is
// configured. It needs Run. If the broker takes nothing for a quarter of a
// minute or so it fails, and the records are kept.
func (c *Central) Flush(ctx context.Context) error {
	if c.link == nil {
		return nil
	}
	return c.link.Flush(ctx)
}

// Close releases the state folder. Call it after Run has returned.
func (c *Central) Close() error { return errors.Join(c.journal.Close(), unlock(c.lock)) }

// Now reads the clock, which says how far it can be believed.
func (c *Central) Now() clock.Reading { return c.journal.Clock().Now() }

// SetTime takes the time from the kiosk's host program.
func (c *Central) SetTime(now time.Time) error {
	err := c.journal.Clock().Set(now)
	c.advance().noticeTime(c.Now())
	return err
}

// TrustedKeys returns the keys that may sign what this booth takes in.
func (c *Central) TrustedKeys() signing.Keys { return c.trusted }

// Reference returns a traveller's reference from the fields of the
// machine-readable zone. It is empty if the site has no key: a hash without one
// would give the document's number away.
func (c *Central) Reference(issuer, number, birth string) string {
	if c.referenceKey == nil {
		return ""
	}
	return message.Reference(c.referenceKey, issuer, number, birth).String()
}
