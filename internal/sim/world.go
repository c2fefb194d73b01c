package sim

import (
	"math"
	"sync"
	"sync/atomic"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/sensors"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
)

// world holds what the simulated sensors perceive: the current and the previous
// traveller, and the kiosk's prompts. It also stands in for the agent's devices, so it
// receives the booth's requests to the sensors and answers for their health.
type world struct {
	visit, previous *people.Visit
	prompt          people.Span // when the kiosk last spoke
	senses          []sense
	faults          Faults
	reported        [frame.NumSensors]frame.Condition // what the agent last heard of each sensor
	scratch         []body.Person

	// The agent may set these from its console's or its uplink's goroutine.
	screening, lookCloser atomic.Bool

	healthMu sync.Mutex
	health   [frame.NumSensors]sensors.Health
}

// sense simulates one or more of a booth's sensors.
type sense interface {
	// sense delivers to the agent every frame or observation that is due by now.
	sense(a *agent.Agent, now frame.Time)
	health(dst *[frame.NumSensors]sensors.Health)
}

// bodies returns everyone in and near the lane, until the next call.
func (w *world) bodies(at frame.Time) []body.Person {
	w.scratch = w.visit.AppendBodies(w.scratch[:0], at)
	if w.previous != nil && !w.previous.Gone() {
		w.scratch = w.previous.AppendBodies(w.scratch, at)
	}
	return w.scratch
}

// reportCondition passes on a sensor's condition when it changes.
func (w *world) reportCondition(sink sensors.Sink, at frame.Time, health sensors.Health) {
	if w.reported[health.Sensor] != health.Condition {
		w.reported[health.Sensor] = health.Condition
		sink.Condition(at, health.Sensor, health.Condition)
	}
}

// forgetAgent resets the sensors for a new agent, which knows nothing of them yet.
func (w *world) forgetAgent() {
	clear(w.reported[:])
	w.SetCrossing(false)
	w.LookCloser(false)
}

func (w *world) LookCloser(closer bool)  { w.lookCloser.Store(closer) }
func (w *world) SetCrossing(open bool)   { w.screening.Store(open) }
func (*world) SetLamp(sensors.Lamp)      {}
func (*world) PanelFault() sensors.Fault { return sensors.Fault{} }

// publishHealth copies the sensors' health to where the agent's monitor reads it.
func (w *world) publishHealth() {
	w.healthMu.Lock()
	defer w.healthMu.Unlock()
	for _, s := range w.senses {
		s.health(&w.health)
	}
}

func (w *world) Health() [frame.NumSensors]sensors.Health {
	w.healthMu.Lock()
	defer w.healthMu.Unlock()
	return w.health
}

const (
	aspect   = 0.75 // an upright image's width over its height
	headSize = 0.16 // metres
)

// headBox returns where a person's head is in either camera's picture. The two
// cameras are taken to be registered to each other.
func headBox(p *body.Person) perception.Box {
	perMetre := 0.5 / math.Tan(render.ThermalFieldOfView*math.Pi/360) / p.Y
	x, top := 0.5+p.X*perMetre/aspect, 0.5-(p.Crown()-render.ThermalMount)*perMetre
	size := headSize * perMetre
	return perception.Box{Left: x - size/aspect/2, Top: top, Right: x + size/aspect/2, Bottom: top + size}
}
