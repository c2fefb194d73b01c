package heat

import (
	"image"
	"math"
	"slices"
)

const (
	// Coarse arrays are enlarged to about this many points on the longer side,
	// so that a box can start and end inside a pixel.
	leastCanvas = 64
	// The least by which a head is warmer than its borders, in Celsius.
	leastContrast = 0.7
	// The share of a box's own standard deviation that counts against it.
	unevenness = 0.5
)

// canvas holds an image of warmth as summed-area tables (integral images), which
// give the mean and variance of any box in constant time.
type canvas struct {
	size            image.Point // in points
	zoom            int         // points along a cell's side
	columns         int         // cells
	spare, bridged  []float32   // cells
	totals, squares []float32   // summed-area tables of the points
	running         []float32   // the latest band
}

func newCanvas(columns, rows int) canvas {
	zoom := max(leastCanvas/max(columns, rows), 1)
	size := image.Pt(columns, rows).Mul(zoom)
	corners := (size.X + 1) * (size.Y + 1)
	return canvas{
		size: size, zoom: zoom, columns: columns,
		spare: make([]float32, columns*rows), bridged: make([]float32, columns*rows),
		totals: make([]float32, corners), squares: make([]float32, corners), running: make([]float32, size.X+1),
	}
}

// paint takes the warmth of each cell.
func (c *canvas) paint(warmth []float32) {
	c.bridge(warmth)
	stride := c.size.X + 1
	for y := range c.size.Y {
		var sum, square float32
		i := (y+1)*stride + 1
		for _, value := range c.bridged[y/c.zoom*c.columns:][:c.columns] {
			for range c.zoom {
				sum, square = sum+value, square+value*value
				c.totals[i], c.squares[i] = c.totals[i-stride]+sum, c.squares[i-stride]+square
				i++
			}
		}
	}
}

// bridge fills short cool gaps between warm cells above and below, so that
// glasses or a moustache do not cut a face in two. It is a morphological closing
// along the columns: a dilation and then an erosion.
func (c *canvas) bridge(warmth []float32) {
	reach := max(c.size.X, c.size.Y) / c.zoom / 26 // rows
	copy(c.bridged, warmth)
	for _, invert := range [...]uint32{0, math.MaxUint32} {
		for reached := 0; reached < reach; {
			rows := min(2*reached+1, reach-reached) // as far as leaves no gap
			c.bridged, c.spare, reached = c.spare, c.bridged, reached+rows
			spread(c.bridged, c.spare, c.columns, rows, invert)
		}
	}
}

// spread gives each cell the most of itself and those so many rows above and below
// it or, with all bits inverted, the least. Warmth is never negative or NaN, so it is
// ordered as its bits are, and integers compare without a branch.
func spread(dst, src []float32, columns, rows int, invert uint32) {
	bits := func(x float32) uint32 { return math.Float32bits(x) ^ invert }
	for at := 0; at < len(src); at += columns {
		above, below := src[max(at-rows*columns, 0):][:columns], src[min(at+rows*columns, len(src)-columns):][:columns]
		row := dst[at:][:columns]
		for x, here := range src[at:][:columns] {
			row[x] = math.Float32frombits(max(bits(above[x]), bits(here), bits(below[x])) ^ invert)
		}
	}
}

// template is a head's box of one width, with the borders that it is compared with.
type template struct {
	width, height, border     int
	inset                     int // of the upper border: a crown is cool, but above a chest is a neck
	perBox, perSide, perCrown float32
}

func (c *canvas) template(width int) template {
	s := template{width: width, height: min(width+width/4, c.size.Y), border: max(width/3, c.zoom), inset: width / 4}
	s.perBox, s.perSide, s.perCrown = 1/float32(width*s.height), 1/float32(s.border*s.height), 1/float32(s.border*(width-2*s.inset))
	return s
}

// band returns the running sum from left to right of the rows that a box at y covers.
func (c *canvas) band(s *template, y int) []float32 {
	band := c.running
	upper, lower := c.totals[y*len(band):][:len(band)], c.totals[(y+s.height)*len(band):][:len(band)]
	for x := range band {
		band[x] = lower[x] - upper[x]
	}
	return band
}

// standsOut reports whether a box in a band is warmer than what is to its right.
// Few are, which spares judging the others.
func (s *template) standsOut(band []float32, x int) bool {
	edge := band[x+s.width]
	return (edge-band[x])*s.perBox-(band[min(x+s.width+s.border, len(band)-1)]-edge)*s.perSide > 0.99*leastContrast
}

// judge returns a box's mean warmth and how like a head it is, which is zero for
// not at all. The box must be on the canvas. Beyond the canvas all is cool.
func (c *canvas) judge(s *template, x, y int) (warmth, contrast float32) {
	stride := c.size.X + 1
	top, bottom, t := y*stride, (y+s.height)*stride, c.totals
	left, right := t[bottom+x]-t[top+x], t[bottom+x+s.width]-t[top+x+s.width]
	if warmth = (right - left) * s.perBox; warmth < leastContrast {
		return warmth, 0
	}
	over, from, to := max(y-s.border, 0)*stride, x+s.inset, x+s.width-s.inset
	around := (t[top+to] - t[over+to] - t[top+from] + t[over+from]) * s.perCrown
	before, after := max(x-s.border, 0), min(x+s.width+s.border, c.size.X)
	if side := (left - t[bottom+before] + t[top+before]) * s.perSide; side > around {
		around = side
	}
	if side := (t[bottom+after] - t[top+after] - right) * s.perSide; side > around {
		around = side
	}
	if warmth-around < leastContrast {
		return warmth, 0
	}
	// Skin is even. A box round two people, or round a motor, is not.
	q := c.squares
	variance := (q[bottom+x+s.width]-q[bottom+x]-q[top+x+s.width]+q[top+x])*s.perBox - warmth*warmth
	return warmth, max(warmth-around-unevenness*float32(math.Sqrt(math.Abs(float64(variance)))), 0)
}

// fill returns the warmth of a box's warmest cell, and the share of the box that
// is at least half as warm.
func (c *canvas) fill(box image.Rectangle) (warmest, share float32) {
	cells := image.Rectangle{box.Min.Div(c.zoom), box.Max.Div(c.zoom)}
	var count float32
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		warmest = max(warmest, slices.Max(c.bridged[y*c.columns:][cells.Min.X:cells.Max.X]))
	}
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for _, warmth := range c.bridged[y*c.columns:][cells.Min.X:cells.Max.X] {
			if 2*warmth >= warmest {
				count++
			}
		}
	}
	return warmest, count / float32(cells.Dx()*cells.Dy())
}
