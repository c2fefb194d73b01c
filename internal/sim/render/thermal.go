package render

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

// ThermalOptions describe the sensor. The zero value is a Lepton 3.5 on its side.
type ThermalOptions struct {
	Seed          uint64
	Width, Height int           // 120 by 160 pixels by default
	Error         frame.Celsius // added to every reading
	// Reference is the temperature of a disc at ReferenceX and ReferenceY, or 0.
	Reference frame.Celsius
}

// Where the thermal camera is, and what it takes in.
const (
	ThermalMount       = 1.45 // metres above the floor
	ThermalFieldOfView = 57.0 // degrees across the image's longer side
)

// Where the reference source is, in fractions of the image.
const (
	ReferenceX = 0.1
	ReferenceY = 0.85
)

const (
	// A coarse pixel is the mean of so many points that an image is at least
	// this many across.
	leastPoints = 96
	// Noise is read from a table, from a new place for each row.
	noiseTable = 1 << 12

	roomTemperature frame.Celsius = 22
	// The noise of each pixel in each frame, for a camera and for a thermopile array,
	// which is any sensor of up to longestArray pixels a side.
	cameraNoise, arrayNoise frame.Celsius = 0.05, 0.3
	longestArray                          = 32
)

// Thermal renders the images of one sensor.
type Thermal struct {
	options ThermalOptions
	rng     *rand.Rand
	fine    int // points along a pixel's side
	canvas
	room             []frame.Celsius
	noise            []frame.Celsius // with a deviation of 1
	usual, deviation frame.Celsius   // of the noise: by default, and now
	byRange          []*body.Person
}

// NewThermal returns a Thermal.
func NewThermal(o ThermalOptions) *Thermal {
	o.Width, o.Height = cmp.Or(o.Width, 120), cmp.Or(o.Height, 160)
	longer, noise := max(o.Width, o.Height), cameraNoise
	if longer <= longestArray {
		noise = arrayNoise
	}
	c := &Thermal{options: o, usual: noise, deviation: noise, rng: rand.New(rand.NewPCG(o.Seed, 0x5ce7e)), fine: (leastPoints + longer - 1) / longer}
	c.width, c.height = o.Width*c.fine, o.Height*c.fine
	c.focal = float64(longer*c.fine) / 2 / math.Tan(ThermalFieldOfView/2*math.Pi/180)
	c.points = make([]frame.Celsius, c.width*c.height)
	c.drawRoom()
	c.noise = make([]frame.Celsius, noiseTable+o.Width)
	for i := range c.noise {
		c.noise[i] = frame.Celsius(c.rng.NormFloat64())
	}
	return c
}

// ScaleNoise makes the noise so many times the usual.
func (c *Thermal) ScaleNoise(factor float64) { c.deviation = frame.Celsius(factor) * c.usual }

// drawRoom draws the empty room: warmer towards the ceiling, with a lamp there.
func (c *Thermal) drawRoom() {
	for i := range c.points {
		c.points[i] = roomTemperature + 0.8*(0.5-frame.Celsius(i/c.width)/frame.Celsius(c.height))
	}
	width, height := float64(c.width), float64(c.height)
	c.ellipse((0.1+0.8*c.rng.Float64())*width, 0.03*height, 0.1*width, 0.025*height, roomTemperature+9)
	c.room = slices.Clone(c.points)
}

// Render fills dst with the image at a time, reusing its pixels.
func (c *Thermal) Render(dst *frame.Thermal, at frame.Time, people []body.Person) {
	copy(c.points, c.room)
	c.byRange = c.byRange[:0]
	for i := range people {
		c.byRange = append(c.byRange, &people[i])
	}
	slices.SortFunc(c.byRange, func(a, b *body.Person) int { return cmp.Compare(b.Y, a.Y) })
	for _, p := range c.byRange {
		c.draw(p, p.Pose(at))
	}
	if source := c.options.Reference; source != 0 {
		x, y, radius := ReferenceX*float64(c.width), ReferenceY*float64(c.height), 0.045*float64(max(c.width, c.height))
		c.ellipse(x, y, 2*radius, 3*radius, roomTemperature+2)
		c.ellipse(x, y, radius, radius, source)
	}
	c.expose(dst, at)
}

// expose averages points into pixels, and adds the sensor's errors.
func (c *Thermal) expose(dst *frame.Thermal, at frame.Time) {
	o := &c.options
	dst.Time, dst.Width, dst.Height = at, o.Width, o.Height
	dst.Pixels = slices.Grow(dst.Pixels[:0], o.Width*o.Height)[:o.Width*o.Height]
	offset := o.Error + frame.Celsius(0.3*math.Sin(at.Seconds()/100)) + c.deviation/2*frame.Celsius(c.rng.NormFloat64())
	share, deviation := 1/frame.Celsius(c.fine*c.fine), c.deviation
	for y := range o.Height {
		row, noise := dst.Pixels[y*o.Width:][:o.Width], c.noise[c.rng.IntN(noiseTable):][:o.Width]
		for x := range row {
			row[x] = deviation*noise[x] + offset
		}
		for line := range c.fine {
			points := c.points[(y*c.fine+line)*c.width:][:c.width]
			for column := range c.fine {
				for x := range row {
					row[x] += share * points[x*c.fine+column]
				}
			}
		}
	}
}
