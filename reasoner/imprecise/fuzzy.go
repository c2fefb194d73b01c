package imprecise

import "example.org/edge-agent/reasoner"

// Fuzzy computes triangular fuzzy posteriors. Triangles are multiplied and added
// by component over the whole joint distribution, and (l, m, u) is divided by
// the evidence's (L, M, U) as (l/U, m/M, u/L). So the centre is the point
// posterior, and the upper value only shapes the triangle: it may exceed 1, and
// is math.MaxFloat64 where L is 0. Nothing is approximated.
type Fuzzy struct {
	plan              *plan
	low, centre, high component
	result            []reasoner.Triangle
	ready             readiness
}

// component is the table set and the sums for one corner of the triangles.
type component struct {
	table []float64
	shares
}

// NewFuzzy compiles a network's [reasoner.Network.Triangles].
func NewFuzzy(net *reasoner.Network, opts Options) (*Fuzzy, error) {
	p, err := newPlan(net, opts, 3*8, 0)
	if err != nil {
		return nil, err
	}
	f := &Fuzzy{plan: p, result: make([]reasoner.Triangle, p.maxStates)}
	for _, c := range f.components() {
		c.table, c.marginals = make([]float64, p.entries), make([]float64, p.states)
	}
	for node := range p.nodes {
		for i, t := range net.Triangles(node) {
			at := p.nodes[node].table + i
			f.low.table[at], f.centre.table[at], f.high.table[at] = t.Low, t.Centre, t.High
		}
	}
	return f, nil
}

func (f *Fuzzy) components() [3]*component { return [...]*component{&f.low, &f.centre, &f.high} }

// Update computes every posterior. It returns a [*reasoner.ImpossibleError] if the
// centres give the evidence no probability.
func (f *Fuzzy) Update(ev *reasoner.Evidence) error { return f.ready.update(ev, f.load) }

func (f *Fuzzy) load(ev *reasoner.Evidence) (possible bool) {
	p := f.plan
	p.observeWithBounds(ev, f.low.table, f.centre.table, f.high.table)
	p.forAll()
	for _, c := range f.components() {
		c.compute(p, tables{c.table, c.table})
	}
	return f.centre.total.value > 0
}

// Posterior returns a triangle for each of a node's states, valid until the next
// call. It panics unless the last Update succeeded.
func (f *Fuzzy) Posterior(node int) []reasoner.Triangle {
	f.ready.require()
	v := &f.plan.nodes[node]
	result := f.result[:v.states]
	if v.state != free {
		clear(result)
		result[v.state] = reasoner.Triangle{Low: 1, Centre: 1, High: 1}
		return result
	}
	for s := range result {
		at := v.marginal + s
		centre := min(f.centre.marginals[at], 1)
		result[s] = reasoner.Triangle{
			Low:    min(f.low.joint(at).over(f.high.total), centre),
			Centre: centre,
			High:   max(f.high.joint(at).over(f.low.total), centre),
		}
	}
	return result
}
