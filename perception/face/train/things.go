package main

import (
	"math"
	"math/cmplx"

	"example.org/edge-agent/perception/face/internal/cover"
)

var things = []func(*canvas){(*canvas).nothing, (*canvas).harmless, (*canvas).mask, (*canvas).sunglasses, (*canvas).hand}

func (c *canvas) nothing() {}

// harmless paints clear glasses and a beard, which hide nothing that matters.
func (c *canvas) harmless() {
	if c.oneIn(2) {
		c.beard()
	}
	haze, glare := max(c.between(-0.2, 0.25), 0), c.texture()
	c.glasses(func(at place, beneath float64) float64 { return (1-haze)*beneath + haze*255*glare(at) })
}

func (c *canvas) beard() {
	mouth, nose := c.parts[cover.Mouth], c.parts[cover.Nose]
	top := imag(nose) + c.between(0.08, 0.16)
	jaw := rounded(complex(real(mouth), top+0.55), c.between(0.55, 1), 0.55, 0.4)
	lips := rounded(mouth+0.03i, c.between(0.3, 0.45), c.between(0.08, 0.16), 0.08)
	hair, density, grain := c.skin*math.Exp(c.between(-2, 0.4)), c.between(0.6, 1), c.between(0, 0.3)
	c.paint(func(at place) float64 { return max(jaw(at), -lips(at)) }, func(_ place, beneath float64) float64 {
		return density*hair*(1+grain*c.rand.NormFloat64()) + (1-density)*beneath
	})
}

// glasses paints two lenses and their frame, and returns the lenses.
func (c *canvas) glasses(lens func(place, float64) float64) (lenses []shape) {
	across, down, drop := c.between(0.33, 0.49), c.between(0.16, 0.42), c.between(-0.03, 0.12)
	radius, rim, frame := c.between(0.3, 1)*min(across, down), c.between(0.01, 0.09), flat(255*math.Pow(c.rand.Float64(), 3))
	for _, x := range []float64{-0.52, 0.52} {
		s := rounded(complex(x, drop), across, down, radius)
		c.paint(s, lens)
		c.paint(outline(s, rim), frame)
		lenses = append(lenses, s)
	}
	c.paint(rounded(complex(0, drop-down/2), 0.54-across, rim/2, 0), frame)
	return lenses
}

func (c *canvas) sunglasses() {
	through, tint, mirror, scene := max(c.between(-0.15, 0.2), 0), 60*math.Pow(c.rand.Float64(), 2), 0.0, c.texture()
	graded, glint, shadow := max(c.between(-1, 1), 0), complex(c.between(-0.4, 0.4), c.between(-0.4, 0.4)), c.between(0, 0.4)
	c.paint(rounded(0.1i, 1.1, 0.6, 0.4), func(at place, beneath float64) float64 {
		return beneath * (1 - shadow*math.Exp(-8*imag(at)*imag(at)))
	})
	glintRadius := c.between(-0.06, 0.06)
	if !c.oneIn(3) {
		mirror = 230 * math.Pow(c.rand.Float64(), 2)
	}
	c.coverings = c.glasses(func(at place, beneath float64) float64 {
		if at -= complex(math.Copysign(0.5, real(at)), 0); cmplx.Abs(at-glint) < glintRadius {
			return 220
		}
		return (through*beneath+tint)*(1+3*graded*imag(at)) + mirror*scene(at)
	})
}

func (c *canvas) mask() {
	top, droop := c.between(0.12, 0.5), c.between(0, 0.3)
	if c.oneIn(5) { // worn under the nose
		top = imag(c.parts[cover.Nose]) + 0.15
	}
	middle := real(c.parts[cover.Nose])
	cloth := rounded(complex(middle/2, top+0.8), c.between(0.85, 1.15), 0.8, 0.3)
	sag := func(at place) float64 { return droop * min(math.Abs(real(at)-middle), 0.7) }
	c.coverings = []shape{func(at place) float64 { return cloth(at - complex(0, sag(at))) }}

	some := func(most float64) float64 { return max(c.between(-most, most), 0) }
	brightness, pattern, printed, pleats, seam := c.between(10, 250), c.texture(), some(1), some(0.25), c.between(-0.3, 0.3)*some(1)
	creases, creased := c.texture(), some(0.8)
	pitch, phase, light := c.between(15, 40), c.between(0, 7), c.between(-0.5, 0.5)*some(1)
	c.paint(c.coverings[0], func(at place, _ float64) float64 {
		fold := math.Mod(pitch*(imag(at)+sag(at))+phase, 2*math.Pi)/math.Pi - 1
		shade := 1 + pleats*fold + seam*math.Tanh(12*(real(at)-middle)) + light*(imag(at)-1) + creased*(creases(at)-0.5)
		return shade * ((1-printed)*brightness + printed*255*pattern(at))
	})
}

// hand paints four fingers and a palm in the face's own colour.
func (c *canvas) hand() {
	over := c.parts[[]cover.Part{cover.LeftEye, cover.RightEye, cover.Nose, cover.Mouth, cover.Mouth}[c.rand.IntN(5)]]
	over += complex(c.between(-0.15, 0.15), c.between(-0.1, 0.2))
	turn, width := cmplx.Rect(1, c.between(0, 2*math.Pi)), c.between(0.1, 0.17)
	skin, grooves, pattern, mottle := c.skin*c.between(0.7, 1.25), max(c.between(-0.15, 0.6), 0), c.texture(), c.between(0, 0.3)
	add := func(upright shape, depth float64) {
		s := func(at place) float64 { return upright((at - over) / turn) }
		c.coverings = append(c.coverings, s)
		c.paint(s, func(at place, _ float64) float64 {
			return skin * (1 - depth*math.Exp(min(s(at), 0)/0.04)) * (1 + mottle*(pattern(at)-0.5))
		})
	}
	knuckles := c.between(-0.3, 0.8)
	add(rounded(complex(0, knuckles+0.5), 4*width, 0.8, 0.3), grooves/2)
	for finger := range 4 {
		length := c.between(0.5, 0.7)
		add(rounded(complex((2*float64(finger)-3)*width, knuckles-length), 1.15*width, length, width), grooves)
	}
}
