package central

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink/message"
)

// alertCommand records a command that changed the booth and left no outcome.
const alertCommand = "command"

func carriedOut(command message.CommandType) string {
	return fmt.Sprintf("Central's command %q was carried out.", command)
}

func (c *Central) execute(ctx context.Context, to message.Address, command message.Command) message.Reply {
	var memory commandMemory = &c.done
	if command.Type == message.Erase {
		purpose, content := command.Signed(to)
		if err := c.trusted.Verify(purpose, content, command.Signature); err != nil {
			return message.RefusedSignature.Reply(err)
		}
		memory = &c.erasures
	}
	changes := !slices.Contains([]message.CommandType{message.Explain, message.Resend, message.Confirm, message.Compare}, command.Type)
	if changes {
		switch done, err := memory.has(ctx, c.journal.Log, command); {
		case errors.Is(err, errForgotten):
			return message.RefusedExpired.Reply(err)
		case err != nil:
			return message.RefusedFailed.Reply(err)
		case done:
			return message.Reply{OK: true, Duplicate: true}
		}
	}
	switch now := c.Now(); now.Expiry(command.Expires) {
	case clock.Expired:
		return message.RefusedExpired.Reply(fmt.Errorf("it is %s at the booth", now.Time.Format(time.RFC3339)))
	case clock.Unknown:
		// Reading, and stopping, do no harm even when they come late.
		if changes && command.Type != message.GoManual {
			return message.RefusedClock.Reply(errors.New("the booth does not know the time, so it cannot tell whether the command has expired"))
		}
	}
	reply := c.carryOut(ctx, command)
	if changes && reply.OK {
		if command.Type != message.Decide {
			c.alert(message.Alert{Code: alertCommand, Text: carriedOut(command.Type), Command: command.ID})
		}
		if err := memory.add(command); err != nil {
			c.log.Error("cannot save that a command was carried out", "id", command.ID, "cause", err)
		}
	}
	return reply
}

func (c *Central) carryOut(ctx context.Context, command message.Command) message.Reply {
	reply := message.Reply{OK: true}
	var err error
	switch command.Type {
	case message.Decide:
		err = c.handler.Decide(ctx, message.Outcome{
			Crossing: command.Crossing, Officer: command.Officer, Source: message.FromCentral, Decision: command.Decision,
			Findings: command.Findings, Correction: command.Correction, Command: command.ID,
		})
	case message.GoManual, message.Resume:
		err = c.handler.SetManual(ctx, command.Type == message.GoManual, command.Why)
	case message.Explain:
		reply.Records, reply.Explanation, err = c.explain(ctx, command.Crossing)
	case message.Resend:
		reply.First, err = c.resend(command)
	case message.Confirm:
		err = c.confirm(command)
	case message.Compare:
		err = c.compare(command)
	case message.Erase:
		forgotten := c.handler.Forget(command.Reference.String())
		reply.Erased, err = c.journal.Erase(ctx, command.Reference)
		err = errors.Join(err, forgotten, c.advance().erase(command.Reference, command.Expires))
	}
	switch {
	case errors.Is(err, errMoving):
		return message.RefusedBusy.Reply(err)
	case errors.Is(err, ErrNoCrossing), errors.Is(err, errNoRecords):
		return message.RefusedNotFound.Reply(err)
	case err != nil:
		return message.RefusedFailed.Reply(err)
	}
	return reply
}

// resend returns the oldest record that it could send.
func (c *Central) resend(command message.Command) (first uint64, err error) {
	numbers, err := c.numbers(command)
	if err != nil {
		return 0, err
	}
	c.link.Resend(message.Range{From: max(command.From, numbers.From), To: min(cmp.Or(command.To, numbers.To), numbers.To)})
	return max(c.journal.Extent().First, numbers.From), nil
}

func (c *Central) confirm(command message.Command) error {
	if err := c.compare(command); err != nil {
		return err
	}
	numbers, err := c.numbers(command)
	if err != nil {
		return err
	}
	if err := c.journal.Confirm(message.Range{From: max(command.From, numbers.From), To: min(command.To, numbers.To)}); err != nil {
		return fmt.Errorf("%w: %w", errNoRecords, err)
	}
	return nil
}

func (c *Central) explain(ctx context.Context, id string) (records []json.RawMessage, account json.RawMessage, err error) {
	crossing, err := FindCrossing(c.journal.Log, id, journal.Everything)
	if err != nil {
		return nil, nil, err
	}
	records = append(records, crossing.Summary.Payload)
	for _, outcome := range crossing.Outcomes {
		records = append(records, outcome.Payload)
	}
	account, err = c.handler.Explain(ctx, crossing)
	return records, account, err
}
