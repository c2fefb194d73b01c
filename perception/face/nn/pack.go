package nn

import (
	"math"
	"slices"

	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

const (
	// inputLimit is the largest quantised input. Winograd's transform adds four.
	inputLimit = math.MaxInt16 / 4
	// usualLoad is the most that a channel is given if it must be rounded anyway. A
	// heavier one would coarsen the inputs of all the others. See kernel.Set.Limit.
	usualLoad = 200
	// winogradTerms is the number of products behind each 2x2 pixels.
	winogradTerms = 16
)

// pack returns a node's parameters as the kernels read them, and sets its Load.
func (d *draft) pack(in, out Shape) []kernel.Vector {
	size := d.block(in)
	blocks := make([]kernel.Vector, size*out.planes())
	for channel := range out.Channels {
		block, lane := blocks[channel/lanes*size:][:size], channel%lanes
		if d.bias != nil {
			block[kernel.Bias][lane] = d.bias[channel]
		}
		if d.Activated {
			block[kernel.Bend][lane] = d.slope[channel] - 1
		}
		each := len(d.weights) / out.Channels
		filter := d.weights[channel*each:][:each]
		switch d.Op {
		case opPointwise:
			for i, w := range filter {
				block[kernel.Weights+i][lane] = w
			}
		case opBytes:
			packBytes(block, lane, filter)
		case opDepthwise:
			for i := range each {
				block[kernel.Weights+i][lane] = d.weights[i*out.Channels+channel]
			}
		case opConv:
			packIntegers(block, lane, d.runs(filter, in), 1, inputLimit)
		case opWinograd:
			packIntegers(block, lane, winogradFilter(filter, in.Channels, d.depth(in)), winogradTerms, 4*inputLimit)
		}
	}
	if d.Op == opBytes {
		for block := range slices.Chunk(blocks, size) {
			d.Load = max(d.Load, kernel.Load(kernel.View[kernel.Quads](block[kernel.Weights+1:])))
		}
	}
	return blocks
}

// packBytes rounds one channel's weights to 8 bits.
func packBytes(block []kernel.Vector, lane int, weights []float32) {
	lowest, highest := float64(slices.Min(weights)), float64(slices.Max(weights))
	step := max(lowest/math.MinInt8, highest/math.MaxInt8)
	if step == 0 {
		return
	}
	// Weights that were once bytes, scaled by a power of two, lose nothing.
	exact := false
	for grid := math.Exp2(math.Ceil(math.Log2(step))); grid <= max(-lowest, highest); grid *= 2 {
		if !slices.ContainsFunc(weights, func(w float32) bool { return math.Remainder(float64(w), grid) != 0 }) {
			step, exact = grid, true
		}
	}
	alone := make([]kernel.Quads, ceilDiv(len(weights), 4))
	for ; ; step *= 1.02 {
		for i, w := range weights {
			alone[i/4][lane][i%4] = int8(math.Round(float64(w) / step))
		}
		if exact || kernel.Load(alone) <= usualLoad {
			break
		}
	}
	block[kernel.Scale][lane] = float32(step)
	totals, quads := &kernel.View[[lanes]int32](block)[kernel.Weights], kernel.View[kernel.Quads](block[kernel.Weights+1:])
	for i := range alone {
		quads[i][lane] = alone[i][lane]
		for _, w := range alone[i][lane] {
			totals[lane] += int32(w)
		}
	}
}

// runs lays a filter out as the padded input under it lies.
func (d *draft) runs(filter []float32, in Shape) []float64 {
	run, depth := 2*d.pairs(in), d.depth(in)
	laid := make([]float64, d.Size*run)
	for i, w := range filter {
		pixel := i / in.Channels
		laid[pixel/d.Size*run+pixel%d.Size*depth+i%in.Channels] = float64(w)
	}
	return laid
}

// winogradFilter returns G g G' for each input channel, term by term (Lavin and
// Gray, "Fast Algorithms for Convolutional Neural Networks", section 4.1).
func winogradFilter(filter []float32, channels, depth int) []float64 {
	g := [4][3]float64{{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}
	terms := make([]float64, winogradTerms*depth)
	for term := range winogradTerms {
		for i, w := range filter {
			pixel := i / channels
			terms[term*depth+i%channels] += g[term/4][pixel/3] * g[term%4][pixel%3] * float64(w)
		}
	}
	return terms
}

// packIntegers rounds one channel's weights, which feed the given number of
// separate sums, as finely as it can without any input making a sum overflow.
func packIntegers(block []kernel.Vector, lane int, weights []float64, sums int, largestInput float64) {
	each := len(weights) / sums
	budget := math.MaxInt32/largestInput - min(float64(each)/2, 1<<16) // Rounding may add a half to each.
	step, smallest := 0.0, math.Inf(1)
	for part := range slices.Chunk(weights, each) {
		total := 0.0
		for _, w := range part {
			if w = math.Abs(w); w > 0 {
				total, step, smallest = total+w, max(step, w/math.MaxInt16), min(smallest, w)
			}
		}
		step = max(step, total/budget)
	}
	if step == 0 {
		return
	}
	// Weights that were once bytes are multiples of the smallest, and lose nothing.
	offGrid := func(w float64) bool { return math.Abs(math.Remainder(w, smallest)) > smallest/1000 }
	if smallest > step && !slices.ContainsFunc(weights, offGrid) {
		step = smallest
	}
	block[kernel.Scale][lane] = float32(step)
	pairs := kernel.View[kernel.Pairs](block[kernel.Weights:])
	for i, w := range weights {
		pairs[i/2][lane][i%2] = int16(math.Round(w / step))
	}
}
