package people

import (
	"example.org/edge-agent/perception"
)

// gaze is how a traveller presents to the camera.
type gaze struct {
	habit     perception.CaptureFault // what is wrong with their pose, until they are prompted
	permanent bool                    // no prompt corrects the habit
	away      Span                    // the latest glance elsewhere
	aside     Span                    // having been asked to turn the head
	yaw       float64                 // degrees, meanwhile
	heeding   Span                    // the camera, having been asked to
}

var habits = [...]perception.CaptureFault{perception.TooSmall, perception.TooLarge, perception.TurnedAway,
	perception.Blurred, perception.BadLight, perception.Covered, perception.NotNeutral}

func (v *Visit) drawGaze() {
	standsBadly := needsCameraPrompt
	if v.Scenario == Seated {
		standsBadly = needsCameraPromptSeated
	}
	v.gaze.permanent = neverUsable.happens(v.rand)
	if v.gaze.permanent || standsBadly.happens(v.rand) {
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
	if asked == v.gaze.habit && !v.gaze.permanent {
		v.gaze.habit = ""
	}
}

// turnHead turns the head, and then faces the camera again.
func (v *Visit) turnHead(toLeft bool) {
	v.gaze.aside, v.gaze.yaw = Span{v.now, v.now.Add(v.delay(toTurnHead))}, 30
	if toLeft == mixesUpSides.happens(v.rand) {
		v.gaze.yaw = -30
	}
	v.gaze.heeding = Span{v.now, v.gaze.aside.To.Add(looksAhead.draw(v.rand))}
}

// Yaw returns the degrees by which the head is turned to the traveller's left, as asked.
func (v *Visit) Yaw() float64 {
	if v.gaze.aside.Holds(v.now) {
		return v.gaze.yaw
	}
	return 0
}

// Capture returns what is wrong with a picture of the traveller taken now.
func (v *Visit) Capture() perception.CaptureFault {
	distracted := v.gaze.away.Holds(v.now) || v.reader.watched.Holds(v.now)
	switch {
	case v.away || v.leaving || v.Turn.Holds(v.now):
		return perception.NoFace
	case v.Walking():
		return perception.Blurred
	case v.gaze.aside.Holds(v.now), distracted && !v.gaze.heeding.Holds(v.now):
		return perception.TurnedAway
	}
	return v.gaze.habit
}
