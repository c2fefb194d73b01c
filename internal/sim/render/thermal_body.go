package render

import (
	"math"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

// CanthusExcess is how much warmer than the forehead the inner corners of the
// eyes are.
const CanthusExcess frame.Celsius = 1.3

// canvas is an image in points, which may be finer than the sensor's pixels.
type canvas struct {
	width, height int
	focal         float64
	points        []frame.Celsius
}

// ellipse paints one, blending the points at each row's ends.
func (c *canvas) ellipse(x, y, radiusX, radiusY float64, heat frame.Celsius) {
	for row := max(int(y-radiusY), 0); row < min(int(y+radiusY)+1, c.height); row++ {
		dy := (float64(row) + 0.5 - y) / radiusY
		half := radiusX * math.Sqrt(max(1-dy*dy, 0))
		left, right := max(x-half, 0), min(x+half, float64(c.width))
		if left >= right {
			continue
		}
		points := c.points[row*c.width:][int(left):int(math.Ceil(right))]
		last := len(points) - 1
		for i := 1; i < last; i++ {
			points[i] = heat
		}
		points[0] += frame.Celsius(min(math.Floor(left)+1, right)-left) * (heat - points[0])
		if last > 0 {
			points[last] += frame.Celsius(right-math.Ceil(right)+1) * (heat - points[last])
		}
	}
}

// draw paints a person from back to front.
func (c *Thermal) draw(p *body.Person, pose body.Pose) {
	if pose.Y < 0.2 {
		return
	}
	perMetre := c.focal / pose.Y
	// part paints an ellipse whose centre is some way aside, and below the crown.
	part := func(aside, below, halfWidth, halfHeight float64, heat frame.Celsius) {
		x, y := float64(c.width)/2+(pose.X+aside)*perMetre, float64(c.height)/2-(p.Crown()-below-ThermalMount)*perMetre
		c.ellipse(x, y, halfWidth*perMetre, halfHeight*perMetre, heat)
	}
	through := func(share float64) frame.Celsius {
		return roomTemperature + frame.Celsius(share)*(p.Skin-roomTemperature)
	}
	turn, front := math.Sincos(pose.Facing)

	s, clothes := p.Scale(), through(p.Clothing)
	wide := s * p.Girth * (0.65 + 0.35*math.Abs(front))
	for _, side := range [...]float64{-1, 1} {
		part(side*0.09*wide, 1.25*s, 0.085*s, 0.45*s, through(0.45))
		part(side*0.21*wide, 0.58*s, 0.05*s, 0.3*s, clothes)
		part(side*0.23*wide, 0.92*s, 0.04*s, 0.08*s, through(0.8))
	}
	// A child's head is nearly an adult's.
	h := (0.65 + 0.35*s) * (0.95 + 0.1*p.Trait(body.FreeTrait))
	part(0, 0.24*h, 0.055*h, 0.07*h, p.Skin)
	part(0, 0.27*h+0.33*s, 0.18*wide, 0.33*s, clothes)
	part(0, 0.27*h+0.08*s, 0.23*wide, 0.08*s, clothes)
	part(0, 0.11*h, 0.083*h, 0.11*h, through(0.3+0.4*p.Trait(body.FreeTrait+1)))
	if front < -0.3 {
		return
	}
	nose := 0.05 * h * turn
	part(nose/2, 0.135*h, 0.074*h*(0.75+0.25*front), 0.098*h, p.Skin)
	if front < 0.5 {
		return
	}
	part(nose, 0.145*h, 0.013*h, 0.025*h, p.Skin-1.5)
	part(nose, 0.168*h, 0.018*h, 0.009*h, p.Skin-1-frame.Celsius(1.2*pose.Breath))
	for _, side := range [...]float64{-1, 1} {
		part(nose+side*0.045*h, 0.16*h, 0.02*h, 0.022*h, p.Skin-0.9)
		part(nose+side*0.016*h, 0.113*h, 0.01*h, 0.01*h, p.Skin+CanthusExcess)
		if p.Glasses {
			part(nose+side*0.033*h, 0.113*h, 0.032*h, 0.02*h, through(0.25))
		}
	}
}
