// Package nn runs small convolutional networks on square RGB pictures.
//
// A [Graph] describes a network, and [Graph.Encode] fuses its operators and packs
// its weights into a file. [Parse] uses such a file where it lies, so it can be
// mapped from disk. [Network.Plan] lays every tensor out in one arena, which
// several programs may share, and [Program.Run] allocates nothing.
//
// Tensors are float32, and so are depthwise convolutions. 1x1 convolutions are too,
// unless [Graph.Bytes] lets them run in 8-bit integers, scaled to each pixel: each
// such layer then errs by about a hundredth, and not the same on every processor.
// The others run in 16-bit integers, scaled to each tensor as it is computed, and use
// Winograd's F(2x2, 3x3) where that pays. They err by a few thousandths of its peak.
package nn

import (
	"errors"
	"fmt"
	"slices"
)

// Value is a tensor in a graph.
type Value int

// Picture is a graph's input.
const Picture Value = 0

// Window says how a filter slides, the same way across and down.
type Window struct {
	Size   int `json:"size"`
	Stride int `json:"stride"`
	Before int `json:"before,omitempty"` // padding above and to the left
	After  int `json:"after,omitempty"`
}

var (
	identity = Window{Size: 1, Stride: 1}
	same3x3  = Window{3, 1, 1, 1}
)

// Input says what a network is shown: (RGB - Mean) * Scale, from bytes.
type Input struct {
	Side  int        `json:"side"`
	Mean  [3]float32 `json:"mean"`
	Scale float32    `json:"scale"`
}

// Shape is the size of a square tensor.
type Shape struct{ Side, Channels int }

// Graph is a network under construction. The first mistake is kept, and
// returned by Encode.
type Graph struct {
	// Bytes lets the 1x1 convolutions that are added while it is set run in 8-bit
	// integers, where that pays.
	Bytes bool

	input  Input
	shapes []Shape // by value
	nodes  []draft // node i yields value i + 1
	err    error
}

// draft is a node with its parameters as they were given.
type draft struct {
	node
	weights, bias, slope []float32
}

// NewGraph returns a graph that holds only its input.
func NewGraph(input Input) *Graph {
	return &Graph{input: input, shapes: []Shape{{input.Side, 3}}, err: input.check()}
}

// Shape returns the size of a value.
func (g *Graph) Shape(v Value) Shape { return g.shapes[v] }

// Err returns the first mistake so far.
func (g *Graph) Err() error { return g.err }

// Conv adds a convolution with a channel for each bias. Its weights are indexed
// by output channel, row, column and input channel.
func (g *Graph) Conv(x Value, w Window, weights, bias []float32) Value {
	op, in := opConv, g.Shape(x)
	switch {
	case x == Picture:
	// With fewer channels or one pixel, rounding the input costs what it saves.
	case w == identity && g.Bytes && in.Side > 1 && min(in.Channels, len(bias)) > 2*lanes:
		op = opBytes
	case w == identity:
		op = opPointwise
	// On fewer pixels, reading Winograd's larger weights costs more than it saves.
	case w == same3x3 && in.Side >= 8 && winogradFits(in):
		op = opWinograd
	}
	g.count("weights", weights, len(bias)*w.Size*w.Size*in.Channels)
	return g.add(draft{node: node{Op: op, Input: x, Window: w, Channels: len(bias)}, weights: weights, bias: bias})
}

// Depthwise adds a filter for each channel. Its weights are indexed by row,
// column and channel.
func (g *Graph) Depthwise(x Value, w Window, weights, bias []float32) Value {
	g.count("weights", weights, w.Size*w.Size*g.Shape(x).Channels)
	g.count("biases", bias, g.Shape(x).Channels)
	return g.add(draft{node: node{Op: opDepthwise, Input: x, Window: w}, weights: weights, bias: bias})
}

// MaxPool adds the maximum over a window, padding aside.
func (g *Graph) MaxPool(x Value, w Window) Value {
	return g.add(draft{node: node{Op: opMax, Input: x, Window: w}})
}

