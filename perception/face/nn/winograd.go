package nn

import "example.org/edge-agent/perception/face/nn/internal/kernel"

// batchTiles is the most tiles that are transformed at a time, to stay in cache.
const batchTiles = 84

// winograd is a 3x3 convolution that spends 16 products on each tile of 2x2
// pixels, where the plain way spends 36.
type winograd struct {
	site
	image  integers
	starts []int32    // of each tile, in the image
	places [][4]int32 // of each tile's pixels, in an output plane
	batch  int
	terms  int // where the transformed tiles lie in the arena; scratch has their sums

	spread   kernel.Spread
	multiply kernel.Convolve
	collect  kernel.Collect
}

func newWinograd(s site, reserve func(int) int) *winograd {
	side := s.in.Side
	across := ceilDiv(side, 2)
	l := &winograd{site: s, image: newIntegers(&s, 2*across+2, reserve), places: make([][4]int32, across*across)}
	l.starts = l.image.starts(across, 2)
	l.batch = min(len(l.starts), batchTiles)
	for tile := range l.places {
		for i := range 4 {
			place := side * side // a spare vector, for what an odd side cuts off
			if x, y := tile%across*2+i%2, tile/across*2+i/2; x < side && y < side {
				place = y*side + x
			}
			l.places[tile][i] = int32(place)
		}
	}
	depth := l.image.depth
	// The extra cache lines keep the terms out of each other's cache sets.
	l.spread = kernel.Spread{Channels: depth, SrcRow: l.image.row(), DstNext: l.batch*depth + alignment/2}
	l.collect.SrcNext = kernel.MostPlanes*l.batch + alignment/vectorBytes
	l.multiply = kernel.Convolve{Starts: make([]int32, l.batch), Rows: 1, Pairs: depth / 2}
	for tile := range l.batch {
		l.multiply.Starts[tile] = int32(tile * depth)
	}
	l.terms, l.scratch = reserve(winogradTerms*l.spread.DstNext/(2*lanes)), reserve(winogradTerms*l.collect.SrcNext)
	return l
}

func (l *winograd) run(m *machine) {
	l.spread.Src, l.collect.Gain = l.image.fromTensor(m, &l.site)
	l.spread.Dst = kernel.View[int16](m.arena[l.terms:])
	for first := 0; first < len(l.places); first += l.batch {
		l.spread.Starts = l.starts[first:min(first+l.batch, len(l.starts))]
		l.multiply.Starts = l.multiply.Starts[:len(l.spread.Starts)]
		l.collect.Places = l.places[first:min(first+l.batch, len(l.places))]
		m.Spread(&l.spread)
		for plane := 0; plane < l.out.planes(); {
			count := planesAtOnce(m.ConvolvePlanes, l.out.planes()-plane)
			l.runPlanes(m, plane, count)
			plane += count
		}
	}
}

func (l *winograd) runPlanes(m *machine, first, count int) {
	k, block, sums := &l.multiply, len(l.params)/l.out.planes(), m.arena[l.scratch:]
	k.DstPlanes, k.DstNext, k.ParamsNext = count, min(count-1, 1)*l.batch, min(count-1, 1)*block
	for term := range winogradTerms {
		// Unfinished sums use only the weights, so Params may start before any term's.
		k.Dst, k.Src, k.Params = sums[term*l.collect.SrcNext:], l.spread.Dst[term*l.spread.DstNext:], l.params[first*block+term*k.Pairs:]
		if len(k.Starts) <= fewTiles*kernel.ConvolveTile {
			k.Ahead = count*k.ParamsNext + term*k.Pairs
		}
		m.Convolve(k)
	}
	for i := range count {
		l.aim(&l.collect.Target, m, first+i, 0, 1)
		l.collect.Src = sums[i*l.batch:]
		m.Collect(&l.collect)
	}
}
