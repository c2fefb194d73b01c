package imprecise

import (
	"math"

	"example.org/edge-agent/reasoner"
)

// scaled is a number too small for a float64: value times two to the exponent.
type scaled struct {
	value    float64
	exponent int
}

// over returns a/b, or the largest float64 if that is too large or b is zero.
func (a scaled) over(b scaled) float64 {
	if a.value == 0 {
		return 0
	}
	return min(math.Ldexp(a.value/b.value, a.exponent-b.exponent), math.MaxFloat64)
}

// tables are the table sets for one sum. They differ where a metric treats a
// state that was seen otherwise than one that is summed over.
type tables struct{ seen, hidden []float64 }

func (t tables) of(s *step) []float64 {
	if s.kind == observedStep || s.kind == findingStep {
		return t.seen
	}
	return t.hidden
}

// A reducer turns the cells of a rowStep's entry into its value, in place of
// weighting them by the row at that offset and adding them.
type reducer interface {
	reduce(node, row int, cells []float64) float64
}

// sum runs the plan, in p.cellLow and p.low, and returns the product of its
// roots. Rows are reduced by r if it is not nil.
func (p *plan) sum(t tables, r reducer) scaled {
	total := scaled{value: 1}
	for i := range p.steps {
		s := &p.steps[i]
		out, cells, table := s.message(p.low), s.cells(p.cellLow), t.of(s)
		if !s.isLookup() {
			total.exponent += p.multiply(s, cells, p.low, table, false)
		}
		switch {
		case s.isLookup():
			for e, at := range s.source {
				out[e] = table[at]
			}
		case s.kind == bareStep:
			addUp(out, cells, s.states)
		case r == nil:
			s.weigh(out, cells, table)
		default:
			for e, row := range s.source {
				out[e] = r.reduce(s.node, int(row), cells[e*s.states:][:s.states])
			}
		}
		total.exponent += rescale(out, nil)
		if s.parent == none {
			value, exponent := math.Frexp(total.value * out[0])
			total = scaled{value, total.exponent + exponent}
		}
	}
	return total
}

// weigh multiplies a rowStep's cells by its node's table, and adds them up.
func (s *step) weigh(out, cells, table []float64) {
	if s.states == 2 {
		for e, row := range s.source {
			first, second := cells[2*e]*table[row], cells[2*e+1]*table[row+1]
			cells[2*e], cells[2*e+1], out[e] = first, second, first+second
		}
		return
	}
	for e, row := range s.source {
		own, total := cells[e*s.states:][:s.states], 0.0
		for x, weight := range table[row:][:len(own)] {
			own[x] *= weight
			total += own[x]
		}
		out[e] = total
	}
}

func addUp(out, cells []float64, states int) {
	for e := range out {
		total := 0.0
		for _, cell := range cells[e*states:][:states] {
			total += cell
		}
		out[e] = total
	}
}

// shares are a sum, and how it divides among each node's states.
type shares struct {
	total     scaled
	marginals []float64
}

func (sh *shares) compute(p *plan, t tables) {
	sh.total = p.sum(t, nil)
	p.distribute(sh.marginals)
}

// joint returns the part of the sum that falls on one state, given its offset.
func (sh *shares) joint(state int) scaled {
	return scaled{sh.marginals[state] * sh.total.value, sh.total.exponent}
}

// within returns the part of the sum that falls on a set of a node's states.
func (sh *shares) within(v *vertex, set reasoner.Set) scaled {
	part := scaled{exponent: sh.total.exponent}
	for s := range members(set & reasoner.FullSet(v.states)) {
		part.value += sh.joint(v.marginal + s).value
	}
	return part
}

// distribute follows a plain sum. It writes, for each node that was summed over,
// each state's share of the total, and sets every step's anchor.
func (p *plan) distribute(marginals []float64) {
	high := p.high
	for i := len(p.steps) - 1; i >= 0; i-- {
		s := &p.steps[i]
		shares := s.message(p.high)
		if s.parent == none {
			shares[0] = 1
		}
		most := 0.0
		for e, share := range shares {
			if share > most {
				s.anchor, most = e, share
			}
		}
		if s.isLookup() {
			continue
		}
		cells := s.cells(p.cellLow)
		divideShares(cells, marginals[p.nodes[s.node].marginal:][:s.states], shares)
		for at := s.input; at != none; at = p.steps[at].sibling {
			clear(p.steps[at].message(p.high))
			for c, e := range p.linkOf(&p.steps[at])[:len(cells)] {
				high[e] += cells[c]
			}
		}
	}
}

// divideShares divides each entry's share among its cells, in place, and adds the
// cells up by state.
func divideShares(cells, marginal, shares []float64) {
	if len(marginal) == 2 {
		var firsts, seconds float64
		for e, share := range shares {
			first, second := cells[2*e], cells[2*e+1]
			if total := first + second; total > 0 {
				first, second = first/total*share, second/total*share
			}
			cells[2*e], cells[2*e+1], firsts, seconds = first, second, firsts+first, seconds+second
		}
		marginal[0], marginal[1] = firsts, seconds
		return
	}
	clear(marginal)
	for e, share := range shares {
		row, total := cells[e*len(marginal):][:len(marginal)], 0.0
		for _, cell := range row {
			total += cell
		}
		for x := 0; total > 0 && x < len(row); x++ {
			row[x] = row[x] / total * share
			marginal[x] += row[x]
		}
	}
}
