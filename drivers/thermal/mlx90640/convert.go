package mlx90640

import (
	"math"
	"slices"

	"example.org/edge-agent/frame"
)

const (
	zeroCelsius = 273.15
	// selfHeating is how much warmer the die runs than the room that the scene
	// reflects, in open air.
	selfHeating = 8
)

// Subpage is one measurement of half the pixels: the RAM, then the control
// register, then the subpage's number.
type Subpage [memoryWords + 2]uint16

const (
	wordVbe     = 768
	wordCP      = 776 // of subpage 0; that of subpage 1 is a row further
	wordGain    = 778
	wordPTAT    = 800
	wordSupply  = 810
	wordControl = 832
	wordNumber  = 833

	invalid = 0x7FFF
)

func (s *Subpage) value(word int) float64 { return float64(int16(s[word])) }
func (s *Subpage) number() int            { return int(s[wordNumber] & 1) }
func (s *Subpage) chess() bool            { return s[wordControl]&controlChess != 0 }

// pixelOf returns the place in the picture of a subpage's ith pixel.
func pixelOf(chess bool, number, i int) int {
	if chess {
		return 2*i + (i>>4^number)&1
	}
	return i>>5<<6 + number*Width + i&31
}

// valid reports whether the chip finished the measurement.
func (s *Subpage) valid() bool {
	for row := s.number(); row < Height; row += 2 {
		if s[row*Width] == invalid {
			return false
		}
	}
	// The other auxiliary words hold the invalid mark even in a healthy frame.
	for _, span := range [...][2]int{{0, 0}, {8, 18}, {20, 22}, {24, 32}, {40, 50}, {52, 54}, {56, 63}} {
		if slices.Contains(s[Pixels+span[0]:Pixels+span[1]+1], invalid) {
			return false
		}
	}
	return s[wordGain] != 0
}

// conditions is what all the pixels of a subpage share.
type conditions struct {
	dV, dT       float32 // of the supply from 3.3 V; of the die from 25 C
	gain         float32
	otherPattern float32 // 1 when it is not the calibrated pattern
	common       float32 // the signal that the compensation pixel sees too
	scale        float32
	background   float32 // the fourth power of the kelvins that give no signal
}

// conditions works out the supply voltage, the die's temperature, the gain and the
// compensation pixel from a subpage's auxiliary words, by the datasheet's formulas.
func (c *Calibration) conditions(s *Subpage, emissivity float64) conditions {
	dV := (math.Ldexp(s.value(wordSupply), c.resolution-int(s[wordControl]>>controlResolutionShift&3)) - c.vdd25) / c.kVdd
	ptat := (1 << 18) * s.value(wordPTAT) / (s.value(wordPTAT)*c.alphaPTAT + s.value(wordVbe))
	dT := (ptat/(1+c.kvPTAT*dV) - c.vPTAT25) / c.ktPTAT
	gain, other := c.gain/s.value(wordGain), 0.0
	if s.chess() != c.chess {
		other = 1
	}
	n := s.number()
	cp := gain*s.value(wordCP+n*Width) - (c.cpOffset[n]+other*float64(n)*c.cpPattern)*(1+c.cpKta*dT)*(1+c.cpKv*dV)
	die, room := fourthPower(25+dT+zeroCelsius), fourthPower(25+dT-selfHeating+zeroCelsius)
	return conditions{
		dV: float32(dV), dT: float32(dT), gain: float32(gain), otherPattern: float32(other), common: float32(c.tgc * cp),
		scale: float32(1 / (emissivity * (1 + c.ksTa*dT))), background: float32(room - (room-die)/emissivity),
	}
}

// dark returns a pixel's reading, after gain, when it sees only the background.
func (k *conditions) dark(p *pixel) float32 {
	return p.offset*(1+p.kta*k.dT)*(1+p.kv*k.dV) - k.otherPattern*p.pattern + k.common
}

// Convert writes the temperatures of a subpage's pixels to their places in
// picture. A reading that no temperature could give becomes NaN.
func (c *Calibration) Convert(picture *[Pixels]frame.Celsius, s *Subpage, emissivity float64) {
	k := c.conditions(s, emissivity)
	chess, number, ksTo := s.chess(), s.number(), c.ranges[1].ksTo

	// A pixel's temperature takes three rounds, as its sensitivity depends on
	// it. A loop for each lets the processor overlap the pixels' square roots.
	var radiance, estimate [Pixels / 2]float32
	for i := range radiance {
		p := pixelOf(chess, number, i)
		radiance[i] = (k.gain*float32(int16(s[p])) - k.dark(&c.pixels[p])) * k.scale * c.pixels[p].perAlpha
		estimate[i] = celsius(radiance[i] + k.background)
	}
	for i := range radiance {
		estimate[i] = celsius(radiance[i]/(1+ksTo*estimate[i]) + k.background)
	}
	for i := range radiance {
		picture[pixelOf(chess, number, i)] = frame.Celsius(celsius(radiance[i]/c.sensitivity(estimate[i]) + k.background))
	}
}

// sensitivity is that to an object at some temperature, relative to one at 0 C.
func (c *Calibration) sensitivity(celsius float32) float32 {
	n := 1
	switch {
	case celsius < 0:
		n = 0
	case celsius >= c.ranges[3].from:
		n = 3
	case celsius >= c.ranges[2].from:
		n = 2
	}
	return c.ranges[n].at(celsius)
}

// celsius returns the temperature whose kelvins have the given fourth power.
func celsius(power float32) float32 { return sqrt(sqrt(power)) - zeroCelsius }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func fourthPower(x float64) float64 { return x * x * x * x }
