package uplink

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"example.org/edge-agent/uplink/message"
)

// Retained is what a broker remembers of a booth. What it lacks, or does not let
// the booth read, is zero.
type Retained struct {
	Status message.Status
	State  message.StateMessage
}

// ErrNeedsRetained is how Options.Prepare asks for what the broker retains.
var ErrNeedsRetained = errors.New("what the broker retains is needed")

func (l *Link) prepare(ctx context.Context) error {
	if err := l.Prepare(nil); !errors.Is(err, ErrNeedsRetained) {
		return err
	}
	retained, err := l.readRetained(ctx)
	if err != nil {
		return err
	}
	return l.Prepare(&retained)
}

// readRetained uses a connection that has no will, which would replace the status.
func (l *Link) readRetained(ctx context.Context) (found Retained, err error) {
	inbox := make(chan Inbound, 2)
	conn, err := Dial(ctx, l.Broker, Client{ID: l.clientID(), Clock: l.Clock, Receive: func(in Inbound) {
		if in.Retained {
			select {
			case inbox <- in:
			default:
			}
		}
	}})
	if err != nil {
		return found, err
	}
	defer conn.Close()
	if _, err := conn.Subscribe(ctx, map[string]byte{l.Address.Topic(message.KindStatus): 1}); err != nil {
		return found, err
	}
	// Some brokers hang up on a subscription that they do not allow.
	_, _ = conn.Subscribe(ctx, map[string]byte{l.Address.Topic(message.KindState): 1})
	for awaited, overdue := 2, time.After(retainedWithin); awaited > 0; awaited-- {
		select {
		case in := <-inbox:
			// What cannot be read says nothing.
			if in.Kind == message.KindStatus {
				_ = json.Unmarshal(in.Payload, &found.Status)
			} else {
				_ = json.Unmarshal(in.Payload, &found.State)
			}
		case <-overdue:
			return found, nil
		case <-ctx.Done():
			return found, ctx.Err()
		}
	}
	return found, nil
}
