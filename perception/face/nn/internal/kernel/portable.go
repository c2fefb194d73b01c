package kernel

import (
	"math"
	"unsafe"
)

// Portable is the set in plain Go, which defines what the others must compute.
var Portable = Set{
	Name: "Go", PointwisePlanes: 1, DotPlanes: 1, ConvolvePlanes: 1,
	Pointwise: pointwise, Narrow: narrow, Dot: dot, Window: window,
	Depthwise: func(k *Depthwise) { depthwise(k, 1) }, Strided: func(k *Depthwise) { depthwise(k, 2) },
	Peak: peak, Quantise: quantise, Widen: widen, Convolve: convolve, Spread: spread, Collect: collect,
}

// View returns the memory of s as another type of plain numbers.
func View[To, From any](s []From) []To {
	size := uintptr(len(s)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size/unsafe.Sizeof(*new(To)))
}

// finish stores a sum that already has its bias.
func (t *Target) finish(at int, sum *Vector) {
	if t.Residual != nil {
		for c, x := range &t.Residual[at] {
			sum[c] += x
		}
	}
	dst, bend := &t.Dst[at], &t.Params[Bend]
	for c, x := range sum {
		if x < 0 {
			x += x * bend[c]
		}
		dst[c] = x
	}
}

func (t *Target) finishScaled(at int, sum *Vector, gain float32) {
	scale, bias := &t.Params[Scale], &t.Params[Bias]
	for c := range sum {
		sum[c] = sum[c]*(scale[c]*gain) + bias[c]
	}
	t.finish(at, sum)
}

func (t *Target) finishIntegers(at int, sums *[Lanes]int32, gain float32) {
	var sum Vector
	for c, s := range sums {
		sum[c] = float32(s)
	}
	t.finishScaled(at, &sum, gain)
}

func pointwise(k *Pointwise) {
	for at := range k.Tiles * PointwiseTile {
		b := &k.Params[Bias]
		s0, s1, s2, s3, s4, s5, s6, s7 := b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]
		for plane := range k.Planes {
			weights := (*[Lanes]Vector)(k.Params[Weights+plane*Lanes:])
			for c, x := range &k.Src[plane*k.SrcNext+at] {
				w := &weights[c]
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
				s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
			}
		}
		k.finish(at, &Vector{s0, s1, s2, s3, s4, s5, s6, s7})
	}
}

// leastPeak keeps a pixel of zeros from dividing by zero. These are the bits of 2^-64.
const leastPeak = 0x1f800000

func narrow(k *Narrow) {
	for at := range k.Tiles * NarrowTile {
		bits := uint32(leastPeak) // Without their signs, floats are ordered as integers are.
		for plane := range k.Planes {
			for _, x := range &k.Src[plane*k.SrcNext+at] {
				bits = max(bits, math.Float32bits(x)&math.MaxInt32)
			}
		}
		peak := math.Float32frombits(bits)
		k.Steps[at] = peak / float32(k.Limit)
		gain := float32(k.Limit) / peak
		for plane := range k.Planes {
			dst := &k.Dst[plane*k.DstNext+at]
			for c, x := range &k.Src[plane*k.SrcNext+at] {
				dst[c] = int8(math.Float32bits(x*gain + 0x1.8p23)) // The sum's last bit is worth one.
			}
		}
	}
}

func dot(k *Dot) {
	weights := View[[2]Quads](k.Params[Weights+1:])[:k.Planes]
	for at := 0; at < k.Tiles*PointwiseTile; at += 2 {
		var first, second [Lanes]int32
		for plane := range weights {
			pixels := (*[2][Lanes]int8)(k.Src[plane*k.SrcNext+at:])
			dotQuads(&first, &second, (*[4]int8)(pixels[0][:]), (*[4]int8)(pixels[1][:]), &weights[plane][0])
			dotQuads(&first, &second, (*[4]int8)(pixels[0][4:]), (*[4]int8)(pixels[1][4:]), &weights[plane][1])
		}
		for c := range first {
			first[c] -= second[c] << 16
		}
		k.finishIntegers(at, &first, k.Steps[at])
		k.finishIntegers(at+1, &second, k.Steps[at+1])
	}
}

// dotQuads multiplies two pixels at once, in the halves of a word, which each hold
// two products. It adds the whole words to both, and their upper halves to upper.
func dotQuads(both, upper *[Lanes]int32, x, y *[4]int8, quads *Quads) {
	a, b := int32(x[0])+int32(y[0])<<16, int32(x[1])+int32(y[1])<<16
	c, d := int32(x[2])+int32(y[2])<<16, int32(x[3])+int32(y[3])<<16
	for lane := range quads {
		w := &quads[lane]
		s, t := a*int32(w[0])+b*int32(w[1]), c*int32(w[2])+d*int32(w[3])
		both[lane] += s + t
		upper[lane] += (s+1<<15)>>16 + (t+1<<15)>>16
	}
}

func addProduct(sum, a, b *Vector) {
	sum[0], sum[1], sum[2], sum[3] = sum[0]+a[0]*b[0], sum[1]+a[1]*b[1], sum[2]+a[2]*b[2], sum[3]+a[3]*b[3]
	sum[4], sum[5], sum[6], sum[7] = sum[4]+a[4]*b[4], sum[5]+a[5]*b[5], sum[6]+a[6]*b[6], sum[7]+a[7]*b[7]
}

