package nn

import (
	"fmt"
	"math/bits"
	"slices"

	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

// Arena is the memory in which programs run, one at a time.
type Arena []kernel.Vector

// NewArena returns an arena in memory, which must start at a multiple of four
// bytes and runs best from a multiple of 64.
func NewArena(memory []byte) Arena { return kernel.View[kernel.Vector](memory) }

// Instructions names the instruction set that programs use on this processor.
func Instructions() string { return kernel.Fastest().Name }

// Program is a network laid out in an arena. It is not safe for
// concurrent use.
type Program struct {
	side    int
	vectors int // of arena
	layers  []layer
	outputs []tensor
	shapes  []Shape // of the outputs
	machine machine
}

// machine is what a layer works with.
type machine struct {
	*kernel.Set
	arena Arena
	rgb   []byte
}

type layer interface{ run(*machine) }

// tensor is a shape's place in the arena.
type tensor struct {
	Shape
	at int
}

func (t tensor) size() int { return t.planes() * t.pitch() }

// site is what every layer knows: its node, its tensors and its parameters.
type site struct {
	node
	in, out, residual, gate tensor
	params                  []kernel.Vector
	scratch                 int // where its own memory starts in the arena
}

// aim points t at up to most planes of the output, from the given plane and
// pixel, and returns how many planes that is.
func (s *site) aim(t *kernel.Target, m *machine, plane, pixel, most int) int {
	pitch, block := s.out.pitch(), len(s.params)/s.out.planes()
	offset, end := plane*pitch+pixel, s.out.planes()
	t.Dst, t.Residual, t.Params = m.arena[s.out.at+offset:], nil, s.params[plane*block:]
	if plane < s.residual.planes() {
		t.Residual, end = m.arena[s.residual.at+offset:], s.residual.planes()
	}
	t.DstPlanes, t.DstNext, t.ParamsNext = planesAtOnce(most, end-plane), pitch, block
	if t.DstPlanes == 1 {
		t.DstNext, t.ParamsNext = 0, 0
	}
	return t.DstPlanes
}

// planesAtOnce returns how many of the planes that are left one call fills.
func planesAtOnce(most, left int) int { return 1 << (bits.Len(uint(min(most, left))) - 1) }

// Plan lays the network out in an arena.
func (n *Network) Plan() (*Program, error) {
	nodes, shapes := n.header.Nodes, n.shapes
	filters, lastRead := n.schedule()
	p := &Program{side: n.header.Input.Side, machine: machine{Set: kernel.Fastest()}}
	tensors := make([]tensor, len(shapes))
	tensors[Picture].Shape = shapes[Picture]
	var space allocator
	for i, node := range nodes {
		v := Value(i + 1)
		if lastRead[v] < 0 {
			continue
		}
		s := site{node: node, out: tensor{Shape: shapes[v]}, params: n.params[i]}
		var before *filter
		if f := filters[v]; f != none {
			s.Input, before = nodes[f-1].Input, &filter{node: nodes[f-1], params: n.params[f-1]}
		}
		s.in, s.gate = tensors[s.Input], tensors[s.Gate]
		if node.Residual != none {
			s.residual = tensors[node.Residual]
		}
		if s.residual.Shape == s.out.Shape && lastRead[node.Residual] == v && node.Residual != s.Input {
			s.out.at = space.extend(s.residual.at, max(v, lastRead[v]))
		} else {
			s.out.at = space.take(s.out.size(), v, max(v, lastRead[v]))
		}
		tensors[v] = s.out
		p.layers = append(p.layers, n.newLayer(s, before, func(vectors int) int { return space.take(vectors, v, v) }))
		if p.vectors = space.peak; p.vectors > maxBytes/vectorBytes {
			return nil, fmt.Errorf("the network needs more than %d MiB to run", maxBytes>>20)
		}
	}
	for _, v := range n.header.Outputs {
		p.outputs, p.shapes = append(p.outputs, tensors[v]), append(p.shapes, shapes[v])
	}
	return p, nil
}

func (n *Network) newLayer(s site, before *filter, reserve func(vectors int) int) layer {
	switch s.Op {
	case opPointwise, opBytes:
		return newPointwise(s, before, reserve)
	case opConv:
		return newConv(s, n.header.Input, reserve)
	case opWinograd:
		return newWinograd(s, reserve)
	}
	return newSliding(s)
}

// schedule returns, by value, the depthwise filter that a pointwise node runs
// for itself, and the last node to read the value, or -1 for such a filter.
func (n *Network) schedule() (filters, lastRead []Value) {
	h, shapes := &n.header, n.shapes
	count := len(h.Nodes) + 1
	filters, lastRead = make([]Value, count), make([]Value, count)
	readers := make([]int, count)
	for i, n := range h.Nodes {
		for _, v := range n.reads() {
			readers[v], lastRead[v] = readers[v]+1, Value(i+1)
		}
	}
	for _, v := range h.Outputs {
		readers[v], lastRead[v] = readers[v]+1, Value(count)
	}
	for i, n := range h.Nodes {
		if n.Op != opPointwise && n.Op != opBytes || readers[n.Input] > 1 {
			continue
		}
		if f := h.Nodes[n.Input-1]; f.isFilter(shapes[f.Input]) {
			filters[i+1], lastRead[n.Input], lastRead[f.Input] = n.Input, -1, max(lastRead[f.Input], Value(i+1))
		}
	}
	return filters, lastRead
}

// allocator gives out the lowest gap that fits.
type allocator struct {
	leases []lease // in order of place
	peak   int
}

type lease struct {
	at, size int
	until    Value
}

func (a *allocator) take(size int, now, until Value) int {
	a.leases = slices.DeleteFunc(a.leases, func(l lease) bool { return l.until < now })
	size = roundUp(size, alignment/vectorBytes)
	at, i := 0, 0
	for ; i < len(a.leases) && a.leases[i].at-at < size; i++ {
		at = a.leases[i].at + a.leases[i].size
	}
	a.leases, a.peak = slices.Insert(a.leases, i, lease{at, size, until}), max(a.peak, at+size)
	return at
}

func (a *allocator) extend(at int, until Value) int {
	a.leases[slices.IndexFunc(a.leases, func(l lease) bool { return l.at == at })].until = until
	return at
}

// Side returns the side of the pictures that the program takes.
func (p *Program) Side() int { return p.side }

// Memory returns the bytes of arena that the program needs.
func (p *Program) Memory() int { return p.vectors * vectorBytes }

// Outputs returns the shapes of the program's results, which the caller must not
// change.
func (p *Program) Outputs() []Shape { return p.shapes }

// Run computes the outputs for a picture of three bytes a pixel. It panics if
// the arena or the picture is too small.
func (p *Program) Run(arena Arena, rgb []byte) {
	p.machine.arena, p.machine.rgb = arena[:p.vectors], rgb[:3*p.side*p.side]
	for _, l := range p.layers {
		l.run(&p.machine)
	}
}

// At returns one number of an output, whose pixels are counted row by row. It is
// valid until the arena is next used.
func (p *Program) At(output, pixel, channel int) float32 {
	t := &p.outputs[output]
	return p.machine.arena[t.at+channel/lanes*t.pitch()+pixel][channel%lanes]
}
