package footprint

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"example.org/edge-agent/frame"
)

// Sketch returns a scene that needs no files: a drawn face, a warm figure, a
// buzz for a voice and an echo that breathes. It is just enough like a traveller
// to put every analyser to work.
func Sketch() Scene {
	face := sketchFace()
	var portrait bytes.Buffer
	_ = jpeg.Encode(&portrait, face, nil) // A buffer cannot fail.
	s := sketch{rand.NewPCG(1, 1)}
	return Scene{Sound: s.sound, Heat: s.heat, Echo: s.echo, Picture: toYUYV(face), Shifted: toYUYV(shifted(face)), Portrait: portrait.Bytes()}
}

type sketch struct{ random *rand.PCG }

// noise returns a number from -size to size.
func (s sketch) noise(size float32) float32 {
	return size * float32(int32(s.random.Uint64())) / math.MaxInt32
}

// oval is an ellipse and its mirror image. Its unit is the height of a head, and its
// origin the head's centre.
type oval struct{ x, y, halfWidth, halfHeight float64 }

// reach returns the squared, normalised distance from the centre. It is under 1 inside.
func (o oval) reach(x, y float64) float64 {
	x, y = (math.Abs(x)-o.x)/o.halfWidth, (y-o.y)/o.halfHeight
	return x*x + y*y
}

var (
	trunk = oval{0, 2.1, 1.1, 1.5}
	neck  = oval{0, 0.5, 0.2, 0.3}
	head  = oval{0, 0, 0.36, 0.5}
)

func sketchFace() *image.RGBA {
	const headPixels = 220
	skin, shadow, dark := color.RGBA{R: 205, G: 160, B: 135}, color.RGBA{R: 170, G: 122, B: 102}, color.RGBA{R: 55, G: 38, B: 30}
	strokes := []struct {
		oval
		colour color.RGBA
		blur   float64 // the share of its reach over which it fades
	}{
		{trunk, color.RGBA{R: 60, G: 70, B: 100}, 0.02}, {neck, shadow, 0.1},
		{oval{0, -0.14, 0.41, 0.46}, dark, 0.05},    // hair
		{oval{0.36, 0.04, 0.05, 0.11}, shadow, 0.2}, // ears
		{oval{0, 0.04, 0.35, 0.46}, skin, 0.1},
		{oval{0.15, -0.04, 0.12, 0.07}, shadow, 1}, // sockets
		{oval{0.16, -0.12, 0.1, 0.018}, dark, 0.6}, // brows
		{oval{0.15, -0.036, 0.072, 0.032}, dark, 0.3},
		{oval{0.15, -0.03, 0.066, 0.028}, color.RGBA{R: 225, G: 215, B: 210}, 0.3},
		{oval{0.15, -0.033, 0.03, 0.03}, dark, 0.2},
		{oval{0, 0.14, 0.09, 0.06}, shadow, 0.9},     // nose
		{oval{0.04, 0.165, 0.022, 0.012}, dark, 0.8}, // nostrils
		{oval{0, 0.29, 0.125, 0.042}, color.RGBA{R: 170, G: 95, B: 90}, 0.4},
		{oval{0, 0.285, 0.125, 0.007}, dark, 0.8},
	}
	m := image.NewRGBA(image.Rect(0, 0, pictureWidth, pictureHeight))
	for i := range pictureWidth * pictureHeight {
		x, y := float64(i%pictureWidth-pictureWidth/2)/headPixels, float64(i/pictureWidth-pictureHeight/2)/headPixels
		pixel := m.Pix[4*i:][:4]
		copy(pixel, []byte{190, 195, 200, 255})
		for _, s := range strokes {
			if cover := min((1-s.reach(x, y))/s.blur, 1); cover > 0 {
				for k, value := range [...]uint8{s.colour.R, s.colour.G, s.colour.B} {
					pixel[k] = uint8(cover*float64(value) + (1-cover)*float64(pixel[k]))
				}
			}
		}
	}
	return m
}

func (s sketch) heat(dst *frame.Thermal, occupied bool) {
	const headPixels, area = 45, thermalWidth * thermalHeight
	dst.Width, dst.Height, dst.Pixels = thermalWidth, thermalHeight, slices.Grow(dst.Pixels[:0], area)[:area]
	for i := range dst.Pixels {
		x, y := float64(i%thermalWidth-thermalWidth/2)/headPixels, float64(i/thermalWidth-thermalHeight/2)/headPixels
		warmth := frame.Celsius(22)
		switch {
		case !occupied:
		case head.reach(x, y) < 1 || neck.reach(x, y) < 1:
			warmth = 34
		case trunk.reach(x, y) < 1:
			warmth = 28
		}
		dst.Pixels[i] = warmth + frame.Celsius(s.noise(0.1))
	}
}

// sound speaks for two seconds of every four, in four syllables a second.
func (s sketch) sound(dst *frame.Audio, occupied bool) {
	for i := range dst.Samples {
		dst.Samples[i] = s.noise(0.002)
		if t := dst.Time.Seconds() + float64(i)/float64(dst.Rate); occupied && int(t)%4 < 2 {
			_, phase := math.Modf(120*t + 2*math.Sin(5*t))
			const formant = 5 // times the pitch
			dst.Samples[i] += float32(0.3 * math.Abs(math.Sin(4*math.Pi*t)) * math.Exp(-4*phase) * math.Sin(2*math.Pi*formant*phase))
		}
	}
}

func (s sketch) echo(dst *frame.Radar, occupied bool) {
	const bins, pulse, radiansPerMetre = 94, 0.07, 305
	*dst = frame.Radar{Time: dst.Time, Bins: dst.Bins[:0], Baseband: true, FirstBin: 0.2, BinSize: 0.0514, Carrier: 7.29e9}
	chest := 0.8 + 0.003*math.Sin(1.6*dst.Time.Seconds())
	for bin := range bins {
		echo := complex(s.noise(4e-5), s.noise(4e-5))
		if miss := (float64(dst.Range(float64(bin))) - chest) / pulse; occupied {
			echo += complex64(cmplx.Rect(0.015*math.Exp(-miss*miss), -radiansPerMetre*chest))
		}
		dst.Bins = append(dst.Bins, echo)
	}
}
