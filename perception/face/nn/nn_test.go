package nn

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

// dense is a tensor by row, column and channel, computed the obvious way.
type dense struct {
	Shape
	numbers []float64
}

func fill(s Shape, f func(y, x, c int) float64) dense {
	d := dense{s, make([]float64, s.Side*s.Side*s.Channels)}
	for i := range d.numbers {
		d.numbers[i] = f(i/s.Channels/s.Side, i/s.Channels%s.Side, i%s.Channels)
	}
	return d
}

func (d dense) at(y, x, c int) float64 {
	if c >= d.Channels {
		return 0
	}
	return d.numbers[(y*d.Side+x)*d.Channels+c]
}

// under visits the pixels that lie under an output's window.
func (d dense) under(w Window, y, x int, visit func(tap, y, x int)) {
	for tap := range w.Size * w.Size {
		if y, x := y*w.Stride-w.Before+tap/w.Size, x*w.Stride-w.Before+tap%w.Size; min(y, x) >= 0 && max(y, x) < d.Side {
			visit(tap, y, x)
		}
	}
}

// twin builds a random graph and, beside it, its values for one picture.
type twin struct {
	*rand.Rand
	g      *Graph
	rgb    []byte
	values []dense
}

func newTwin(seed uint64, inBytes bool) *twin {
	t := &twin{Rand: rand.New(rand.NewPCG(seed, 1))}
	input := Input{Side: 8 + t.IntN(16), Mean: [3]float32{120.25, 99, 0}, Scale: 1.0 / 128}
	t.g = NewGraph(input)
	t.g.Bytes = inBytes
	t.values = []dense{fill(t.g.Shape(Picture), func(_, _, c int) float64 {
		t.rgb = append(t.rgb, byte(t.Uint32()))
		return float64((float32(t.rgb[len(t.rgb)-1]) - input.Mean[c]) * input.Scale)
	})}
	t.conv(Picture, t.window(Picture))
	t.separable(1)
	for range 8 {
		t.grow()
	}
	return t
}

func (t *twin) numbers(count int, size float64) []float32 {
	numbers := make([]float32, count)
	for i := range numbers {
		numbers[i] = float32(t.NormFloat64() * size)
	}
	return numbers
}

func (t *twin) window(v Value) Window {
	size := 1 + t.IntN(min(5, t.g.Shape(v).Side))
	return []Window{identity, same3x3, {size, 1 + t.IntN(2), t.IntN(size), t.IntN(size)}}[t.IntN(3)]
}

func (t *twin) define(v Value, f func(y, x, c int) float64) Value {
	t.values = append(t.values, fill(t.g.Shape(v), f))
	return v
}

func (t *twin) conv(v Value, w Window) {
	in, channels := t.values[v], []int{3, 8, 12, 16, 20, 32, 52}[t.IntN(7)]
	each := w.Size * w.Size * in.Channels
	weights, bias := t.numbers(channels*each, 1/math.Sqrt(float64(each))), t.numbers(channels, 1)
	t.define(t.g.Conv(v, w, weights, bias), func(y, x, c int) float64 {
		sum := float64(bias[c])
		in.under(w, y, x, func(tap, y, x int) {
			for i, weight := range weights[c*each+tap*in.Channels:][:in.Channels] {
				sum += float64(weight) * in.at(y, x, i)
			}
		})
		return sum
	})
}

func (t *twin) depthwise(v Value, w Window) Value {
	in := t.values[v]
	weights, bias := t.numbers(w.Size*w.Size*in.Channels, 1/float64(w.Size)), t.numbers(in.Channels, 1)
	return t.define(t.g.Depthwise(v, w, weights, bias), func(y, x, c int) float64 {
		sum := float64(bias[c])
		in.under(w, y, x, func(tap, y, x int) { sum += float64(weights[tap*in.Channels+c]) * in.at(y, x, c) })
		return sum
	})
}

