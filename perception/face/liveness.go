package face

import (
	"math"
	"time"

	"example.org/edge-agent/perception"
)

// How far the other sensors may disagree with the camera. They are not
// registered to it, and a face's size gives its range only roughly.
const (
	timeSlack  = 2 * time.Second
	placeSlack = 0.3 // of the picture
	rangeSlack = 0.5 // metres, plus rangeShare of the range
	rangeShare = 0.3
)

// Liveness reports whether a warm face and a body's echo are where the camera
// sees a face. It is unknown, which reads as "not assessed", when there is no
// face or neither sensor has a recent word. The radar alone earns only half the
// quality, since someone who holds up a photograph has an echo too.
func (z Zone) Liveness(face perception.Face, heat perception.Heat, radar perception.Radar) perception.Observation[bool] {
	var warm, solid perception.Observation[bool]
	if !face.Where.Known() {
		return warm
	}
	if face.Time.Sub(heat.Time).Abs() <= timeSlack {
		warm = z.warm(face.Where.Value, heat)
	}
	if face.Time.Sub(radar.Time).Abs() <= timeSlack {
		solid = z.solid(face, radar)
	}
	switch {
	case warm.Known() && !warm.Value:
		return warm
	case solid.Known() && !solid.Value:
		return solid
	case warm.Known():
		return warm
	}
	return perception.Observe(solid.Value, solid.Quality/2)
}

func (z Zone) warm(seen perception.Box, heat perception.Heat) perception.Observation[bool] {
	if !heat.Face.Known() {
		if heat.Present.Value || heat.Bodies.Value > 0 {
			return perception.Observation[bool]{} // A body whose face is unplaced says nothing either way.
		}
		return heat.Present
	}
	x, y := middle(seen)
	warmX, warmY := middle(heat.Face.Value)
	there := math.Hypot(warmX-x-z.ThermalShift[0], warmY-y-z.ThermalShift[1]) <= placeSlack
	if !there && heat.Bodies.Value > 1 {
		return perception.Observation[bool]{} // Heat follows one face, which may be a companion's.
	}
	return perception.Observe(there, heat.Face.Quality)
}

func (z Zone) solid(face perception.Face, radar perception.Radar) perception.Observation[bool] {
	// Someone just beyond the zone is not present, but has a range.
	if !radar.Range.Known() || !face.Range.Known() {
		return radar.Present
	}
	gap := math.Abs(float64(radar.Range.Value - z.RadarShift - face.Range.Value))
	return perception.Observe(gap <= rangeSlack+rangeShare*float64(face.Range.Value), radar.Range.Quality)
}
