package mlx90640

import (
	"errors"
	"fmt"
	"math"
)

// The size of the array.
const (
	Width  = 32
	Height = 24
	Pixels = Width * Height
)

const (
	memoryWords  = 832 // of the EEPROM, and of the RAM
	maxBadPixels = 4
)

// EEPROM is the factory calibration, as stored. The words and bit fields that
// Decode reads are those of the datasheet, counted from address 0x2400.
type EEPROM [memoryWords]uint16

// Calibration is an EEPROM, decoded. Its names are the datasheet's.
type Calibration struct {
	kVdd, vdd25                        float64
	kvPTAT, ktPTAT, vPTAT25, alphaPTAT float64
	gain, tgc, ksTa                    float64
	resolution                         int
	chess                              bool // the pattern in which it was calibrated

	cpOffset    [2]float64
	cpKta, cpKv float64
	cpPattern   float64 // added to cpOffset[1] in the other pattern

	ranges [4]objectRange
	pixels [Pixels]pixel
	bad    []int
}

// objectRange corrects the sensitivity from a temperature upwards.
type objectRange struct{ from, scale, ksTo float32 }

type pixel struct {
	offset, kta, kv float32
	perAlpha        float32 // the inverse of its sensitivity
	pattern         float32 // added in the pattern that it was not calibrated in
}

// unsigned and signed return the bits high to low of a word.
func (e *EEPROM) unsigned(word, high, low int) int {
	return int(e[word]) >> low & (1<<(high-low+1) - 1)
}

func (e *EEPROM) signed(word, high, low int) float64 {
	return float64(int16(e[word]<<(15-high)) >> (15 - high + low))
}

// nibble returns the nth of the signed nibbles that start at a word.
func (e *EEPROM) nibble(word, n int) float64 { return e.signed(word+n/4, n%4*4+3, n%4*4) }

func (e *EEPROM) ktaShift() int { return -e.unsigned(56, 7, 4) - 8 }
func (e *EEPROM) kvShift() int  { return -e.unsigned(56, 11, 8) }

// Decode checks an EEPROM and works out its constants.
func (e *EEPROM) Decode() (*Calibration, error) {
	c := &Calibration{
		kVdd:       32 * e.signed(51, 15, 8),
		vdd25:      32*float64(e.unsigned(51, 7, 0)-256) - 8192,
		kvPTAT:     e.signed(50, 15, 10) / 4096,
		ktPTAT:     e.signed(50, 9, 0) / 8,
		vPTAT25:    float64(e[49]),
		alphaPTAT:  float64(e.unsigned(16, 15, 12))/4 + 8,
		gain:       e.signed(48, 15, 0),
		tgc:        e.signed(60, 7, 0) / 32,
		ksTa:       e.signed(60, 15, 8) / 8192,
		resolution: e.unsigned(56, 13, 12),
		chess:      e.unsigned(10, 11, 11) == 0,
		cpOffset:   [2]float64{e.signed(58, 9, 0), e.signed(58, 9, 0) + e.signed(58, 15, 10)},
		cpKta:      math.Ldexp(e.signed(59, 7, 0), e.ktaShift()),
		cpKv:       math.Ldexp(e.signed(59, 15, 8), e.kvShift()),
		cpPattern:  e.signed(53, 5, 0) / 16,
		ranges:     e.objectRanges(),
	}
	if c.kVdd == 0 || c.ktPTAT == 0 || c.gain <= 0 {
		return nil, errors.New("its EEPROM is blank")
	}
	cpAlpha := math.Ldexp(e.signed(57, 9, 0), -e.unsigned(32, 15, 12)-27) * (1 + e.signed(57, 15, 10)/256) // of both subpages
	for p := range c.pixels {
		alpha := e.alpha(p) - c.tgc*cpAlpha
		if alpha <= 0 {
			return nil, fmt.Errorf("its EEPROM gives pixel %d no sensitivity", p)
		}
		c.pixels[p] = e.pixel(p, alpha)
		if word := e[64+p]; word == 0 || word&1 != 0 {
			c.bad = append(c.bad, p)
		}
	}
	if len(c.bad) > maxBadPixels {
		return nil, fmt.Errorf("its EEPROM marks %d pixels as bad, and a good part has at most %d", len(c.bad), maxBadPixels)
	}
	return c, nil
}

// objectRanges returns the four ranges of object temperature. Each one's scale
// continues from the end of the one below.
func (e *EEPROM) objectRanges() (ranges [4]objectRange) {
	for n := range ranges {
		ranges[n].ksTo = float32(math.Ldexp(e.signed(61+n/2, n%2*8+7, n%2*8), -e.unsigned(63, 3, 0)-8))
	}
	step := 10 * e.unsigned(63, 13, 12)
	ranges[0].from = -40
	ranges[2].from = float32(e.unsigned(63, 7, 4) * step)
	ranges[3].from = ranges[2].from + float32(e.unsigned(63, 11, 8)*step)
	ranges[0].scale, ranges[1].scale = 1/(1+40*ranges[0].ksTo), 1
	for n := 2; n < len(ranges); n++ {
		ranges[n].scale = ranges[n-1].at(ranges[n].from)
	}
	return ranges
}

func (r *objectRange) at(celsius float32) float32 { return r.scale * (1 + r.ksTo*(celsius-r.from)) }

// spread sums the parts of a pixel's value that come from its row, its column
// and itself. The word at base holds their scales.
func (e *EEPROM) spread(base, p int, own float64) float64 {
	return math.Ldexp(e.nibble(base+2, p/Width), e.unsigned(base, 11, 8)) +
		math.Ldexp(e.nibble(base+8, p%Width), e.unsigned(base, 7, 4)) +
		math.Ldexp(own, e.unsigned(base, 3, 0))
}

func (e *EEPROM) alpha(p int) float64 {
	return math.Ldexp(float64(e[33])+e.spread(32, p, e.signed(64+p, 9, 4)), -e.unsigned(32, 15, 12)-30)
}

func (e *EEPROM) pixel(p int, alpha float64) pixel {
	oddRow, oddColumn := p/Width%2, p%2
	kta := e.signed(54+oddColumn, 15-8*oddRow, 8-8*oddRow) + math.Ldexp(e.signed(64+p, 3, 1), e.unsigned(56, 3, 0))
	ripple := [4]float64{0, -1, 0, 1}[p%4]
	return pixel{
		offset:   float32(e.signed(17, 15, 0) + e.spread(16, p, e.signed(64+p, 15, 10))),
		kta:      float32(math.Ldexp(kta, e.ktaShift())),
		kv:       float32(math.Ldexp(e.nibble(52, 3-oddRow-2*oddColumn), e.kvShift())),
		perAlpha: float32(1 / alpha),
		pattern:  float32(float64(2*oddRow-1) * (e.signed(53, 15, 11)/8 + e.signed(53, 10, 6)/2*ripple)),
	}
}
