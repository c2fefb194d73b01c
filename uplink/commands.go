package uplink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.org/edge-agent/uplink/message"
)

const (
	commandsPerSecond = 20
	commandBurst      = 32
)

type addressedCommand struct {
	to message.Address
	message.Command
}

// commandDesk stands between the broker and the booth. It never makes the
// connection wait, and holds a bounded number of commands and replies: central
// repeats what goes unanswered.
type commandDesk struct {
	limit       *rate.Limiter
	quick, slow chan *addressedCommand
	replies     chan []byte

	mu                sync.Mutex
	received, dropped uint64
	lastDrop          time.Time
}

func newCommandDesk() *commandDesk {
	return &commandDesk{
		limit: rate.NewLimiter(commandsPerSecond, commandBurst),
		quick: make(chan *addressedCommand, commandBurst), slow: make(chan *addressedCommand, commandBurst),
		replies: make(chan []byte, commandBurst),
	}
}

func (d *commandDesk) counts() (received, dropped uint64, flooded bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.received, d.dropped, d.dropped > 0 && time.Since(d.lastDrop) < time.Minute
}

func (d *commandDesk) admit() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.received++
	allowed := d.limit.Allow()
	if !allowed {
		d.dropped, d.lastDrop = d.dropped+1, time.Now()
	}
	return allowed
}

func (d *commandDesk) receive(in Inbound) {
	cleared := len(in.Payload) == 0 && !in.TooLarge
	if cleared || !d.admit() {
		return
	}
	command, err := parseCommand(in.Payload)
	queue := d.quick
	if command.Type == message.Explain || command.Type == message.Erase {
		queue = d.slow
	}
	switch {
	case in.TooLarge:
		d.answer("", message.RefusedTooLarge.Reply(fmt.Errorf("a command may have %d bytes", message.MaxCommand)))
	case err != nil:
		d.answer(command.ID, message.RefusedMalformed.Reply(err))
	case in.Retained:
		d.answer(command.ID, message.RefusedRetained.Reply(errors.New("a command must not be retained; clear it from the broker")))
	default:
		select {
		case queue <- &addressedCommand{in.Address, command}:
		default:
			d.answer(command.ID, message.RefusedBusy.Reply(errors.New("too many commands are waiting")))
		}
	}
}

// parseCommand refuses unknown members, since a misspelt one would change what
// the command means. Even then it returns the id, if that is sound.
func parseCommand(payload []byte) (c message.Command, err error) {
	var lone struct{ ID string }
	if err := json.Unmarshal(payload, &lone); err != nil {
		return c, err
	}
	if err := message.CheckName(lone.ID); err != nil {
		return c, fmt.Errorf("the id %w", err)
	}
	strict := json.NewDecoder(bytes.NewReader(payload))
	strict.DisallowUnknownFields()
	err = strict.Decode(&c)
	if c.ID = lone.ID; err != nil {
		return c, err
	}
	return c, c.Check()
}

func (d *commandDesk) answer(id string, reply message.Reply) {
	reply.ID = id
	payload, err := json.Marshal(reply)
	if err != nil {
		d.answer(id, message.RefusedFailed.Reply(err))
		return
	}
	d.queue(payload)
}

func (d *commandDesk) queue(reply []byte) {
	select {
	case d.replies <- reply:
	default:
	}
}

func (d *commandDesk) serve(ctx context.Context, queue <-chan *addressedCommand, execute func(context.Context, message.Address, message.Command) message.Reply) {
	for {
		select {
		case c := <-queue:
			d.answer(c.ID, execute(ctx, c.to, c.Command))
		case <-ctx.Done():
			return
		}
	}
}
