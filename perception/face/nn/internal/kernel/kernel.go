// Package kernel holds the inner loops of the inference engine, in Go and in
// the vector instructions of x86 and arm64. A kernel knows only strides: shapes,
// padding and tiling are its caller's business, and so is staying within the slices.
//
// Tensors are planes of eight channels, a Vector for each pixel. Every count must
// be at least one.
package kernel

import (
	"math"
	"slices"
)

// Lanes is the number of channels in a plane.
const Lanes = 8

// MostPlanes is the most that any kernel fills in one call.
const MostPlanes = 4

// The kernels work on whole tiles of this many pixels.
const (
	PointwiseTile = 6
	ConvolveTile  = 4
	NarrowTile    = 4
)

// Vector is one pixel of one plane.
type Vector = [Lanes]float32

// Pairs is two successive integer weights for each channel of a plane. It is as
// large as a Vector.
type Pairs = [Lanes][2]int16

// Quads is four successive 8-bit weights for each channel of a plane. It is as
// large as a Vector.
type Quads = [Lanes][4]int8

// A plane's parameters are these vectors, in this order.
const (
	Bias    = iota
	Bend    // the activation's slope below zero, less one
	Scale   // of integer weights
	Weights // and all that follow
)

// Set is one implementation of all the kernels.
type Set struct {
	Name string
	// These are the most planes that one call can fill. A call fills a power of two.
	PointwisePlanes, DotPlanes, ConvolvePlanes int
	// ShortSums says that Dot first adds products in 16 bits. See Limit.
	ShortSums bool

	Pointwise func(*Pointwise)
	Narrow    func(*Narrow)
	Dot       func(*Dot)
	Depthwise func(*Depthwise)
	Strided   func(*Depthwise)
	Window    func(*Window)
	Peak      func(*Peak)
	Quantise  func(*Quantise)
	Widen     func(*Widen)
	Convolve  func(*Convolve)
	Spread    func(*Spread)
	Collect   func(*Collect)
}

// Fastest returns the best set that this processor can run.
func Fastest() *Set { return Sets()[0] }

// Limit returns the largest 8-bit input that the set can take with weights of the
// given Load.
func (s *Set) Limit(load int) int32 {
	if s.ShortSums {
		return int32(min(math.MaxInt8, math.MaxInt16/(2*max(load, 1))))
	}
	return math.MaxInt8
}

// Load returns the largest total of weights of one sign that meet in a short sum,
// which is the same half of a channel's two Quads for a plane of input.
func Load(weights []Quads) (load int) {
	for pair := range slices.Chunk(weights, 2) {
		for i := range 2 * Lanes {
			var above, below int
			for _, quads := range pair {
				for _, w := range quads[i/2][i%2*2:][:2] {
					above, below = above+max(int(w), 0), below-min(int(w), 0)
				}
			}
			load = max(load, above, below)
		}
	}
	return load
}

// Target is where sums go: the bias and any residual are added, and the
// activation is applied.
type Target struct {
	Dst      []Vector
	Residual []Vector // nil, or laid out like Dst, which it may be
	Params   []Vector
	// DstNext and ParamsNext lead to the next of DstPlanes, or are zero if there is one.
	DstPlanes, DstNext, ParamsNext int
}

// Pointwise is a 1x1 convolution. Its weights are a vector for each input
// channel.
type Pointwise struct {
	Target
	Src             []Vector
	SrcNext, Planes int // of Src
	Tiles           int
}

// Narrow rounds each pixel to bytes, in Steps of its own that make its largest
// channel Limit. What the bytes mean is for the same set's Dot to know: x86
// multiplies only unsigned inputs, and so adds Limit to them.
type Narrow struct {
	Dst              [][Lanes]int8
	Steps            []float32
	Src              []Vector
	DstNext, SrcNext int
	Planes, Tiles    int
	Limit            int32
}

// Dot is a 1x1 convolution of what Narrow made, in tiles of PointwiseTile. Its
// weights are each channel's total, as int32, and then Quads. Sums are multiplied
// by Scale and their pixel's step.
type Dot struct {
	Target
	Src             [][Lanes]int8
	Steps           []float32
	SrcNext, Planes int // of Src
	Tiles           int
	Limit           int32
}

// Depthwise is a 3x3 filter with a bias over whole rows of one plane, with zeros
// to the left and right. The Strided kernel takes every second row, and every
// second column from Phase, of an even Width. Dst needs room for whole tiles of
// PointwiseTile.
type Depthwise struct {
	Dst, Params []Vector
	// Src begins with the middle of the first three rows. Above is the first of
	// them, and Below the last of the last three.
	Above, Src, Below []Vector
	Rows              int // of Dst
	Width, Phase      int // of Src
	Activated         bool
}

// Tap is one term of a Window: indices from the pixel's place in Src, and in
// Weights.
type Tap struct{ Src, Weight int32 }

// Window is a weighted sum of taps, which may be none, for each pixel of a
// rectangle in one plane. With nil Weights it is their maximum, without bias.
type Window struct {
	Target
	Src, Weights                         []Vector
	Taps                                 []Tap
	Rows, Columns                        int
	DstRow, DstColumn, SrcRow, SrcColumn int
}

// Peak raises Max to the largest magnitudes in Src.
type Peak struct {
	Src []Vector
	Max Vector
}

// Quantise scales and rounds a square plane into an image of integers.
type Quantise struct {
	Dst               []int16
	Src               []Vector
	Side              int
	DstRow, DstColumn int
	Gain              float32
}

// Widen shifts at least WidenLeast bytes left by WidenShift and subtracts Mean,
// which is as long.
type Widen struct {
	Dst, Mean []int16
	Src       []byte
}

// The constants of Widen.
const (
	WidenLeast = 16
	WidenShift = 5
)

// Convolve is a convolution in integers. Each pixel reads Rows runs of Pairs
// pairs from its start in Src, and the weights are Pairs in that order. Sums are
// multiplied by Scale and Gain. A zero Gain stores them unfinished, as the bits
// of int32.
type Convolve struct {
	Target
	Src                 []int16
	Starts              []int32 // whole tiles
	Rows, SrcRow, Pairs int
	// Ahead, if it is not zero, leads from Params to weights that are needed
	// next. Four tiles give the time to fetch as many as this call reads.
	Ahead int
	Gain  float32
}

// SpreadChannels divides the channels of a Spread.
const SpreadChannels = 16

// Spread is the input transform of Winograd's F(2x2, 3x3). It turns the 4x4
// pixels at each start into one pixel in each of 16 images.
type Spread struct {
	Dst, Src                  []int16
	Starts                    []int32
	Channels, SrcRow, DstNext int
}

// Collect is the output transform for one plane. It turns a pixel from each of
// 16 planes of unfinished sums into 2x2 pixels at the given places.
type Collect struct {
	Target
	Src     []Vector
	Places  [][4]int32
	SrcNext int
	Gain    float32
}
