package weights

import "example.org/edge-agent/perception/face/nn"

var (
	pixelwise = nn.Window{Size: 1, Stride: 1}
	same3x3   = nn.Window{Size: 3, Stride: 1, Before: 1, After: 1}
)

func globalMean(g *nn.Graph, x nn.Value) nn.Value {
	return g.MeanPool(x, nn.Window{Size: g.Shape(x).Side, Stride: 1})
}

// transpose moves a tensor's last index, which has the given range, to the front.
func transpose(numbers []float32, last int) []float32 {
	moved, each := make([]float32, len(numbers)), len(numbers)/last
	for i, x := range numbers {
		moved[i%last*each+i/last] = x
	}
	return moved
}

// channelsLast reorders square filters that are indexed by output channel, input
// channel, row and column, as the engine takes them.
func channelsLast(filters []float32, outputs, side int) (moved []float32) {
	each := len(filters) / outputs
	for i := range outputs {
		moved = append(moved, transpose(filters[i*each:][:each], side*side)...)
	}
	return moved
}
