package remote

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"

	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// Delivery is what [Deliver] did.
type Delivery struct {
	Site      string `json:"site"`
	Booth     string `json:"booth"`
	Journal   string `json:"journal"`
	Sent      uint64 `json:"sent"`
	Delivered uint64 `json:"delivered"` // the last record that the broker now has
	// ReadOnly means that the folder could not be written: it does not know of
	// this delivery, and no alert declares what is Missing or TooLarge.
	ReadOnly bool            `json:"read_only"`
	Missing  []message.Range `json:"missing,omitempty"`
	TooLarge []uint64        `json:"too_large,omitempty"` // for the broker
}

// Deliver sends the undelivered records of a state folder that no agent is
// using, under the name of the booth that wrote them. It leaves that booth's
// status and client id alone, since a replacement may be running.
func Deliver(ctx context.Context, stateDir string, broker uplink.Broker) (d Delivery, err error) {
	log, err := journal.Inspect(journal.DirIn(stateDir))
	if err != nil {
		return d, err
	}
	d = Delivery{Site: log.Address().Site, Booth: log.Address().Booth, Journal: log.ID()}
	source := outbox{log, func(gap message.Range) { d.Missing = append(d.Missing, gap) }, broker.SendEvidence}

	var writable *journal.Journal
	held, err := journal.Lock(stateDir)
	if d.ReadOnly = errors.Is(err, syscall.EROFS) || errors.Is(err, os.ErrPermission); !d.ReadOnly {
		if err != nil {
			return d, err
		}
		defer func() { _ = journal.Unlock(held) }()
		j, err := journal.Open(journal.DirIn(stateDir), journal.Options{Address: log.Address(), MaxBytes: math.MaxInt64 / 2})
		if d.ReadOnly = err != nil || j.Ready() != nil; !d.ReadOnly {
			source.Log, source.missing, writable = j.Log, j.DeclareLost, j
		}
		if err == nil {
			defer j.Close() // At worst the records are sent again.
		}
	}
	err = deliver(ctx, source, writable, broker, &d)
	return d, err
}

// deliver takes a nil journal for a folder that cannot be written.
func deliver(ctx context.Context, source outbox, j *journal.Journal, broker uplink.Broker, d *Delivery) error {
	// Reading ahead declares any damage, or finds the last record that can be sent.
	first, _ := source.Progress()
	last := first
	for record, err := range source.Records(first+1, source.missing) {
		if err != nil {
			return err
		}
		last = record.Seq
	}
	source.missing = nil
	link := uplink.NewLink(uplink.Options{Broker: broker, Address: source.Address(), Outbox: source})
	if link.Prepare = checkReplacement(source.Log, j); j != nil {
		link.TooLarge = declareTooLarge(j)
	} else {
		link.Outbox = outboxUpTo{source, last}
		link.TooLarge = func(r uplink.Record, _ int) error {
			d.TooLarge = append(d.TooLarge, r.Seq)
			return nil
		}
	}
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { link.Run(ctx) })
	err := link.Flush(ctx)
	stop()
	running.Wait()
	d.Journal, d.Sent = source.ID(), link.Condition().Sent
	d.Delivered, _ = source.Progress()
	return err
}

// checkReplacement moves a card's undelivered records to a new id, if the board
// that replaced it runs on a backup of the same journal.
func checkReplacement(log *journal.Log, j *journal.Journal) func(*uplink.Retained) error {
	checked := false
	return func(retained *uplink.Retained) (err error) {
		if checked {
			return nil
		} else if retained == nil {
			return uplink.ErrNeedsRetained
		}
		switch reached, forked := overtaken(log, *retained); {
		case forked && j == nil:
			err = fmt.Errorf("another copy of the journal %s is in use, so these records need a new id; deliver from a copy of the folder that can be written", log.ID())
		case forked:
			err = j.Move(log.Extent().Delivered, reached)
		case j != nil:
			err = j.FinishMove()
		}
		checked = err == nil
		return err
	}
}

type outboxUpTo struct {
	outbox
	last uint64
}

func (o outboxUpTo) Progress() (delivered, last uint64) { return o.Extent().Delivered, o.last }
