package face

import (
	"math"
	"math/cmplx"

	"example.org/edge-agent/perception"
)

const (
	usableQuality = 0.25 // under this a picture is not compared
	goodQuality   = 0.5  // under this it earns a prompt
)

// Capture grades a picture of a face in the manner of ISO/IEC 29794-5. Each
// grade runs from 0, useless, to 1, as good as it need be.
type Capture struct {
	Quality perception.Quality      `json:"quality"`         // the lowest grade
	Fault   perception.CaptureFault `json:"fault,omitempty"` // its prompt, if it is poor
	Grades  Grades                  `json:"grades"`

	EyeDistance float64 `json:"eye_distance_px"`
	Yaw         float64 `json:"yaw_deg"`
	Pitch       float64 `json:"pitch_deg"`
	Brightness  float64 `json:"brightness"` // 0 to 1

	light light
}

// Grades are the parts of a capture's quality.
type Grades struct {
	Size      float64 `json:"size"`
	InFrame   float64 `json:"in_frame"`
	Pose      float64 `json:"pose"`
	Exposure  float64 `json:"exposure"`
	Sharpness float64 `json:"sharpness"`
	Uncovered float64 `json:"uncovered"`
	// Neutral goes by the lips, and never by the expression network, whose
	// weak cue must have no way into a recommendation.
	Neutral float64 `json:"neutral"`
}

// Usable reports whether the picture is good enough to compare.
func (c *Capture) Usable() bool { return c.Quality >= usableQuality }

func (c *camera) assess(m *mesh) Capture {
	eyes := m.middle(rightEyeOuter, rightEyeInner) - m.middle(leftEyeOuter, leftEyeInner)
	light := c.measure(m.middle(leftEyeOuter, rightEyeOuter, noseBase), 1.7*eyes)
	c.parts.Describe(&c.image, m.at)
	capture := Capture{EyeDistance: cmplx.Abs(eyes), Yaw: m.tilt(leftEyeOuter, rightEyeOuter), Pitch: m.tilt(forehead, chin), Brightness: light.mean}

	// Some people cannot uncover an eye or close their mouth, so those grades
	// ask for a better picture but never refuse this one.
	soft := func(grade float64) float64 { return 0.4 + 0.6*grade }
	g := Grades{
		Size:    ramp(capture.EyeDistance, 18, 46),
		InFrame: ramp(c.shareInside(m), 0.75, 0.99),
		// Pitch is forgiven more: someone in a wheelchair looks up at the camera.
		Pose:      min(ramp(math.Abs(capture.Yaw), 42, 10), ramp(math.Abs(capture.Pitch), 50, 15)),
		Exposure:  light.exposure(),
		Sharpness: light.sharpness(),
		Uncovered: soft(ramp(c.parts.Bareness(), -0.4, 2)),
		Neutral:   soft(ramp(m.distance(upperLip, lowerLip)/capture.EyeDistance, 0.22, 0.06)),
	}
	if g.Uncovered < goodQuality { // A white or a black mask is no fault of the light.
		brow := c.measure(m.middle(leftEyeInner, rightEyeInner)-0.2i*eyes, eyes)
		g.Exposure = max(g.Exposure, brow.exposure())
	}
	cutOff := perception.NoFace
	if 4*capture.EyeDistance > float64(min(c.image.Width, c.image.Height)) {
		cutOff = perception.TooLarge
	}
	capture.Grades, capture.Quality, capture.light = g, 1, light
	for _, part := range []struct {
		grade float64
		fault perception.CaptureFault
	}{ // A small or dark face is also blurred, so causes come before their effects.
		{g.InFrame, cutOff}, {g.Size, perception.TooSmall}, {g.Exposure, perception.BadLight}, {g.Pose, perception.TurnedAway},
		{g.Uncovered, perception.Covered}, {g.Sharpness, perception.Blurred}, {g.Neutral, perception.NotNeutral},
	} {
		if capture.Fault == "" && part.grade < goodQuality || capture.Usable() && part.grade < usableQuality {
			capture.Fault = part.fault
		}
		capture.Quality = min(capture.Quality, perception.Quality(part.grade))
	}
	return capture
}

func (c *camera) shareInside(m *mesh) float64 {
	inside := 0
	for landmark := range m {
		if c.image.Holds(m.at(landmark)) {
			inside++
		}
	}
	return float64(inside) / float64(len(m))
}

// flaw says in words what is wrong with a picture that cannot be used.
func flaw(fault perception.CaptureFault) string {
	switch fault {
	case perception.TooSmall:
		return "too small: the eyes must be at least 25 pixels apart"
	case perception.TurnedAway:
		return "turned too far away"
	case perception.BadLight:
		return "too dark or too bright"
	case perception.Blurred:
		return "too blurred"
	}
	return "partly outside the picture"
}

// ramp is 0 at bad, 1 at good, and level beyond them. It is 0 for NaN.
func ramp(x, bad, good float64) float64 {
	if grade := (x - bad) / (good - bad); grade > 0 {
		return min(grade, 1)
	}
	return 0
}