// MeanPool adds the mean over a window, padding aside.
func (g *Graph) MeanPool(x Value, w Window) Value {
	return g.add(draft{node: node{Op: opMean, Input: x, Window: w}})
}

// Pad adds a border of zeros.
func (g *Graph) Pad(x Value, before, after int) Value {
	return g.MeanPool(x, Window{1, 1, before, after})
}

// Upsample doubles the side by bilinear interpolation between pixel centres.
func (g *Graph) Upsample(x Value) Value {
	return g.add(draft{node: node{Op: opUpsample, Input: x, Window: identity}})
}

// Add adds two tensors of one side. The one with fewer channels is taken to
// have zeros in the rest.
func (g *Graph) Add(a, b Value) Value {
	if g.Shape(a).Channels < g.Shape(b).Channels {
		a, b = b, a
	}
	if b == Picture {
		g.fail(errRawPicture)
	}
	return g.add(draft{node: node{Op: opMean, Input: a, Residual: b, Window: identity}})
}

// Gate multiplies each channel by the sigmoid of that channel of logits, which is
// one pixel.
func (g *Graph) Gate(x, logits Value) Value {
	return g.add(draft{node: node{Op: opGate, Input: x, Gate: logits, Window: identity}})
}

// PReLU multiplies what is negative by its channel's slope.
func (g *Graph) PReLU(x Value, slope []float32) Value {
	g.count("slopes", slope, g.Shape(x).Channels)
	return g.add(draft{node: node{Op: opMean, Input: x, Window: identity, Activated: true}, slope: slope})
}

// ReLU replaces what is negative by zero.
func (g *Graph) ReLU(x Value) Value { return g.PReLU(x, make([]float32, g.Shape(x).Channels)) }

func (g *Graph) add(d draft) Value {
	shape, err := d.shape(g.shapes)
	if g.fail(err); g.err != nil {
		return Picture
	}
	g.nodes, g.shapes = append(g.nodes, d), append(g.shapes, shape)
	return Value(len(g.nodes))
}

func (g *Graph) count(what string, numbers []float32, want int) {
	if len(numbers) != want {
		g.fail(fmt.Errorf("it has %d %s, not %d", len(numbers), what, want))
	}
	if slices.ContainsFunc(numbers, func(x float32) bool { return x*0 != 0 }) {
		g.fail(errors.New("its " + what + " are not all finite"))
	}
}

func (g *Graph) fail(err error) {
	if g.err == nil && err != nil {
		g.err = fmt.Errorf("layer %d: %w", len(g.nodes)+1, err)
	}
}

// fuse folds each sum and activation into the node that feeds it, where nothing
// else reads that node. It returns the remaining nodes, and the outputs among them.
func (g *Graph) fuse(outputs []Value) (fused []draft, kept []Value) {
	nodes := append([]draft{{}}, g.nodes...) // by value; a folded node has no Op
	readers := make([]int, len(nodes))
	for _, n := range g.nodes {
		for _, v := range n.reads() {
			readers[v]++
		}
	}
	for _, v := range outputs {
		readers[v]++
	}
	for v := range nodes {
		n := &nodes[v]
		if n.Op != opMean || n.Window != identity {
			continue
		}
		for _, order := range [][2]Value{{n.Input, n.Residual}, {n.Residual, n.Input}} {
			from, other := order[0], order[1]
			feeder := &nodes[from]
			if from == Picture || readers[from] > 1 || feeder.Activated || g.shapes[from] != g.shapes[v] || other != none && feeder.Residual != none {
				continue
			}
			feeder.Residual, feeder.Activated, feeder.slope = max(feeder.Residual, other), n.Activated, n.slope
			*n, *feeder = *feeder, draft{}
			break
		}
	}
	renamed := make([]Value, len(nodes))
	for v, n := range nodes {
		if n.Op != "" {
			n.Input, n.Residual, n.Gate = renamed[n.Input], renamed[n.Residual], renamed[n.Gate]
			fused = append(fused, n)
			renamed[v] = Value(len(fused))
		}
	}
	for _, v := range outputs {
		kept = append(kept, renamed[v])
	}
	return fused, kept
}
