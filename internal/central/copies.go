package central

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// A journal that was restored from a backup uses numbers that its original has
// used too. A booth learns of the other copy from what the broker retains, from
// that copy's status, or from a consumer. It then moves to a new journal id.

// fork is where this journal and another copy part, and how far that has come.
type fork struct{ shared, reached uint64 }

// forkWatch holds a fork until the link is between connections.
type forkWatch struct {
	announced bool // the link's alone

	mu      sync.Mutex
	journal string // that has forked
	fork
}

func (w *forkWatch) found(id string) (fork, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fork, w.journal == id
}

func (c *Central) noteFork(id string, f fork) {
	w := &c.forks
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.journal == id {
		f = fork{min(f.shared, w.shared), max(f.reached, w.reached)}
	}
	w.journal, w.fork = id, f
	c.link.Reconnect()
}

// prepare sees to it that the link sends nothing under an id that another copy
// is known to use.
func (c *Central) prepare(ctx context.Context) error {
	if err := c.move(); err != nil || c.forks.announced {
		return err
	}
	var run uint64
	if !c.journal.IsNew() {
		retained, err := c.link.Retained(ctx)
		if err != nil {
			return err
		}
		id, status := c.journal.ID(), retained.Status
		reached, forked := overtaken(c.journal.Log, retained)
		// A status of another journal has replaced any that would tell.
		moved := slices.IndexFunc(status.Earlier, func(e message.EarlierJournal) bool { return e.Journal == id })
		if moved >= 0 {
			reached, forked = max(reached, status.Earlier[moved].Reached), true
		}
		if forked || c.journal.IsCopy() && status.Journal != "" && status.Journal != id {
			c.noteFork(id, fork{c.journal.Shared(), reached})
		}
		run = status.Run
	}
	if err := c.move(); err != nil {
		return err
	}
	c.journal.Announce(run)
	c.forks.announced = true
	return nil
}

func (c *Central) move() (err error) {
	id := c.journal.ID()
	if f, found := c.forks.found(id); found {
		c.log.Warn("another copy of the journal has been in use; moving to a new id", "journal", id)
		err = c.journal.Move(f.shared, f.reached)
	} else {
		err = c.journal.FinishMove()
	}
	if err != nil {
		return fmt.Errorf("cannot move to a new journal, which a restored copy must: %w", err)
	}
	c.publishState()
	return nil
}

// overtaken reports whether the broker has heard from another copy of a journal,
// and the highest number that it has heard of.
func overtaken(log *journal.Log, retained uplink.Retained) (reached uint64, forked bool) {
	var run uint64
	if retained.Status.Journal == log.ID() {
		run, reached = retained.Status.Run, retained.Status.Seq
	}
	if retained.State.Journal == log.ID() {
		reached = max(reached, retained.State.Seq)
	}
	return reached, log.Overtaken(run, reached)
}

// noticeCopy reads another agent's status, for a copy that has started since this one.
func (c *Central) noticeCopy(payload []byte) {
	var other message.Status
	if own := c.journal.Extent(); json.Unmarshal(payload, &other) == nil && other.Journal == own.ID && other.Run >= own.Run {
		c.noteFork(own.ID, fork{min(own.Delivered, other.Delivered), other.Seq})
	}
}

var (
	errNoRecords = errors.New("these numbers do not fit the booth's journal")
	errMoving    = errors.New("another copy of this journal has been in use, and the booth is moving to a new id")
)

// numbers returns those that go under a command's journal.
func (c *Central) numbers(command message.Command) (message.Range, error) {
	extent := c.journal.Extent()
	if _, found := c.forks.found(extent.ID); found {
		return message.Range{}, errMoving
	}
	if command.Journal == "" {
		return message.Range{From: 1, To: extent.Last}, nil
	}
	numbers, ok := extent.Numbers(command.Journal)
	if !ok || command.From > numbers.To {
		return numbers, fmt.Errorf("%w, which is %s", errNoRecords, extent.ID)
	}
	return numbers, nil
}

// compare looks for a fork in what a consumer has seen.
func (c *Central) compare(command message.Command) error {
	if command.Journal != c.journal.ID() {
		_, err := c.numbers(command)
		return err
	}
	forked, shared, err := c.journal.Compare(command.To, command.Chain)
	// Without a chain, a confirmation past the end is more likely a slip.
	if !forked || command.Type == message.Confirm && command.Chain == (message.Hash{}) {
		return err
	}
	c.noteFork(command.Journal, fork{shared, command.To})
	return errMoving
}
