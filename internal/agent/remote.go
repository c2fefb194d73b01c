package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/booth/estimator"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/reasoner/netfile"
	"example.org/edge-agent/uplink/message"
)

// remote is the agent as central systems reach it.
type remote struct{ *Agent }

func (r remote) Decide(_ context.Context, outcome message.Outcome) error {
	err := r.Agent.Decide(outcome)
	if errors.Is(err, console.ErrUnknownCrossing) {
		return central.ErrNoCrossing
	}
	return err
}

// Explain answers with the evidence behind a summary.
func (r remote) Explain(_ context.Context, stored central.Crossing) (json.RawMessage, error) {
	return stored.Evidence.Data, nil
}

func (r remote) SetManual(_ context.Context, manual bool, why string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !manual {
		return r.switchManual("")
	}
	return r.switchManual(cmp.Or(strings.TrimSpace(why), "Central switched the booth to manual."))
}

// Forget drops a traveller's reference from all that is not yet in the journal.
func (r remote) Forget(reference string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range r.unsaved {
		if record.Summary.Reference == reference {
			record.Summary.Reference = ""
		}
	}
	for _, ended := range r.ended {
		if ended.reference == reference {
			ended.reference = ""
		}
	}
	return r.step(r.now, booth.Erase{Reference: reference})
}

func (r remote) CheckDesired(name string, content []byte) error {
	if name == message.DesiredEstimator {
		_, err := estimator.Parse(content)
		return err
	}
	model, settings, err := parseDesired(name, content, r.own, r.config.Screening)
	if err == nil {
		_, err = judge.New(model, settings.Policy)
	}
	return err
}

func (r remote) ApplyDesired(ctx context.Context, name string, content []byte) error {
	return r.betweenCrossings(ctx, func() error { return r.applyDesired(name, content) })
}

// betweenCrossings waits until no crossing is open, and calls do with the lock.
// In a queue the next crossing can follow at once, so do is also tried by the
// step that ends one.
func (a *Agent) betweenCrossings(ctx context.Context, do func() error) error {
	done := make(chan error, 1)
	a.mu.Lock()
	a.waiting = append(a.waiting, func() {
		if ctx.Err() == nil {
			done <- do()
		}
	})
	a.runWaiting()
	a.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *Agent) runWaiting() {
	if a.booth.Status().Mode == message.Screening {
		return
	}
	waiting := a.waiting
	a.waiting = nil
	for _, do := range waiting {
		do()
	}
}

// applyDesired switches to an update or, without content, back to the config's own.
func (a *Agent) applyDesired(name string, content []byte) error {
	switch {
	case name == message.DesiredEstimator:
		return a.applyEstimator(content)
	case name == message.DesiredModel && len(content) == 0:
		return a.use(a.own, a.settings)
	case name == message.DesiredSettings && len(content) == 0:
		return a.use(a.model, a.config.Screening)
	}
	model, settings, err := parseDesired(name, content, a.model, a.settings)
	if err != nil {
		return err
	}
	return a.use(model, settings)
}

// parseDesired returns the given model and settings with one of them replaced.
func parseDesired(name string, content []byte, model *judge.Model, settings booth.Settings) (_ *judge.Model, _ booth.Settings, err error) {
	switch name {
	case message.DesiredModel:
		model, err = judge.ParseModel(content)
	case message.DesiredSettings:
		settings, err = config.ParseSettings(name, content)
	default:
		err = fmt.Errorf("this release takes no %s", name)
	}
	return model, settings, err
}

// use switches the booth to a model and settings, once the journal has the model.
func (a *Agent) use(model *judge.Model, settings booth.Settings) error {
	if _, err := a.central.StoreModel(model.Text); err != nil {
		return err
	}
	if a.config.Screening.Cues == booth.Off {
		settings.Cues = booth.Off // It may be the law, which settings that say nothing must not undo.
	}
	if err := a.booth.Use(model, settings); err != nil {
		return err
	}
	a.model, a.settings = model, settings
	a.senses.setCues(settings.Cues == booth.On)
	a.central.SetModel(model.Hash)
	a.health.hopeless, a.health.due = a.booth.Hopeless(fitted(a.config)), a.now
	return nil
}

// LoadModel reads a booth's model from a file in any format, or returns the
// built-in one for an empty path.
func LoadModel(path string) (*judge.Model, error) {
	if path == "" {
		return judge.DefaultModel(), nil
	}
	net, err := netfile.Load(path)
	if err != nil {
		return nil, err
	}
	model, err := judge.NewModel(net)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}
