package nn

import (
	"math"

	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

// integers is a convolution's input, quantised and padded, with all the channels
// of a pixel together.
type integers struct {
	at, side, depth int
	peak            kernel.Peak
	round           kernel.Quantise
}

func newIntegers(s *site, side int, reserve func(int) int) integers {
	q := integers{side: side, depth: s.depth(s.in.Shape)}
	q.at = reserve(ceilDiv(q.length(), 2*lanes))
	return q
}

// length has one to spare, for a run that ends in half a pair.
func (q *integers) length() int { return q.row()*q.side + 1 }

func (q *integers) row() int { return q.side * q.depth }

// starts returns where the windows begin that lie step apart, count to a row,
// padded to whole tiles.
func (q *integers) starts(count, step int) []int32 {
	starts := make([]int32, roundUp(count*count, kernel.ConvolveTile))
	for y := range count {
		for x := range count {
			starts[y*count+x] = int32(step * (y*q.row() + x*q.depth))
		}
	}
	return starts
}

// frame returns the image with its padding cleared, and the part from the first
// real pixel on.
func (q *integers) frame(m *machine, s *site) (whole, inside []int16) {
	whole = kernel.View[int16](m.arena[q.at:])[:q.length()]
	first, width := s.Before*(q.row()+q.depth), s.in.Side*q.depth
	end := 0
	for y := range s.in.Side {
		clear(whole[end : first+y*q.row()])
		end = first + y*q.row() + width
	}
	clear(whole[end:])
	return whole, whole[first:]
}

// fromTensor fills the image, and returns it with the worth of one unit.
func (q *integers) fromTensor(m *machine, s *site) ([]int16, float32) {
	whole, inside := q.frame(m, s)
	src, pitch, side := m.arena[s.in.at:], s.in.pitch(), s.in.Side
	q.peak.Max = kernel.Vector{}
	for plane := range s.in.planes() {
		q.peak.Src = src[plane*pitch:][:side*side]
		m.Peak(&q.peak)
	}
	largest := float32(1e-20)
	for _, x := range q.peak.Max {
		largest = max(largest, x)
	}
	k := &q.round
	k.Side, k.DstRow, k.DstColumn, k.Gain = side, q.row(), q.depth, inputLimit/largest
	for plane := range s.in.planes() {
		k.Dst, k.Src = inside[plane*lanes:], src[plane*pitch:]
		m.Quantise(k)
	}
	return whole, largest / inputLimit
}

// conv is a convolution of any window, in integers.
type conv struct {
	site
	scale float32 // of the network's input
	widen kernel.Widen
	image integers
	k     kernel.Convolve
}

func newConv(s site, input Input, reserve func(int) int) *conv {
	l := &conv{site: s, scale: input.Scale, image: newIntegers(&s, s.in.Side+s.Before+s.After, reserve)}
	l.k = kernel.Convolve{Starts: l.image.starts(s.out.Side, s.Stride), Rows: s.Size, SrcRow: l.image.row(), Pairs: s.pairs(s.in.Shape)}
	if s.Input == Picture {
		l.widen.Mean = make([]int16, 3*s.in.Side)
		for i := range l.widen.Mean {
			l.widen.Mean[i] = int16(math.Round(float64(input.Mean[i%3]) * levelUnits))
		}
	}
	return l
}

// levelUnits is one level of the picture's brightness, as an integer input.
const levelUnits = 1 << kernel.WidenShift

// fromPicture is fromTensor for the network's input.
func (l *conv) fromPicture(m *machine) ([]int16, float32) {
	whole, inside := l.image.frame(m, &l.site)
	k, width := &l.widen, len(l.widen.Mean)
	for y := range l.in.Side {
		k.Dst, k.Src = inside[y*l.image.row():], m.rgb[y*width:][:width]
		m.Widen(k)
	}
	return whole, l.scale / levelUnits
}

// fewTiles is the most tiles for which fetching the weights takes a good part of
// a convolution's time.
const fewTiles = 4

func (l *conv) run(m *machine) {
	if l.Input == Picture {
		l.k.Src, l.k.Gain = l.fromPicture(m)
	} else {
		l.k.Src, l.k.Gain = l.image.fromTensor(m, &l.site)
	}
	for plane := 0; plane < l.out.planes(); {
		plane += l.aim(&l.k.Target, m, plane, 0, m.ConvolvePlanes)
		if len(l.k.Starts) <= fewTiles*kernel.ConvolveTile {
			l.k.Ahead = l.k.DstPlanes * l.k.ParamsNext
		}
		m.Convolve(&l.k)
	}
}
