package main

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"golang.org/x/image/draw"

	"example.org/edge-agent/perception/face/internal/cover"
	"example.org/edge-agent/perception/face/raster"
)

// place is a position on a face, from between the eyes and in distances between them.
type place = complex128

// shape gives the distance from its outline, which is negative inside it.
type shape func(place) float64

// canvas is a photograph that is being painted on.
type canvas struct {
	picture, other *image.Gray
	rand           *rand.Rand
	origin, eyes   raster.Point
	parts          [cover.NumParts]place
	skin           float64 // its brightness
	coverings      []shape
}

func newCanvas(photograph, other *image.Gray, landmarks []raster.Point, random *rand.Rand) *canvas {
	c := &canvas{picture: &image.Gray{Pix: slices.Clone(photograph.Pix), Stride: photograph.Stride, Rect: photograph.Rect}, other: other, rand: random}
	for part := range cover.NumParts {
		c.parts[part] = (landmarks[part.Landmarks()[0]] + landmarks[part.Landmarks()[1]]) / 2
	}
	c.origin, c.eyes = (c.parts[cover.LeftEye]+c.parts[cover.RightEye])/2, c.parts[cover.RightEye]-c.parts[cover.LeftEye]
	for part, at := range c.parts {
		c.parts[part] = (at - c.origin) / c.eyes
	}
	for _, cheek := range []place{-0.5 + 0.5i, 0.5 + 0.5i} {
		at := c.origin + cheek*c.eyes
		c.skin += float64(photograph.GrayAt(int(real(at)), int(imag(at))).Y) / 2
	}
	return c
}

func (c *canvas) between(low, high float64) float64 { return low + (high-low)*c.rand.Float64() }
func (c *canvas) oneIn(n int) bool                  { return c.rand.IntN(n) == 0 }

// paint fills a shape. The brush is given the brightness that lies beneath.
func (c *canvas) paint(s shape, brush func(at place, beneath float64) float64) {
	scale := cmplx.Abs(c.eyes)
	x0, y0, reach := int(real(c.origin)), int(imag(c.origin)), int(2*scale)
	box := image.Rect(x0-reach, y0-reach, x0+reach, y0+2*reach).Intersect(c.picture.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			at := (complex(float64(x)+0.5, float64(y)+0.5) - c.origin) / c.eyes
			if share := min(0.5-s(at)*scale, 1); share > 0 {
				p := &c.picture.Pix[c.picture.PixOffset(x, y)]
				*p = level(share*brush(at, float64(*p)) + (1-share)*float64(*p))
			}
		}
	}
}

func level(v float64) uint8 { return uint8(min(max(v+0.5, 0), 255)) }

// hiddenShare returns how much of a part lies under the coverings.
func (c *canvas) hiddenShare(part cover.Part) (share float64) {
	offsets := []place{0, -0.2, 0.2, -0.1, 0.1, -0.06i, 0.06i}
	for _, offset := range offsets {
		if slices.ContainsFunc(c.coverings, func(s shape) bool { return s(c.parts[part]+offset) < 0 }) {
			share += 1 / float64(len(offsets))
		}
	}
	return share
}

// texture returns a pattern from 0 to 1, taken from near an edge of the other photograph.
func (c *canvas) texture() func(place) float64 {
	w, h := float64(c.other.Rect.Dx()), float64(c.other.Rect.Dy())
	middle := complex(w/2, h/2) + cmplx.Rect(0.42*w, c.between(0, 2*math.Pi))
	turn := cmplx.Rect(c.between(0.06, 0.2)*w, c.between(0, 2*math.Pi))
	return func(at place) float64 {
		p := middle + (at-0.5i)*turn
		return float64(c.other.GrayAt(int(min(math.Abs(real(p)), w-1)), int(min(math.Abs(imag(p)), h-1))).Y) / 255
	}
}

// photograph varies the picture as cameras, lamps and skins do.
func (c *canvas) photograph() {
	if m := c.picture; c.oneIn(3) {
		shrink := c.between(1.2, 2.4)
		small := image.NewGray(image.Rect(0, 0, int(float64(m.Rect.Dx())/shrink), int(float64(m.Rect.Dy())/shrink)))
		draw.ApproxBiLinear.Scale(small, small.Rect, m, m.Rect, draw.Src, nil)
		draw.ApproxBiLinear.Scale(m, m.Rect, small, small.Rect, draw.Src, nil)
	}
	gamma, gain, noise := math.Exp(c.between(-0.5, 0.6)), math.Exp(c.between(-0.9, 0.45)), max(c.between(-3, 4), 0)
	var curve [256]float64
	for v := range curve {
		curve[v] = 255 * gain * math.Pow(float64(v)/255, gamma)
	}
	for i, v := range c.picture.Pix {
		c.picture.Pix[i] = level(curve[v] + noise*c.rand.NormFloat64())
	}
}

// rounded returns a rectangle with round corners, by its middle and its half sides.
func rounded(middle place, across, down, radius float64) shape {
	return func(at place) float64 {
		x, y := math.Abs(real(at-middle))-across+radius, math.Abs(imag(at-middle))-down+radius
		return math.Hypot(max(x, 0), max(y, 0)) + min(max(x, y), 0) - radius
	}
}

func outline(s shape, width float64) shape {
	return func(at place) float64 { return math.Abs(s(at)) - width/2 }
}

func flat(brightness float64) func(place, float64) float64 {
	return func(place, float64) float64 { return brightness }
}