func (t *twin) prelu(v Value) Value {
	in := t.values[v]
	slope := t.numbers(in.Channels, 0.5)
	return t.define(t.g.PReLU(v, slope), func(y, x, c int) float64 { return max(in.at(y, x, c), 0) + float64(slope[c])*min(in.at(y, x, c), 0) })
}

// separable adds the layers that a pointwise one may run strip by strip.
func (t *twin) separable(v Value) {
	windows := []Window{same3x3, {3, 2, 1, 1}, {3, 2, 0, 1}, {3, 2, 1, 0}}
	if v = t.depthwise(v, windows[t.IntN(min(t.g.Shape(v).Side, len(windows)))]); t.IntN(2) == 0 {
		v = t.prelu(v)
	}
	t.conv(v, identity)
}

func (t *twin) grow() {
	v := Value(len(t.values) - 1)
	in, w := t.values[v], t.window(v)
	switch kind := t.IntN(12); {
	case kind < 2:
		t.conv(v, w)
	case kind == 2:
		t.separable(v)
	case kind == 3:
		t.depthwise(v, w)
	case kind == 4:
		t.define(t.g.MaxPool(v, w), func(y, x, c int) float64 {
			most := math.Inf(-1)
			in.under(w, y, x, func(_, y, x int) { most = max(most, in.at(y, x, c)) })
			return most
		})
	case kind == 5:
		w.After += t.IntN(2)
		t.define(t.g.MeanPool(v, w), func(y, x, c int) float64 {
			var sum, count float64
			in.under(w, y, x, func(_, y, x int) { sum, count = sum+in.at(y, x, c), count+1 })
			return sum / max(count, 1)
		})
	case kind == 6 && in.Side < 12:
		t.define(t.g.Upsample(v), func(y, x, c int) float64 {
			near, far := func(i int) int { return i / 2 }, func(i int) int { return min(max(i/2+i%2*2-1, 0), in.Side-1) }
			return (9*in.at(near(y), near(x), c) + 3*in.at(near(y), far(x), c) + 3*in.at(far(y), near(x), c) + in.at(far(y), far(x), c)) / 16
		})
	case kind == 7 && in.Side <= maxWindow:
		logits := t.define(t.g.MeanPool(v, Window{Size: in.Side, Stride: 1}), func(_, _, c int) (mean float64) {
			in.under(Window{Size: in.Side}, 0, 0, func(_, y, x int) { mean += in.at(y, x, c) / float64(in.Side*in.Side) })
			return mean
		})
		t.define(t.g.Gate(v, logits), func(y, x, c int) float64 { return in.at(y, x, c) / (1 + math.Exp(-t.values[logits].at(0, 0, c))) })
	case kind < 10:
		t.prelu(v)
	default:
		other := Value(1 + slices.IndexFunc(t.values[1:], func(d dense) bool { return d.Side == in.Side }))
		t.define(t.g.Add(v, other), func(y, x, c int) float64 { return in.at(y, x, c) + t.values[other].at(y, x, c) })
	}
}

func (t *twin) encode(tb testing.TB) []byte {
	file, err := t.g.Encode(nil, Value(len(t.values)-1))
	if err != nil {
		tb.Fatal(err)
	}
	return file
}

