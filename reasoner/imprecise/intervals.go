package imprecise

import "example.org/edge-agent/reasoner"

// Intervals computes the lowest and highest posterior over every choice of rows
// within the tables' intervals, and of likelihoods within theirs, that makes the
// evidence possible.
type Intervals struct {
	plan *plan
	work int
	// Table sets. The middle one is a member of the credal set, and finds
	// possible whatever any member does.
	low, middle, high []float64
	marginals         []float64
	goalRoom          []goal
	// Scratch for one row.
	weights, values, inside, outside, rowInside, rowOutside []float64
	open                                                    []int
	search                                                  search
	result                                                  []Bounds
	ready                                                   readiness
}

// NewIntervals compiles a network's [reasoner.Network.Intervals].
func NewIntervals(net *reasoner.Network, opts Options) (*Intervals, error) {
	p, err := newPlan(net, opts, 3*8, searchStack*8)
	if err != nil {
		return nil, err
	}
	row := func() []float64 { return make([]float64, p.maxStates) }
	set := func() []float64 { return make([]float64, p.entries) }
	iv := &Intervals{
		plan: p, work: opts.work(), low: set(), middle: set(), high: set(),
		marginals: make([]float64, p.states), weights: row(), values: row(), inside: row(), outside: row(), rowInside: row(), rowOutside: row(),
		open: make([]int, p.maxStates), goalRoom: make([]goal, 2*p.maxStates), search: search{stack: make([]float64, 0, searchStack)},
		result: make([]Bounds, p.maxStates),
	}
	for node := range p.nodes {
		v, table := &p.nodes[node], net.Intervals(node)
		for i, in := range table {
			iv.low[v.table+i], iv.high[v.table+i] = in.Low, in.High
		}
		for at := v.table; at < v.table+len(table); at += v.states {
			low, high := iv.row(at, v.states)
			tighten(low, high)
			middle(iv.middle[at:][:v.states], low, high)
		}
	}
	return iv, nil
}

func (iv *Intervals) row(at, states int) (low, high []float64) {
	return iv.low[at : at+states], iv.high[at : at+states]
}

// Update sets the evidence. A mass finding is a likelihood of each state's
// plausibility. The error is a [*reasoner.ImpossibleError] if no tables within the
// intervals allow the evidence.
func (iv *Intervals) Update(ev *reasoner.Evidence) error { return iv.ready.update(ev, iv.load) }

func (iv *Intervals) load(ev *reasoner.Evidence) (possible bool) {
	p := iv.plan
	p.observeWithBounds(ev, iv.low, iv.middle, iv.high)
	p.forEvidence()
	return p.sum(tables{iv.middle, iv.middle}, nil).value > 0
}

// Cost estimates the elementary steps that Posterior takes for a node, apart from
// [Options.Work].
func (iv *Intervals) Cost(node int) float64 {
	const setUp, perBound = 15, 6
	return iv.plan.cost(node) * float64(setUp+perBound*len(iv.goals(node)))
}

// Posterior returns the bounds on each of a node's states, valid until the next
// call. It panics unless the last Update succeeded.
func (iv *Intervals) Posterior(node int) []Bounds {
	iv.ready.require()
	p, v := iv.plan, &iv.plan.nodes[node]
	result := iv.result[:v.states]
	if v.state != free {
		for s := range result {
			result[s] = known(s == v.state)
		}
		return result
	}
	if p.forNode(node) {
		p.sum(tables{iv.middle, iv.middle}, nil)
		p.distribute(iv.marginals)
	}

	goals := iv.goals(node)
	for i := range goals {
		goals[i].start(i%v.states, i >= v.states, iv.marginals[v.marginal:][:v.states])
	}
	iv.optimise(goals)

	for s := range result {
		against := &goals[(s+len(goals)/2)%len(goals)]
		result[s] = Bounds{against.bound.outside, goals[s].bound.inside, goals[s].exact && against.exact}
	}
	return result
}

// goals returns room for the highest odds of each state, and then of each
// state's complement, which for two states are the same.
func (iv *Intervals) goals(node int) []goal {
	states := iv.plan.nodes[node].states
	if states == 2 {
		return iv.goalRoom[:2]
	}
	return iv.goalRoom[:2*states]
}
