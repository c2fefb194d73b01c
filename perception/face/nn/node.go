package nn

import (
	"errors"
	"fmt"

	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

// Limits that keep every size within 32 bits.
const (
	minSide     = 8 // of the picture
	maxSide     = 1024
	maxChannels = 4096
	maxWindow   = 32
	maxLoad     = 4 * 128
	maxNodes    = 2000
	maxBytes    = 256 << 20 // of the parameters, and of the arena
)

const (
	lanes       = kernel.Lanes
	vectorBytes = 4 * lanes
)

type op string

const (
	opConv      op = "conv"
	opPointwise op = "pointwise"
	opBytes     op = "pointwise8"
	opWinograd  op = "winograd"
	opDepthwise op = "depthwise"
	opMax       op = "max"
	opMean      op = "mean"
	opUpsample  op = "upsample"
	opGate      op = "gate"
)

// none stands for no residual, which the picture can never be.
const none = Picture

var errRawPicture = errors.New("only a convolution can read the picture")

// node is an operator with the sum and activation that follow it.
type node struct {
	Op       op    `json:"op"`
	Input    Value `json:"input"`
	Residual Value `json:"residual,omitempty"`
	Gate     Value `json:"gate,omitempty"` // the logits of a gate
	Window
	Channels  int  `json:"channels,omitempty"` // of a convolution
	Activated bool `json:"activated,omitempty"`
	Load      int  `json:"load,omitempty"` // of 8-bit weights, as kernel.Load gives it
}

func (in Input) check() error {
	for _, mean := range in.Mean {
		if !(0 <= mean && mean <= 255) {
			return errors.New("the input's mean must be from 0 to 255")
		}
	}
	if in.Side < minSide || in.Side > maxSide || !(in.Scale >= 1e-6 && in.Scale <= 1e6) {
		return fmt.Errorf("the input needs a side from %d to %d and a positive scale", minSide, maxSide)
	}
	return nil
}

// reads returns the values that a node reads, with none for those that it lacks.
func (n *node) reads() []Value { return []Value{n.Input, n.Residual, n.Gate} }

func (s Shape) planes() int { return ceilDiv(s.Channels, lanes) }

// pitch returns the vectors from one plane to the next. The spare ones take what
// the last tile writes past the end.
func (s Shape) pitch() int {
	return roundUp(s.Side*s.Side, kernel.PointwiseTile) + kernel.PointwiseTile
}

func winogradFits(in Shape) bool { return in.planes()*lanes%kernel.SpreadChannels == 0 }

// shape checks a node against the shapes of the values before it, and returns its
// own. The kernels check no bounds, so whatever they rely on is checked here.
func (n *node) shape(before []Shape) (Shape, error) {
	if len(before) > maxNodes {
		return Shape{}, fmt.Errorf("a network may have %d layers", maxNodes)
	}
	if min(n.Input, n.Residual, n.Gate) < 0 || int(max(n.Input, n.Residual, n.Gate)) >= len(before) {
		return Shape{}, errors.New("it reads a later layer")
	}
	in, w := before[n.Input], n.Window
	if min(w.Size, w.Stride) < 1 || min(w.Before, w.After) < 0 || max(w.Size, w.Stride, w.Before, w.After) > maxWindow || in.Side+w.Before+w.After < w.Size {
		return Shape{}, fmt.Errorf("its window %v does not suit %d pixels", w, in.Side)
	}
	out, suits := Shape{(in.Side+w.Before+w.After-w.Size)/w.Stride + 1, in.Channels}, true
	switch n.Op {
	case opConv:
		out.Channels = n.Channels
	case opPointwise, opBytes:
		out.Channels, suits = n.Channels, w == identity
	case opWinograd:
		out.Channels, suits = n.Channels, w == same3x3 && winogradFits(in)
	case opMax:
		suits = max(w.Before, w.After) < w.Size
	case opUpsample:
		out.Side = 2 * in.Side
	case opGate:
		if suits = w == identity; before[n.Gate] != (Shape{1, in.Channels}) {
			return Shape{}, fmt.Errorf("it gates %v by %v", in, before[n.Gate])
		}
	case opDepthwise, opMean:
	default:
		return Shape{}, fmt.Errorf("unknown operator %q", n.Op)
	}
	switch residual := before[n.Residual]; {
	case !suits:
		return Shape{}, fmt.Errorf("its window %v does not suit %s", w, n.Op)
	case n.Load < 0 || n.Load > maxLoad:
		return Shape{}, errors.New("the load of its weights is impossible")
	case n.Input == Picture && n.Op != opConv:
		return Shape{}, errRawPicture
	case out.Side > maxSide || out.Channels < 1 || out.Channels > maxChannels || out.pitch()*out.planes() > maxBytes/vectorBytes:
		return Shape{}, fmt.Errorf("its output %v is too large or empty", out)
	case n.Residual != none && (residual.Side != out.Side || residual.Channels > out.Channels):
		return Shape{}, fmt.Errorf("it adds %v to %v", residual, out)
	}
	return out, nil
}

// depth returns the channels of a pixel as an integer convolution reads it.
func (n *node) depth(in Shape) int {
	if n.Input == Picture {
		return in.Channels
	}
	return in.planes() * lanes
}

// pairs returns the pairs of integers under one row of a convolution's window.
func (n *node) pairs(in Shape) int { return ceilDiv(n.Size*n.depth(in), 2) }

// block returns the vectors of parameters that each output plane has.
func (n *node) block(in Shape) int {
	switch n.Op {
	case opConv:
		return kernel.Weights + n.Size*n.pairs(in)
	case opPointwise:
		return kernel.Weights + n.depth(in)
	case opBytes:
		return kernel.Weights + 1 + n.depth(in)/4
	case opWinograd:
		return kernel.Weights + winogradTerms*n.depth(in)/2
	case opDepthwise:
		return kernel.Weights + n.Size*n.Size
	}
	return kernel.Weights
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
