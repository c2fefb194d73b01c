package booth

import (
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

// emptyToRearm is how long the zone must be empty before presence may open
// another crossing.
const emptyToRearm = 2 * time.Second

// zone follows whether anyone is at the kiosk.
type zone struct {
	sees        [frame.NumSensors]bool // each sensor's latest word
	thermalUsed bool                   // the thermal sensor has delivered

	// What the sensor that opens crossings says.
	occupied   bool
	occupiedAt frame.Time // when it last was
	spent      bool       // the present occupant has had a crossing

	// What all the sensors say together.
	visited bool       // someone was seen since the crossing began
	gone    bool       // and now nobody is
	seenAt  frame.Time // when someone last was
	goneAt  frame.Time // when nobody last was
}

func (z *zone) see(sensor frame.Sensor, present perception.Observation[bool]) {
	if present.Known() {
		z.sees[sensor] = present.Value
	}
}

func (z *zone) seeFaces(faces perception.Observation[int]) {
	z.see(frame.CameraSensor, perception.Observe(faces.Value > 0, faces.Quality))
}

func (z *zone) update(now frame.Time, sensors *[frame.NumSensors]frame.Condition) {
	anyone := false
	for sensor, condition := range sensors {
		z.sees[sensor] = z.sees[sensor] && delivers(condition)
		anyone = anyone || z.sees[sensor]
	}
	thermal := sensors[frame.ThermalSensor]
	z.thermalUsed = z.thermalUsed || delivers(thermal)

	// The end of a thermal recording is no fault, so it does not hand over.
	opener := frame.ThermalSensor
	if thermal == frame.Failed || !z.thermalUsed {
		opener = frame.RadarSensor
	}
	if z.occupied = z.sees[opener]; z.occupied {
		z.occupiedAt = now
	} else if now.Sub(z.occupiedAt) >= emptyToRearm {
		z.spent = false
	}

	// A camera loses a face that turns away, so it cannot say that someone left.
	canMiss := delivers(thermal) || delivers(sensors[frame.RadarSensor])
	z.visited = z.visited || z.sees[frame.ThermalSensor] || z.sees[frame.RadarSensor]
	if z.gone = z.visited && canMiss && !anyone; z.gone {
		z.goneAt = now
	} else {
		z.seenAt = now
	}
}

// arrived reports whether presence alone should open a crossing.
func (z *zone) arrived() bool { return z.occupied && !z.spent }

// left reports whether the traveller has been gone for that long.
func (z *zone) left(now frame.Time, after time.Duration) bool {
	return z.gone && now.Sub(z.seenAt) >= after
}

// enter marks the start of a crossing.
func (z *zone) enter() { z.visited, z.gone = false, false }

// exit marks the end of a crossing. Whoever is in the zone has had their turn,
// and the camera stops reporting.
func (z *zone) exit(now frame.Time) {
	// Any sensor's word counts: the one that opens may have lost them for a moment.
	if z.spent = z.occupied || z.visited && (!z.gone || now.Sub(z.occupiedAt) < emptyToRearm); z.spent {
		z.occupiedAt = now
	}
	z.sees[frame.CameraSensor] = false
}

func delivers(c frame.Condition) bool { return c == frame.Working || c == frame.Degraded }
