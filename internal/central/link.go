package central

import (
	"bytes"
	"context"
	"time"

	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func (c *Central) newLink() *uplink.Link {
	return uplink.NewLink(uplink.Options{
		Broker: c.options.Broker, Address: c.address, Log: c.log, Booth: remoteEnd{c},
		Outbox: outbox{c.journal.Log, c.journal.DeclareLost, c.options.Broker.SendEvidence},
		Clock: func() (time.Time, bool) {
			now := c.Now()
			return now.Time, now.Believed()
		},
	})
}

func (c *Central) wakeLink() {
	if c.link != nil {
		c.link.Wake()
	}
}

// outbox is the journal as the link reads it.
type outbox struct {
	*journal.Log
	missing      func(message.Range)
	withEvidence bool
}

func (o outbox) Progress() (delivered, last uint64) {
	e := o.Extent()
	return e.Delivered, e.Last
}

func (o outbox) Reader(from uint64) uplink.Reader {
	return outboxReader{o.Log.Reader(from, o.missing), o.withEvidence}
}

type outboxReader struct {
	*journal.Reader
	withEvidence bool
}

func (r outboxReader) Next() (uplink.Record, error) {
	record, err := r.Reader.Next()
	if err == nil && r.withEvidence {
		return uplink.Record{Seq: record.Seq, Kind: record.Kind, Payload: record.WithEvidence()}, nil
	}
	return uplink.Record{Seq: record.Seq, Kind: record.Kind, Payload: bytes.Clone(record.Public)}, err
}

// remoteEnd is the booth as the link sees it.
type remoteEnd struct{ *Central }

func (r remoteEnd) Execute(ctx context.Context, to message.Address, command message.Command) message.Reply {
	return r.execute(ctx, to, command)
}

func (r remoteEnd) Receive(in uplink.Inbound) {
	switch in.Kind {
	case message.KindDesired:
		r.desired.receive(in)
	case message.KindAdvance:
		r.advance().receive(in, r.Now())
	}
}
