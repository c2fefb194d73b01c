package sumproduct

import "unsafe"

// circuit is a straight-line program in which each new value is a sum of products
// of two earlier ones. Its first part computes the total, and the second its
// derivatives.
type circuit struct {
	values   []float64 // the weights, the constants, then the sums in order
	forward  program
	backward program
	total    int32
	byWeight []int32 // where the derivative by each weight is
}

// program is one pass of a circuit.
type program struct {
	first  int // where its first sum goes
	groups []group
	terms  []term // and one more, so that no pointer goes past the end
}

// group is a run of sums with equally many terms.
type group struct{ sums, terms int32 }

// term is the indices of two values to multiply. Loads limit the speed, so they share
// a word.
type term uint64

func termOf(x, y int32) term { return term(x)<<32 | term(y) }

func (t term) x() int32 { return int32(t >> 32) }
func (t term) y() int32 { return int32(t) }

func (c *circuit) up() float64 {
	c.forward.run(c.values)
	return c.values[c.total]
}

// down stores each state's share of the total in dst.
func (c *circuit) down(dst []float64) {
	c.backward.run(c.values)
	weights, dst := c.values[:len(c.byWeight)], dst[:len(c.byWeight)]
	for i, derivative := range c.byWeight {
		dst[i] = weights[i] * c.values[derivative]
	}
}

// of returns the term's value.
func (t *term) of(v *float64) float64 { return at(v, int(uint32(*t))) * at(v, int(*t>>32)) }

func (p *program) run(values []float64) {
	v, rest, terms := &values[0], values[p.first:], p.terms
	for _, g := range p.groups {
		out, first := rest[:g.sums], &terms[0]
		rest, terms = rest[g.sums:], terms[g.sums*g.terms:]
		switch g.terms {
		case 1:
			sum1(out, v, first)
		case 2:
			sum2(out, v, first)
		case 3:
			sum3(out, v, first)
		case 4:
			sum4(out, v, first)
		default:
			sumLong(out, v, first, int(g.terms))
		}
	}
}

// after returns the term n places on, without a bounds check.
func (t *term) after(n int) *term { return (*term)(unsafe.Add(unsafe.Pointer(t), n*8)) }

// The loops are kept out of run, where they would have to share its registers.

//go:noinline
func sum1(out []float64, v *float64, t *term) {
	for i := range out {
		out[i], t = t.of(v), t.after(1)
	}
}

//go:noinline
func sum2(out []float64, v *float64, t *term) {
	for i := range out {
		out[i], t = t.of(v)+t.after(1).of(v), t.after(2)
	}
}

//go:noinline
func sum3(out []float64, v *float64, t *term) {
	for i := range out {
		out[i], t = t.of(v)+t.after(1).of(v)+t.after(2).of(v), t.after(3)
	}
}

//go:noinline
func sum4(out []float64, v *float64, t *term) {
	for i := range out {
		out[i], t = t.of(v)+t.after(1).of(v)+(t.after(2).of(v)+t.after(3).of(v)), t.after(4)
	}
}

func sumLong(out []float64, v *float64, t *term, length int) {
	for i := range out {
		sum := 0.0
		for range length % 4 {
			sum, t = sum+t.of(v), t.after(1)
		}
		for range length / 4 {
			sum, t = sum+(t.of(v)+t.after(1).of(v)+(t.after(2).of(v)+t.after(3).of(v))), t.after(4)
		}
		out[i] = sum
	}
}

func (c *circuit) bytes() float64 {
	return bytesOf[float64](float64(len(c.values))) + bytesOf[int32](float64(len(c.byWeight))) +
		bytesOf[term](float64(len(c.forward.terms)+len(c.backward.terms))) +
		bytesOf[group](float64(len(c.forward.groups)+len(c.backward.groups)))
}
