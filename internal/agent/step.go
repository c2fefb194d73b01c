package agent

import (
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/sensors"
	"example.org/edge-agent/uplink/message"
)

// step gives the booth an input and carries out what follows. Like every
// unexported method of an Agent that touches the booth, it needs the lock.
func (a *Agent) step(at frame.Time, in booth.Input) error {
	a.now = max(a.now, at)
	a.recheck()
	out, err := a.booth.Step(a.now, in)
	if out.Ended != nil || out.Began {
		a.open.forget()
	}
	if out.Ended != nil {
		// Nobody is told to proceed before the summary is durable. It goes out
		// before the wiping, which may have to wait for a picture.
		a.record(out.Ended)
		a.senses.forget(a.now)
		a.runWaiting()
	}
	if out.Began && a.booth.Status().Mode == message.Screening {
		a.senses.begin(a.now)
		a.result = nil
	}
	// Nobody is told of a crossing or a refutation that a restart would forget.
	if fault := a.noteOpen(); fault != nil {
		a.holdFor(fault)
		return booth.ErrManual
	}
	if status := a.booth.Status(); status != a.status || out.Ended != nil {
		a.actOn(status)
	}
	if out.Began && a.manual.why() != "" {
		return booth.ErrManual // The record of the crossing that it superseded could not be stored.
	}
	return err
}

// observe is step for an input that the booth never turns down.
func (a *Agent) observe(at frame.Time, in booth.Input) { _ = a.step(at, in) }

// actOn brings the devices, central and the host in line
// with the booth's status.
func (a *Agent) actOn(status booth.Status) {
	before := a.status
	a.status = status
	screening := status.Mode == message.Screening
	a.senses.hear(a.now, before, status)
	if a.controls != nil {
		a.controls.SetCrossing(screening)
		a.controls.LookCloser(status.LookCloser)
		a.controls.SetLamp(lampFor(status))
	}
	a.central.SetState(status.State)
	a.announce()
}

func lampFor(status booth.Status) sensors.Lamp {
	switch {
	case status.Prompt.Code == booth.PromptProceed:
		return sensors.ProceedLamp
	case status.Mode == message.Waiting || status.Mode == message.Manual:
		return sensors.ReferLamp
	}
	return sensors.NoLamp
}

// announce wakes everyone who watches the state.
func (a *Agent) announce() {
	close(a.changed)
	a.changed = make(chan struct{})
}
