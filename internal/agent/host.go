package agent

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/uplink/message"
)

var _ console.Booth = (*Agent)(nil)

// Apply takes one of the host's calls.
func (a *Agent) Apply(in booth.Input) (console.State, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.step(a.now, in)
	return a.state(), err
}

// Watch returns the state, and a channel that is closed when it changes.
func (a *Agent) Watch() (console.State, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state(), a.changed
}

func (a *Agent) state() console.State {
	state := console.State{Booth: a.config.Booth, State: a.status.State, Transaction: a.status.Transaction, Result: a.result}
	if a.status.Prompt.Code != "" {
		state.Prompt = new(console.Prompt(a.status.Prompt))
	}
	return state
}

// SetTime takes the time from the host.
func (a *Agent) SetTime(now time.Time) error {
	if err := a.central.SetTime(now); err != nil {
		return fmt.Errorf("%w: %w", console.ErrBadInput, err)
	}
	return nil
}

// Decide records an officer's decision.
func (a *Agent) Decide(outcome message.Outcome) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.decide(outcome)
}

func (a *Agent) decide(outcome message.Outcome) error {
	if err := outcome.Check(); err != nil {
		return fmt.Errorf("%w: %w", console.ErrBadInput, err)
	}
	if a.isOpen(outcome.Crossing) {
		return console.ErrStillOpen
	}
	stored, err := a.stored(outcome.Crossing)
	if errors.Is(err, console.ErrUnknownCrossing) && a.status.Mode == message.Waiting && a.status.Crossing == outcome.Crossing {
		err = nil // Its summary was erased while the traveller waited.
	}
	switch {
	case err != nil:
		return err
	case len(stored.Outcomes) > 0 && !outcome.Correction:
		return console.ErrDecided
	case len(stored.Outcomes) == 0 && outcome.Correction:
		return console.ErrUndecided
	}
	if _, err := a.central.AppendOutcome(outcome, message.Evidence{}); err != nil {
		return err
	}
	a.referrals.Decided(outcome.Crossing)
	a.saveOrHold()
	a.observe(a.now, booth.Attended{Crossing: outcome.Crossing})
	a.announce()
	return nil
}

func (a *Agent) isOpen(id string) bool {
	return a.status.Mode == message.Screening && a.status.Crossing == id
}

func (a *Agent) stored(id string) (central.Crossing, error) {
	stored, err := a.central.Crossing(id)
	if errors.Is(err, central.ErrNoCrossing) {
		err = console.ErrUnknownCrossing
	}
	return stored, err
}

// Crossing returns the present belief in the open crossing, or what the journal
// holds of an earlier one.
func (a *Agent) Crossing(id string) (console.Crossing, error) {
	if open, ok := a.believed(id); ok {
		return open, nil
	}
	stored, err := a.stored(id)
	if err != nil {
		return console.Crossing{}, err
	}
	crossing := ended(stored.Summary)
	for _, r := range stored.Outcomes {
		crossing.Outcomes = append(crossing.Outcomes, *r.Outcome)
	}
	return crossing, nil
}

func (a *Agent) believed(id string) (console.Crossing, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.isOpen(id) {
		return console.Crossing{}, false
	}
	findings := a.booth.Findings()
	return console.Crossing{Crossing: id, Assessment: new(a.booth.Judge().Assess(&findings)), Referral: new(a.booth.Referral())}, true
}

func ended(summary message.Record) console.Crossing {
	return console.Crossing{Crossing: summary.Summary.Crossing, Time: summary.Time, Summary: summary.Summary}
}

const recentCrossings = 20

// Recent returns the latest crossings that have ended, newest first.
func (a *Agent) Recent() ([]console.Crossing, error) {
	records, err := a.central.Latest(3 * recentCrossings)
	crossings := []console.Crossing{}
	for _, r := range records {
		if r.Summary != nil {
			crossings = slices.Insert(crossings, 0, ended(r))
		} else if i := slices.IndexFunc(crossings, func(c console.Crossing) bool { return c.Crossing == r.Outcome.Crossing }); i >= 0 {
			crossings[i].Outcomes = append(crossings[i].Outcomes, *r.Outcome)
		}
	}
	return crossings[:min(len(crossings), recentCrossings)], err
}
