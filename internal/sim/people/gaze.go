package people

import (
	"example.org/edge-agent/perception"
)

// gaze is how a traveller presents to the camera.
type gaze struct {
	habit   perception.CaptureFault // until told otherwise
	forGood bool                    // no prompt mends it
	away    Span                    // the latest glance elsewhere
	heeding Span                    // the camera, having been asked to
}

var habits = [...]perception.CaptureFault{perception.TooSmall, perception.TooLarge, perception.TurnedAway,
	perception.Blurred, perception.BadLight, perception.Covered, perception.NotNeutral}

func (v *Visit) drawGaze() {
	standsBadly := needsCameraPrompt
	if v.Scenario == Seated {
		standsBadly = needsCameraPromptSeated
	}
	v.gaze.forGood = neverUsable.happens(v.rand)
	if v.gaze.forGood || standsBadly.happens(v.rand) {
		v.gaze.habit = habits[v.rand.IntN(len(habits))]
	}
	v.glanceAway()
}

func (v *Visit) glanceAway() {
	from := v.now.Add(looksAhead.draw(v.rand))
	v.gaze.away = Span{from, from.Add(looksAway.draw(v.rand))}
	v.after(v.gaze.away.To.Sub(v.now), v.glanceAway)
}

func (v *Visit) faceCamera(asked perception.CaptureFault) {
	v.gaze.heeding = Span{v.now, v.now.Add(looksAhead.draw(v.rand))}
	if asked == v.gaze.habit && !v.gaze.forGood {
		v.gaze.habit = ""
	}
}

// Capture returns what is wrong with a picture of the traveller taken now.
func (v *Visit) Capture() perception.CaptureFault {
	distracted := v.gaze.away.Holds(v.now) || v.reader.watched.Holds(v.now)
	switch {
	case v.away || v.leaving || v.Turn.Holds(v.now):
		return perception.NoFace
	case v.Walking():
		return perception.Blurred
	case distracted && !v.gaze.heeding.Holds(v.now):
		return perception.TurnedAway
	}
	return v.gaze.habit
}