func plan(t *testing.T, file []byte) *Program {
	network, err := Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	program, err := network.Plan()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// runGuarded runs in an arena full of NaN, and checks that what follows it is untouched.
func runGuarded(t *testing.T, p *Program, rgb []byte) Arena {
	const guard = 4096
	memory := bytes.Repeat([]byte{0xff}, p.Memory()+guard)
	p.Run(NewArena(memory), rgb)
	if bytes.Count(memory[p.Memory():], []byte{0xff}) != guard {
		t.Fatal("the program wrote past its arena")
	}
	return NewArena(memory)
}

// agree runs a program with every set, and allows errors of a share of the peak.
func agree(t *testing.T, seed uint64, program *Program, rgb []byte, want dense, share float64) {
	t.Helper()
	tolerance := share * max(slices.Max(want.numbers), -slices.Min(want.numbers), 1)
	for _, set := range kernel.Sets() {
		program.machine.Set = set
		runGuarded(t, program, rgb)
		for i, x := range want.numbers {
			if got := program.At(0, i/want.Channels, i%want.Channels); !(math.Abs(float64(got)-x) <= tolerance) {
				t.Fatalf("seed %d, %s: number %d of %v is %g, want %g", seed, set.Name, i, want.Shape, got, x)
			}
		}
	}
}

func TestRandomGraphsAgreeWithTheObviousComputation(t *testing.T) {
	seen := map[op]bool{}
	graphs := uint64(150)
	if testing.Short() || testenv.Race {
		graphs = 40
	}
	for seed := range graphs {
		twin := newTwin(seed, false)
		program, want := plan(t, twin.encode(t)), twin.values[len(twin.values)-1]
		for _, n := range twin.g.nodes {
			seen[n.Op] = true
		}
		agree(t, seed, program, twin.rgb, want, 3e-3)
	}
	if len(seen) != 8 {
		t.Errorf("the graphs used only %v", seen)
	}
}

func TestIntegerSumsCannotOverflow(t *testing.T) {
	const side, channels = 8, 512
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }
	for _, w := range []Window{same3x3, {3, 2, 1, 1}} {
		g := NewGraph(Input{Side: side, Scale: 1})
		wide := g.Conv(Picture, identity, ones(3*channels), make([]float32, channels))
		weights := ones(9 * channels)
		weights[0] = 1.37 // off any grid
		file, err := g.Encode(nil, g.Conv(wide, w, weights, []float32{0}))
		if err != nil {
			t.Fatal(err)
		}
		program := plan(t, file)
		runGuarded(t, program, bytes.Repeat([]byte{255}, 3*side*side))
		if got, want := program.At(0, side/w.Stride+1, 0), float32(3*255*9*channels); got < 0.98*want || got > 1.02*want {
			t.Errorf("window %v: got %g, want %g", w, got, want)
		}
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	for seed := range uint64(20) {
		twin := newTwin(seed, seed%2 == 0)
		program := plan(t, twin.encode(t))
		arena := runGuarded(t, program, twin.rgb)
		if n := testing.AllocsPerRun(2, func() { program.Run(arena, twin.rgb) }); n != 0 {
			t.Fatalf("seed %d: %g allocations", seed, n)
		}
	}
}

func sealed(content []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(content), crc32.ChecksumIEEE(content))
}

func TestDamagedFilesAreRefused(t *testing.T) {
	file := newTwin(1, false).encode(t)
	content, flipped := file[:len(file)-crc32.Size], bytes.Clone(file)
	flipped[len(file)-100] ^= 1
	edit := func(from, to string) []byte { return sealed(bytes.Replace(content, []byte(from), []byte(to), 1)) }
	for want, damaged := range map[string][]byte{
		"not a network":    nil,
		"cut short":        file[:len(file)/2],
		"checksum":         flipped,
		"version 7":        edit(`"version":1`, `"version":7`),
		"unknown operator": edit(`"conv"`, `"cone"`),
		"later layer":      edit(`"input":1`, `"input":9`),
		"more weights":     sealed(content[:len(content)-vectorBytes]),
	} {
		if _, err := Parse(damaged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzParse mends the checksum, so that the graph's own checks are what is tried.
func FuzzParse(f *testing.F) {
	for seed := range uint64(4) {
		text, _, _ := bytes.Cut(newTwin(seed, true).encode(f)[len(magic):], []byte("\n"))
		f.Add(string(text))
	}
	weights := strings.Repeat("\x01", 200_000)
	f.Fuzz(func(t *testing.T, text string) {
		network, err := Parse(sealed([]byte(magic + text + "\n" + weights)))
		if err != nil {
			return
		}
		if program, err := network.Plan(); err == nil && program.Memory() < 1<<20 {
			runGuarded(t, program, make([]byte, 3*program.Side()*program.Side()))
		}
	})
}
