package agent

import (
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/internal/sensors"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/uplink/message"
)

var _ sensors.Sink = (*Agent)(nil)

// Audio takes a block of sound.
func (a *Agent) Audio(f *frame.Audio) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.maintenance.hear(f)
	a.senses.voice.Analyse(f)
	if answer, ok := a.senses.voice.Answer(); ok {
		a.observe(f.Time, booth.Spoken(answer))
	}
}

// Thermal takes a heat image.
func (a *Agent) Thermal(f *frame.Thermal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.maintenance.keepThermal(f)
	a.seeHeat(a.senses.heat.Analyse(f))
}

// Radar takes an echo profile.
func (a *Agent) Radar(f *frame.Radar) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.seeRadar(a.senses.radar.Analyse(f))
}

// Picture takes a camera image. One that cannot be decoded is left out.
func (a *Agent) Picture(f *frame.Picture) {
	fresh, err := a.senses.camera.look(f)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.health.badPicture(f.Time, err)
		return
	}
	// A crossing that has ended meanwhile has taken its report with it.
	report := a.senses.camera.Report()
	a.maintenance.keepPicture(f, report)
	if fresh && report.Time == f.Time {
		a.observe(f.Time, a.senses.verdicts(report))
	}
}

// Document takes a scan from the booth's own reader.
func (a *Agent) Document(f *frame.Document) {
	a.mu.Lock()
	defer a.mu.Unlock()
	scan := a.scanOf(console.Document{Zone: f})
	if err := a.step(f.Time, scan); err != nil {
		a.log.Info("a scan was turned down", "reason", err)
		a.takeRefused(booth.Refused{Scan: scan}, f)
		return
	}
	a.keepZone(scan.Key, f, true)
}

// Condition takes a change in a sensor's condition.
func (a *Agent) Condition(at frame.Time, sensor frame.Sensor, condition frame.Condition) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.health.conditions[sensor], a.health.due = condition, at
	a.health.ended[sensor] = condition == frame.Absent
	if condition == frame.Absent || condition == frame.Failed {
		a.senses.lose(sensor)
	}
	a.observe(at, booth.Health{Sensor: sensor, Condition: condition})
}

// Button takes a press of the officer's button: the traveller who waits is taken
// aside.
func (a *Agent) Button(frame.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.status.Mode != message.Waiting {
		return
	}
	outcome := message.Outcome{Crossing: a.status.Crossing, Officer: "button", Source: message.FromButton, Decision: message.Secondary}
	if err := a.decide(outcome); err != nil {
		a.log.Warn("the button's decision was not recorded", "error", err)
	}
}

// Tick says that time has passed.
func (a *Agent) Tick(at frame.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if fault := a.central.Ready(); fault != nil {
		_ = a.saveManual() // Its own file may still be writable.
		a.holdFor(fault)
	} else {
		a.saveOrHold()
	}
	a.observe(at, booth.Tick{})
	a.maintain()
	a.reportHealth()
}

// Report is what perception tells of a frame.
type Report interface {
	perception.Heat | perception.Radar | perception.Face | perception.Answer
}

// Observe gives an agent a report in place of a frame, as a simulation does.
func Observe[R Report](a *Agent, report R) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch report := any(report).(type) {
	case perception.Heat:
		a.seeHeat(report)
	case perception.Radar:
		a.seeRadar(report)
	case perception.Face:
		a.observe(report.Time, a.senses.verdicts(report))
	case perception.Answer:
		a.observe(report.Time, booth.Spoken(report))
	}
}

func (a *Agent) seeHeat(report perception.Heat) {
	a.senses.lastHeat = report
	a.observe(report.Time, booth.Heat(report))
}

func (a *Agent) seeRadar(report perception.Radar) {
	a.senses.lastRadar = report
	a.observe(report.Time, booth.Radar(report))
}
