package nn

import "example.org/edge-agent/perception/face/nn/internal/kernel"

// stripVectors is about how much of its input a pointwise layer works on at a time.
const stripVectors = 1024

// pointwise is a 1x1 convolution, after a 3x3 depthwise filter if it has one. It
// goes down the picture in strips, so that the filter's result, and the input as
// bytes, stay in cache.
type pointwise struct {
	site
	filter *filter
	rows   int // in a strip
	bytes  int // where the strip's bytes lie in the arena
	steps  int
	mix    kernel.Pointwise
	narrow kernel.Narrow
	dot    kernel.Dot
}

func newPointwise(s site, before *filter, reserve func(int) int) *pointwise {
	l, side, planes := &pointwise{site: s, filter: before}, s.out.Side, s.in.planes()
	// Only the last strip may end inside a tile.
	for l.rows = max(stripVectors/planes/side, 1); l.rows*side%kernel.PointwiseTile != 0; {
		l.rows++
	}
	pixels := roundUp(min(l.rows, side)*side, kernel.PointwiseTile)
	l.mix.Planes, l.mix.SrcNext = planes, s.in.pitch()
	if before != nil {
		before.pitch = pixels + 2 // Planes must not share cache sets, and Narrow reads whole tiles.
		before.at, l.mix.SrcNext = reserve(before.pitch*planes+s.in.Side), before.pitch
	}
	if s.Op == opBytes {
		pitch := roundUp(pixels, kernel.NarrowTile)
		l.bytes, l.steps = reserve(planes*pitch*lanes/vectorBytes), reserve(pitch/lanes+1)
		l.narrow = kernel.Narrow{DstNext: pitch, SrcNext: l.mix.SrcNext, Planes: planes}
		l.dot = kernel.Dot{SrcNext: pitch, Planes: planes}
	}
	return l
}

func (l *pointwise) run(m *machine) {
	side := l.out.Side
	for y := 0; y < side; y += l.rows {
		rows, src := min(l.rows, side-y), m.arena[l.in.at+y*side:]
		if l.filter != nil {
			src = l.filter.strip(m, l.in, y, rows)
		}
		if tiles := ceilDiv(rows*side, kernel.PointwiseTile); l.Op == opBytes {
			l.inBytes(m, src, y*side, tiles)
		} else {
			l.inFloats(m, src, y*side, tiles)
		}
	}
}

func (l *pointwise) inFloats(m *machine, src []kernel.Vector, pixel, tiles int) {
	l.mix.Src, l.mix.Tiles = src, tiles
	for plane := 0; plane < l.out.planes(); {
		plane += l.aim(&l.mix.Target, m, plane, pixel, m.PointwisePlanes)
		m.Pointwise(&l.mix)
	}
}

func (l *pointwise) inBytes(m *machine, src []kernel.Vector, pixel, tiles int) {
	n, k := &l.narrow, &l.dot
	k.Src, k.Steps = kernel.View[[lanes]int8](m.arena[l.bytes:]), kernel.View[float32](m.arena[l.steps:])
	k.Tiles, k.Limit = tiles, m.Limit(l.Load)
	n.Dst, n.Steps, n.Src = k.Src, k.Steps, src
	n.Tiles, n.Limit = ceilDiv(tiles*kernel.PointwiseTile, kernel.NarrowTile), k.Limit
	m.Narrow(n)
	for plane := 0; plane < l.out.planes(); {
		plane += l.aim(&k.Target, m, plane, pixel, m.DotPlanes)
		m.Dot(k)
	}
}

// filter is a 3x3 depthwise node that is computed strip by strip.
type filter struct {
	node
	params    []kernel.Vector
	at, pitch int // of the strip's planes, which a row of zeros follows
	k         kernel.Depthwise
}

// isFilter reports whether the node can run as a filter, which keeps the side or
// halves it exactly.
func (n *node) isFilter(in Shape) bool {
	halves := n.Size == 3 && n.Stride == 2 && in.Side%2 == 0 && n.Before <= 1 && (n.Before+n.After+1)/2 == 1
	return n.Op == opDepthwise && n.Residual == none && (n.Window == same3x3 || halves)
}

// strip returns the given rows of the result.
func (f *filter) strip(m *machine, in tensor, y, rows int) []kernel.Vector {
	side, planes, pitch, k := in.Side, in.planes(), in.pitch(), &f.k
	strip, block := m.arena[f.at:], len(f.params)/planes
	zeros := strip[planes*f.pitch:][:side]
	if y == 0 {
		clear(zeros)
	}
	run := m.Depthwise
	if f.Stride == 2 {
		run = m.Strided
	}
	k.Rows, k.Width, k.Phase, k.Activated, k.Above, k.Below = rows, side, 1-f.Before, f.Activated, zeros, zeros
	first := y*f.Stride + k.Phase // the middles of the first and last windows
	last := first + (rows-1)*f.Stride
	for plane := range planes {
		src := m.arena[in.at+plane*pitch:]
		k.Dst, k.Src, k.Params = strip[plane*f.pitch:], src[first*side:], f.params[plane*block:]
		if first > 0 {
			k.Above = src[(first-1)*side:]
		}
		if last+1 < side {
			k.Below = src[(last+1)*side:]
		}
		run(k)
	}
	return strip
}