func depthwise(k *Depthwise, stride int) {
	target, above, at := Target{Dst: k.Dst, Params: k.Params}, k.Above, 0
	for y := range k.Rows {
		rows := [3][]Vector{above, k.Src[y*stride*k.Width:], k.Below}
		if y+1 < k.Rows {
			rows[2] = rows[1][k.Width:]
		}
		for x := k.Phase; x < k.Width; x, at = x+stride, at+1 {
			sum := k.Params[Bias]
			for i, row := range rows {
				for from := max(x-1, 0); from < min(x+2, k.Width); from++ {
					addProduct(&sum, &row[from], &k.Params[Weights+3*i+from-x+1])
				}
			}
			target.finish(at, &sum)
		}
		above = rows[stride]
	}
}

func window(k *Window) {
	for y := range k.Rows {
		for x := range k.Columns {
			from, sum := y*k.SrcRow+x*k.SrcColumn, k.Params[Bias]
			for i, tap := range k.Taps {
				switch v := &k.Src[from+int(tap.Src)]; {
				case k.Weights != nil:
					addProduct(&sum, v, &k.Weights[tap.Weight])
				case i == 0:
					sum = *v
				default:
					for c := range sum {
						sum[c] = max(sum[c], v[c])
					}
				}
			}
			k.finish(y*k.DstRow+x*k.DstColumn, &sum)
		}
	}
}

func peak(k *Peak) {
	for i := range k.Src {
		for c, x := range &k.Src[i] {
			k.Max[c] = max(k.Max[c], x, -x)
		}
	}
}

func quantise(k *Quantise) {
	for y := range k.Side {
		for x := range k.Side {
			dst := k.Dst[y*k.DstRow+x*k.DstColumn:][:Lanes]
			for c, v := range &k.Src[y*k.Side+x] {
				dst[c] = int16(math.RoundToEven(float64(v * k.Gain)))
			}
		}
	}
}

func widen(k *Widen) {
	for i, v := range k.Src {
		k.Dst[i] = int16(v)<<WidenShift - k.Mean[i]
	}
}

func convolve(k *Convolve) {
	weights := View[Pairs](k.Params[Weights:])
	for at, start := range k.Starts {
		var sums [Lanes]int32
		for row := range k.Rows {
			accumulate(&sums, View[[2]int16](k.Src[int(start)+row*k.SrcRow:])[:k.Pairs], weights[row*k.Pairs:])
		}
		if k.Gain == 0 {
			View[[Lanes]int32](k.Dst)[at] = sums
		} else {
			k.finishIntegers(at, &sums, k.Gain)
		}
	}
}

func accumulate(sums *[Lanes]int32, src [][2]int16, weights []Pairs) {
	weights = weights[:len(src)]
	for c := 0; c < Lanes; c += 4 { // Four sums fit a 32-bit processor's registers.
		var s0, s1, s2, s3 int32
		for i := range src {
			a, b, w := int32(src[i][0]), int32(src[i][1]), (*[4][2]int16)(weights[i][c:])
			s0 += a*int32(w[0][0]) + b*int32(w[0][1])
			s1 += a*int32(w[1][0]) + b*int32(w[1][1])
			s2 += a*int32(w[2][0]) + b*int32(w[2][1])
			s3 += a*int32(w[3][0]) + b*int32(w[3][1])
		}
		sums[c], sums[c+1], sums[c+2], sums[c+3] = sums[c]+s0, sums[c+1]+s1, sums[c+2]+s2, sums[c+3]+s3
	}
}

func spread(k *Spread) {
	line := func(a, b, c, d int16) [4]int16 { return [4]int16{a - c, b + c, c - b, b - d} }
	for tile, start := range k.Starts {
		for c := range k.Channels {
			var columns [4][4]int16
			for x := range columns {
				src := k.Src[int(start)+x*k.Channels+c:]
				columns[x] = line(src[0], src[k.SrcRow], src[2*k.SrcRow], src[3*k.SrcRow])
			}
			for y := range 4 {
				for x, v := range line(columns[0][y], columns[1][y], columns[2][y], columns[3][y]) {
					k.Dst[(4*y+x)*k.DstNext+tile*k.Channels+c] = v
				}
			}
		}
	}
}

func collect(k *Collect) {
	line := func(a, b, c, d float32) (float32, float32) { return a + b + c, b - c - d }
	src := View[[Lanes]int32](k.Src)
	for tile, places := range k.Places {
		var sums [4]Vector
		for c := range Lanes {
			var upper, lower [4]float32
			for x := range 4 {
				at := func(y int) float32 { return float32(src[(4*y+x)*k.SrcNext+tile][c]) }
				upper[x], lower[x] = line(at(0), at(1), at(2), at(3))
			}
			sums[0][c], sums[1][c] = line(upper[0], upper[1], upper[2], upper[3])
			sums[2][c], sums[3][c] = line(lower[0], lower[1], lower[2], lower[3])
		}
		for i, at := range places {
			k.finishScaled(int(at), &sums[i], k.Gain)
		}
	}
}
