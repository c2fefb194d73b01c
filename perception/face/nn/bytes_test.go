package nn

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// TestBytesAgreeExactlyWhereNothingIsRounded gives an 8-bit layer weights on a
// grid, and inputs that are all at their pixel's peak or zero. Every sum is then
// exact, unless one saturates or overflows, which the extreme seeds invite.
func TestBytesAgreeExactlyWhereNothingIsRounded(t *testing.T) {
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 2))
		side, inputs, outputs := 8+r.IntN(12), 17+r.IntN(60), 17+r.IntN(60)
		draw := func(count int, f func() int) (numbers []float32) {
			for range count {
				numbers = append(numbers, float32(f()))
			}
			return numbers
		}
		signs, weights := draw(inputs, func() int { return r.IntN(3) - 1 }), draw(inputs*outputs, func() int { return r.IntN(256) - 128 })
		if seed < 4 {
			signs, weights = draw(inputs, func() int { return int(seed%2)*2 - 1 }), draw(inputs*outputs, func() int { return int(seed/2)*255 - 128 })
		}
		var spread []float32 // Each channel is the red one, its negative or zero.
		for _, sign := range signs {
			spread = append(spread, sign, 0, 0)
		}
		bias, rgb := draw(outputs, func() int { return r.IntN(1000) }), make([]byte, 3*side*side)
		for i := range rgb[3:] {
			rgb[3+i] = byte(r.Uint32())
		}

		g := NewGraph(Input{Side: side, Scale: 1})
		g.Bytes = true
		x := g.Conv(Picture, identity, spread, make([]float32, inputs))
		y := g.Conv(x, identity, weights, bias)
		if g.nodes[y-1].Op != opBytes {
			t.Fatal("the layer is not in bytes")
		}
		if inputs > outputs {
			x = g.Conv(Picture, identity, spread[:3*outputs], make([]float32, outputs))
		}
		file, err := g.Encode(nil, g.PReLU(g.Add(y, x), slices.Repeat([]float32{0.5}, outputs)))
		if err != nil {
			t.Fatal(err)
		}
		want := fill(Shape{side, outputs}, func(y, x, c int) float64 {
			var sum float32
			for i, sign := range signs {
				if sum += sign * weights[c*inputs+i]; i == c {
					sum += sign
				}
			}
			v := float64(sum*float32(rgb[3*(y*side+x)]) + bias[c])
			return max(v, v/2)
		})
		agree(t, seed, plan(t, file), rgb, want, 1e-6)
	}
}

func TestRandomGraphsInBytesAgreeRoughly(t *testing.T) {
	for seed, tried := uint64(0), 0; tried < 12; seed++ {
		if twin := newTwin(seed, true); slices.ContainsFunc(twin.g.nodes, func(d draft) bool { return d.Op == opBytes }) {
			agree(t, seed, plan(t, twin.encode(t)), twin.rgb, twin.values[len(twin.values)-1], 0.05)
			tried++
		}
	}
}
