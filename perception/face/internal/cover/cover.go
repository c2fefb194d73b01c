// Package cover judges whether a face's eyes, nose and mouth can be seen. The
// landmark network cannot: it fits a whole face to a mask or to sunglasses.
//
// Each part is described by histograms of oriented gradients (Dalal and Triggs,
// 2005) of the logarithm of its brightness. Neither colour nor the level of
// brightness enters, and nothing outside the part, such as hair or a headscarf.
// One small network for each kind of part then judges it. The command in
// perception/face/train fits them.
package cover

import (
	_ "embed"
	"encoding/binary"
	"math"

	"example.org/edge-agent/perception/face/raster"
)

// Part is a part of a face. Left and right are the picture's.
type Part int

// The parts.
const (
	LeftEye Part = iota
	RightEye
	Nose
	Mouth
	NumParts
)

// Landmarks returns the landmarks whose middle is the part's.
func (p Part) Landmarks() [2]int {
	return [NumParts][2]int{{33, 133}, {263, 362}, {1, 2}, {13, 14}}[p]
}

// widths are those of the parts' patches, in distances between the eyes.
var widths = [NumParts]complex128{0.8, 0.8, 0.85, 1.1}

const (
	cellSide, cells, directions = 4, 6, 8
	side                        = cells*cellSide + 2 // with a border for the gradients
	gradients                   = cells * cells * directions

	// Inputs counts the gradients, each cell's brightness, and the gradients' strength.
	Inputs = gradients + cells*cells + 1
	// Hidden is the width of a network's hidden layer.
	Hidden = 24
)

// Features describes one part.
type Features [Inputs]float32

// Net judges one kind of part.
type Net struct {
	In        [Hidden]Features
	Bias, Out [Hidden]float32
	OutBias   float32
}

// Seen returns the log odds that a part can be seen, and fills the hidden layer.
func (n *Net) Seen(f *Features, hidden *[Hidden]float32) float32 {
	odds := n.OutBias
	for h := range n.In {
		sum, row := n.Bias[h], &n.In[h]
		for i := range f {
			sum += row[i] * f[i]
		}
		hidden[h] = max(sum, 0)
		odds += n.Out[h] * hidden[h]
	}
	return odds
}

// Model is the networks, in the order of weights.bin.
type Model struct{ Eye, Nose, Mouth Net }

// For returns a part's network. The right eye is mirrored, to share the left one's.
func (m *Model) For(p Part) *Net { return [NumParts]*Net{&m.Eye, &m.Eye, &m.Nose, &m.Mouth}[p] }

//go:embed weights.bin
var weights []byte

var (
	model     Model
	logarithm [256]float32
)

func init() {
	if _, err := binary.Decode(weights, binary.LittleEndian, &model); err != nil {
		panic("cover: weights.bin does not fit the model: " + err.Error())
	}
	const black = 8 // keeps the noise of a shadow from looking like detail
	for v := range logarithm {
		logarithm[v] = float32(math.Log(float64(v + black)))
	}
}

// Patches is the workspace for one face. Assign its zero value to wipe it.
type Patches struct {
	Features [NumParts]Features

	rgb    [3 * side * side]byte
	light  [side][side]float32
	hidden [Hidden]float32
}

// Describe fills the features of the face whose landmarks at gives.
func (p *Patches) Describe(im *raster.Image, at func(landmark int) raster.Point) {
	var middles [NumParts]raster.Point
	for part := range NumParts {
		middles[part] = (at(part.Landmarks()[0]) + at(part.Landmarks()[1])) / 2
	}
	var mean float32
	for part := range NumParts {
		step := widths[part] * (middles[RightEye] - middles[LeftEye]) / side
		toImage := raster.Similarity(side*(0.5+0.5i), middles[part], step)
		if part == RightEye {
			toImage = raster.Affine{Origin: side, X: -1, Y: 1i}.Then(toImage)
		}
		im.Cut(p.rgb[:], side, side, toImage)
		for i := range side * side {
			x, y := i%side, i/side
			if y == 0 || im.Holds(toImage.Apply(complex(float64(x)+0.5, float64(y)+1))) {
				p.light[y][x] = logarithm[raster.Luma(p.rgb[3*i:])]
			} else { // The black below a tight crop would look like a mask's edge.
				p.light[y][x] = p.light[y-1][x]
			}
		}
		mean += p.histograms(&p.Features[part]) / float32(NumParts)
	}
	for part := range NumParts {
		for i := range cells * cells {
			p.Features[part][gradients+i] -= mean
		}
	}
}

// histograms describes the present patch, and returns its mean brightness.
func (p *Patches) histograms(f *Features) (mean float32) {
	const area, faint = cells * cells * cellSide * cellSide, 0.02
	var strength float32
	*f = Features{}
	for y := 1; y < side-1; y++ {
		for x := 1; x < side-1; x++ {
			cell := (y-1)/cellSide*cells + (x-1)/cellSide
			dx, dy := p.light[y][x+1]-p.light[y][x-1], p.light[y+1][x]-p.light[y-1][x]
			strength += vote(f[cell*directions:][:directions], dx, dy) / area
			f[gradients+cell] += p.light[y][x] / (cellSide * cellSide)
			mean += p.light[y][x] / area
		}
	}
	for i, sum := range f[:gradients] {
		f[i] = float32(math.Sqrt(float64(sum / (cellSide * cellSide * (strength + faint)))))
	}
	f[Inputs-1] = float32(math.Log(float64(strength+faint))) + 2
	return mean
}

// vote splits a gradient between the nearest axis and the nearest diagonal, and
// returns the sum of the two shares.
func vote(bins []float32, dx, dy float32) float32 {
	var left, up int
	if dx < 0 {
		left, dx = 1, -dx
	}
	if dy < 0 {
		up, dy = 1, -dy
	}
	axis, long, short := left, dx, dy
	if dy > dx {
		axis, long, short = 2+up, dy, dx
	}
	bins[axis] += long - short
	bins[4+left+2*up] += math.Sqrt2 * short
	return long + (math.Sqrt2-1)*short
}

// Bareness is under 0 if the face last described is covered. It is in log odds.
//
// Sunglasses hide both eyes and a mask both nose and mouth, so each pair is judged
// together. One part alone must be plainly hidden, since hair or a moustache may
// lie over it.
func (p *Patches) Bareness() float64 {
	// Real sunglasses seem less hidden than the painted ones that were learnt.
	const realLenses, plainly = 2, 2
	var seen [NumParts]float32
	for part := range NumParts {
		seen[part] = model.For(part).Seen(&p.Features[part], &p.hidden)
	}
	eyes := min((seen[LeftEye]+seen[RightEye])/2, seen[LeftEye]+plainly, seen[RightEye]+plainly) - realLenses
	return float64(min(eyes, (seen[Nose]+seen[Mouth])/2, seen[Mouth]+plainly))
}
