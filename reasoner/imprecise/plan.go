package imprecise

import (
	"cmp"
	"math"
	"slices"

	"example.org/edge-agent/reasoner"
)

const (
	// maxCells keeps every offset within 32 bits.
	maxCells = 1 << 29
	// tightCells is the largest plan worth running for the sake of eliminating
	// children before parents.
	tightCells = 1 << 17
	// stepCost is a step's overhead, counted in cells.
	stepCost = 8

	none = -1
)

// A plan is variable elimination for one question, over only the nodes that
// bear on it, with observed nodes taken out. It is laid out afresh for each
// question, in memory that suffices for any.
//
// Each step makes a message: a number for each combination of the states of the
// nodes in its scope. The messages form a forest.
type plan struct {
	*graph
	tight    *order // children before parents
	loose    *order // smaller; nil if the tight order always fits
	maxTight float64

	steps  []step
	target int // the step that eliminates the node in question
	planSize
	isLazy bool // some table is multiplied in before its own node's step

	*Workspace
	scopes []int32
	selection
	queue   []int // the included nodes, in the order in use
	planned []int // the same, if the steps are those of forNode
	buckets []int // the latest step waiting at each node
	strides []int32
}

type stepKind uint8

const (
	// The first three read a message straight from a table set.
	observedStep stepKind = iota // the column of an observed state
	findingStep                  // a likelihood
	tableStep                    // a whole table, needed before its node's turn

	rowStep  // sums over a node, weighting by its table
	bareStep // sums over a node whose table came by a tableStep
)

// A step makes one message: it reads a table, or multiplies its inputs and sums a node out.
type step struct {
	kind   stepKind
	node   int
	states int     // summed over
	scope  []int32 // in order of elimination; the first changes fastest
	size   int     // entries in the message

	input, sibling, parent int // steps, or none
	onPath                 bool

	entry, cell int     // offsets of the message and its cells
	source      []int32 // for each entry, its value or row in a table set
	link        []int32 // for each of the parent's cells, the entry that it reads; may be nil
	anchor      int     // the most probable entry
}

func (s *step) isLookup() bool { return s.kind < rowStep }

// newPlan sizes a plan for the largest question, which is every node without
// evidence. The caller needs so many bytes for each entry of a table set, and
// some more.
func newPlan(net *reasoner.Network, opts Options, entryBytes, moreBytes float64) (*plan, error) {
	g, err := newGraph(net)
	if err != nil {
		return nil, err
	}
	n := len(g.nodes)
	p := &plan{
		graph: g, Workspace: cmp.Or(opts.Workspace, new(Workspace)), steps: make([]step, 0, 3*n),
		selection: newSelection(g), queue: make([]int, 0, n), planned: make([]int, 0, n), buckets: make([]int, n), strides: make([]int32, n),
	}
	p.selectAll()
	p.tight = newOrder(g, true)
	p.arrange(p.tight)
	most, scopes := p.planSize, len(p.scopes)
	p.maxTight = math.Inf(1)
	if limit := cmp.Or(opts.tightCells, tightCells); most.cells > limit {
		p.loose, p.maxTight = newOrder(g, false), limit
		p.arrange(p.loose)
		most, scopes = planSize{max(p.cells, limit), max(p.values, limit), max(p.widest, limit)}, max(scopes, len(p.scopes))
	}
	// A hard finding only shrinks steps, and any other adds one for its likelihood.
	most.cells, most.values = most.cells+float64(g.states), most.values+float64(g.states)
	need := most.bytes() + float64(g.entries)*entryBytes + moreBytes
	if limit := min(opts.memory(), maxCells*cellBytes/linksPerCell); need > float64(limit) {
		return nil, &reasoner.TooLargeError{Need: need, Limit: limit}
	}
	p.reserve(most)
	for i := range g.nodes {
		scopes += len(g.nodes[i].parents) + 1
	}
	p.scopes = make([]int32, 0, 2*scopes)
	return p, nil
}

// observe notes which nodes have findings. The likelihoods are the engine's to
// copy, since each metric reads them in its own way.
func (p *plan) observe(ev *reasoner.Evidence) {
	for i := range p.nodes {
		v := &p.nodes[i]
		v.state = ev.State(i)
		v.soft = v.state == free && ev.Kind(i) != reasoner.Unobserved
	}
	p.markRelevant(ev.Nodes())
}

// observeWithBounds is observe for an engine with three table sets. It copies each
// likelihood into the middle one, and its bounds into the others.
func (p *plan) observeWithBounds(ev *reasoner.Evidence, low, middle, high []float64) {
	p.observe(ev)
	for _, node := range ev.Nodes() {
		for s, weight := range ev.Likelihood(node) {
			at, bounds := p.nodes[node].finding+s, ev.Bounds(node, s)
			low[at], middle[at], high[at] = bounds.Low, weight, bounds.High
		}
	}
}

// forAll plans the sum over every node.
func (p *plan) forAll() {
	p.selectAll()
	p.build()
}

// forEvidence plans the probability of the evidence.
func (p *plan) forEvidence() {
	p.selectRelevant()
	p.build()
}

// forNode plans the posterior of a free node. It reports false if the last plan,
// for another node under the same evidence, serves as it is.
func (p *plan) forNode(node int) (changed bool) {
	p.selectFor(node)
	if changed = p.user != p || len(p.members) != len(p.planned) || slices.ContainsFunc(p.planned, p.excludes); changed {
		p.build()
		p.planned = append(p.planned, p.members...)
	}
	for i := range p.steps {
		s := &p.steps[i]
		if s.onPath = false; s.node == node && !s.isLookup() {
			p.target = i
		}
	}
	for at := p.target; at != none; at = p.steps[at].parent {
		p.steps[at].onPath = true
	}
	return changed
}

// cost returns the effort of the plan for a node.
func (p *plan) cost(node int) float64 {
	if p.nodes[node].state != free {
		return 0
	}
	p.selectFor(node)
	p.arrangeBest()
	return float64(p.effort())
}

func (p *plan) build() {
	p.user = p
	p.arrangeBest()
	p.address()
}

func (p *plan) arrangeBest() {
	if p.arrange(p.tight); p.cells > p.maxTight {
		p.arrange(p.loose)
	}
}

// effort is the work of one pass over the plan.
func (p *plan) effort() int { return int(p.cells) + stepCost*len(p.steps) }
