package render

import (
	"math"

	"example.org/edge-agent/internal/sim/body"
)

// patch is one part of an average adult that returns an echo.
type patch struct {
	aside, below, depth float64 // from the body's axis and crown, and towards the kiosk
	size                float64 // the amplitude of its echo; the chest's is 1
	breath              float64 // metres that it moves with a breath
	swing               float64 // and with a stride
	trunk               bool
}

var patches = [...]patch{
	{below: 0.43, depth: 0.115, size: 1, breath: 0.0022, trunk: true},
	{below: 0.65, depth: 0.105, size: 0.6, breath: 0.003, trunk: true},
	{below: 0.13, depth: 0.09, size: 0.35},
	{aside: -0.17, below: 0.32, depth: 0.05, size: 0.2, breath: 0.0005},
	{aside: 0.17, below: 0.32, depth: 0.05, size: 0.2, breath: 0.0005},
	{aside: -0.23, below: 0.7, depth: 0.04, size: 0.25, swing: -0.15},
	{aside: 0.23, below: 0.7, depth: 0.04, size: 0.25, swing: 0.15},
	{aside: -0.09, below: 1.05, depth: 0.07, size: 0.45, swing: 0.15},
	{aside: 0.09, below: 1.05, depth: 0.07, size: 0.45, swing: -0.15},
	{aside: -0.09, below: 1.45, depth: 0.04, size: 0.3, swing: 0.32},
	{aside: 0.09, below: 1.45, depth: 0.04, size: 0.3, swing: -0.32},
}

// traitSequence hands out a person's fixed traits one after another.
type traitSequence struct {
	*body.Person
	index int
}

func (d *traitSequence) between(low, high float64) float64 {
	d.index++
	return low + (high-low)*d.Trait(d.index)
}

// addPerson adds the echo of every patch, and the trunk's by way of the floor.
func (r *Radar) addPerson(p *body.Person, pose body.Pose, unshadowed float64) {
	turn, front := math.Sincos(pose.Facing)
	s := p.Scale()
	// A back is another surface than a chest, so it has traits of its own.
	d := traitSequence{p, body.FreeTrait + 100}
	if front < 0 {
		d.index += 1000
	}
	clothes := drawClothing(&d)
	for i := range patches {
		part := &patches[i]
		height := max(p.Crown()-part.below*s, 0.1)
		lean := height / (p.Crown() - patches[0].below*s) // A body sways about its ankles.
		x := p.X + (pose.X-p.X)*lean + part.aside*s*front
		y := p.Y + (pose.Y-p.Y)*lean + part.aside*s*turn - part.swing*s*pose.Swing
		depth := part.depth*s*p.Girth + d.between(-0.02, 0.02) + part.breath*pose.Breath*(0.65+0.35*front)
		direct := math.Sqrt(x*x + y*y + (height-radarMount)*(height-radarMount))
		// A patch has facets, which glint and fade as the angle to it changes.
		aspect := pose.Facing + math.Atan2(x, y) + (height-radarMount)/direct
		glint := 1 + 0.45*math.Sin(d.between(5, 14)*aspect+d.between(0, 2*math.Pi))
		amplitude := chestEcho * unshadowed * part.size * s * p.Girth * math.Exp(d.between(-0.55, 0.55)) * glint * pathGain(y, direct)
		if !part.trunk {
			r.add(direct-depth, complex(skin*amplitude, 0))
			continue
		}
		amplitude *= 0.5 + 0.5*front*front
		object := p.Object
		if i > 0 || object.Behind != (front < 0) || math.Abs(front) < 0.5 {
			object = body.Object{}
		}
		r.addLayers(direct-depth, amplitude, clothes, object, aspect)

		bounced := math.Sqrt(x*x + y*y + (height+radarMount)*(height+radarMount))
		const floor = 0.4
		r.add((direct+bounced)/2-depth, complex(2*floor*skin*amplitude*math.Sqrt(pathGain(y, bounced)/pathGain(y, direct)), 0))
	}
}

// pathGain returns the amplitude that is left after the way out and back, to
// something a distance away of which ahead is along the beam. The beam is 65
// degrees wide, and a body this close falls off between a wall and a point.
func pathGain(ahead, distance float64) float64 {
	cos := max(ahead/distance, 1e-3)
	return cos * cos * cos * cos / (distance * math.Sqrt(distance))
}
