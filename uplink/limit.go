package uplink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"example.org/edge-agent/uplink/message"
)

// brokerLimit is the largest payload that a broker passes on the status topic.
type brokerLimit struct {
	bytes   int  // 0 while none is known
	packet  bool // the topic counts too
	checked time.Time
}

func (b brokerLimit) admits(kind message.Kind, payload []byte) bool {
	if b.packet {
		return asStatus(kind, payload) <= b.bytes
	}
	return b.bytes == 0 || len(payload) <= b.bytes
}

// asStatus returns the size of a status whose payload and packet are both at
// least as large as a message's.
func asStatus(kind message.Kind, payload []byte) int {
	return len(payload) + max(0, len(kind)-len(message.KindStatus))
}

// suspect returns the size of the largest message that a session left
// unconfirmed, unless one as large had come back.
func (s *session) suspect() (size int) {
	for _, f := range s.flights {
		if len(f.payload) >= s.largest {
			size = max(size, asStatus(f.kind, f.payload))
		}
	}
	return size
}

// findLimit reports whether it has found a limit below a size. Any doubt counts
// as no: the message is then simply sent again.
func (l *Link) findLimit(ctx context.Context, size int) bool {
	g, err := l.newSizeProbe(ctx)
	if err != nil {
		return false
	}
	defer g.close()
	limit, err := g.measure(ctx, size)
	if err != nil || limit.bytes == 0 {
		return false
	}
	l.Log.Warn("the broker limits the size of messages", "bytes", limit.bytes)
	l.limit = limit
	return true
}

// recheckLimit forgets a limit that the broker no longer enforces.
func (l *Link) recheckLimit(ctx context.Context) error {
	if l.limit.bytes == 0 {
		return nil
	}
	g, err := l.newSizeProbe(ctx)
	if err != nil {
		return err
	}
	defer g.close()
	if err := g.dial(ctx); g.conn == nil {
		return err // An outage says nothing of the limit.
	}
	if fate, err := g.try(ctx, l.limit.bytes+1); err == nil && fate != passed {
		l.limit.checked = time.Now()
		return nil
	}
	l.limit = brokerLimit{}
	l.update(func(c *Condition) { c.Limit = 0 })
	return nil
}

// fate is what a broker does with a message.
type fate int

const (
	passed    fate = iota
	discarded      // though it was acknowledged, and the next one passed
	hungUp
)

// sizeProbe tries sizes on a broker, while the link has no other connection. It
// sends the booth's status, padded and not retained, since that tells nobody
// anything false, comes back, and is not subject to the records' ACL.
type sizeProbe struct {
	link   *Link
	conn   *Conn
	status []byte
	echoes chan []byte
}

// newSizeProbe, for a link that only delivers, repeats the retained status.
func (l *Link) newSizeProbe(ctx context.Context) (*sizeProbe, error) {
	if l.Booth != nil {
		return &sizeProbe{link: l, status: l.smallStatus(true)}, nil
	}
	retained, err := l.readRetained(ctx)
	retained.Status.Desired = nil
	status, _ := json.Marshal(retained.Status) // It holds nothing that can fail.
	return &sizeProbe{link: l, status: status}, err
}

// pad lengthens JSON without changing its meaning.
func pad(text []byte, size int) []byte {
	return slices.Concat(text, bytes.Repeat([]byte(" "), max(0, size-len(text))))
}

var errErratic = errors.New("the link fails regardless of size")

// measure returns no limit if a size passes. Otherwise it finds the largest that
// does, and proves it. A bad link does not again and again carry several messages
// of one size, and then fail on one that is a byte longer.
func (g *sizeProbe) measure(ctx context.Context, size int) (limit brokerLimit, err error) {
	if size <= len(g.status)+1 {
		return limit, nil
	}
	refusal, err := g.try(ctx, size)
	if err != nil || refusal == passed {
		return limit, err
	}
	fits := len(g.status) + 1
	for fits+1 < size {
		middle := (fits + size) / 2
		if fate, err := g.try(ctx, middle); err != nil {
			return limit, err
		} else if fate == passed {
			fits = middle
		} else {
			size = middle
		}
	}
	const rounds, passes = 3, 3
	for i := range rounds * (passes + 1) {
		next, want := fits, passed
		if i%(passes+1) == passes {
			next, want = fits+1, refusal
		}
		if fate, err := g.try(ctx, next); err != nil || fate != want {
			return limit, errors.Join(err, errErratic)
		}
	}
	return brokerLimit{fits, refusal == hungUp, time.Now()}, nil
}

// dial makes a connection, and shows that it works.
func (g *sizeProbe) dial(ctx context.Context) (err error) {
	l, echoes := g.link, make(chan []byte, 16)
	g.echoes = echoes
	g.conn, err = Dial(ctx, l.Broker, Client{ID: l.clientID(), Clock: l.Clock, Receive: func(in Inbound) {
		if !in.Retained && bytes.HasPrefix(in.Payload, g.status) {
			select {
			case echoes <- in.Payload:
			default:
			}
		}
	}})
	if err == nil && !l.Broker.TrustAcks {
		_, err = g.conn.Subscribe(ctx, map[string]byte{l.Address.Topic(message.KindStatus): 1})
	}
	if err == nil {
		_, err = g.exchange(ctx, pad(g.status, len(g.status)+1))
	}
	return err
}

// try fails unless it can tell what the broker did.
func (g *sizeProbe) try(ctx context.Context, size int) (fate, error) {
	if g.conn == nil {
		if err := g.dial(ctx); err != nil {
			return passed, err
		}
	}
	began := time.Now()
	echoed, err := g.exchange(ctx, pad(g.status, size))
	switch {
	case err == nil && echoed:
		return passed, nil
	case err == nil:
		return discarded, nil
	case ctx.Err() != nil || time.Since(began) >= g.conn.timeout:
		return passed, err
	}
	g.conn.drop()
	g.conn = nil
	return hungUp, nil
}

// exchange publishes a padded status and then a plain one, and reports whether
// the first came back before the second.
func (g *sizeProbe) exchange(ctx context.Context, padded []byte) (echoed bool, err error) {
	for _, payload := range [][]byte{padded, g.status} {
		if err := g.conn.Publish(ctx, Outbound{Topic: g.link.Address.Topic(message.KindStatus), Payload: payload}); err != nil {
			return false, err
		}
	}
	if g.link.Broker.TrustAcks {
		return true, nil
	}
	for overdue := time.After(g.conn.timeout); ; {
		select {
		case echo := <-g.echoes:
			if bytes.Equal(echo, g.status) {
				return echoed, nil
			}
			echoed = echoed || bytes.Equal(echo, padded)
		case <-g.conn.Lost():
			return false, g.conn.Err()
		case <-overdue:
			return false, errSilent
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (g *sizeProbe) close() {
	if g.conn != nil {
		g.conn.Close()
	}
}
