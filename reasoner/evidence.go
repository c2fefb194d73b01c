package reasoner

import (
	"errors"
	"fmt"
	"slices"
)

// Kind is the kind of finding on a node.
type Kind uint8

// The kinds of finding.
const (
	Unobserved      Kind = iota
	Hard                 // the state is known
	Likelihood           // something was seen whose probability under each state is known
	IntervalFinding      // the same, known only within bounds
	MassFinding          // a source's belief in sets of states
)

// Evidence holds at most one finding for each node of a network; a new finding
// replaces the node's last. Its methods allocate only for an error, or for a
// mass function of more than 16 sets. A node or state index out of range panics.
type Evidence struct {
	net      *Network
	findings []finding
	nodes    []int // those with a finding
}

// finding is what is known of one node. Every kind also fills weights, its reading as a likelihood.
type finding struct {
	kind    Kind
	state   int
	weights []float64
	bounds  []Interval
	mass    Mass
}

// reservedSets is how many sets a mass finding can have without allocating.
const reservedSets = 16

// NewEvidence returns empty evidence for a network.
func NewEvidence(net *Network) *Evidence {
	e := &Evidence{net: net, findings: make([]finding, len(net.Nodes)), nodes: make([]int, 0, len(net.Nodes))}
	sets := func(states int) int { return min(1<<min(states, reservedSets)-1, reservedSets) }
	allStates, allSets := 0, 0
	for i := range net.Nodes {
		allStates, allSets = allStates+len(net.Nodes[i].States), allSets+sets(len(net.Nodes[i].States))
	}
	weights, bounds, masses := make([]float64, allStates), make([]Interval, allStates), make(Mass, allSets)
	for i := range e.findings {
		n := len(net.Nodes[i].States)
		e.findings[i] = finding{weights: weights[:n:n], bounds: bounds[:n:n], mass: masses[:0:sets(n)]}
		weights, bounds, masses = weights[n:], bounds[n:], masses[sets(n):]
	}
	return e
}

// Network returns the network that the evidence was made for.
func (e *Evidence) Network() *Network { return e.net }

// Clear removes every finding.
func (e *Evidence) Clear() {
	for _, node := range e.nodes {
		e.findings[node].kind = Unobserved
	}
	e.nodes = e.nodes[:0]
}

// Retract removes a node's finding, if it has one.
func (e *Evidence) Retract(node int) {
	if f := &e.findings[node]; f.kind != Unobserved {
		at := slices.Index(e.nodes, node)
		f.kind, e.nodes = Unobserved, slices.Delete(e.nodes, at, at+1)
	}
}

func (e *Evidence) mark(node int, kind Kind) *finding {
	f := &e.findings[node]
	if f.kind == Unobserved {
		e.nodes = append(e.nodes, node)
	}
	f.kind = kind
	return f
}

// Observe records that a node is in the given state.
func (e *Evidence) Observe(node, state int) {
	weights := e.findings[node].weights
	_ = weights[state]
	for s := range weights {
		weights[s] = 0
	}
	weights[state] = 1
	e.mark(node, Hard).state = state
}

// SetLikelihood records how probable something seen is under each of a node's
// states. The weights multiply the node's distribution; they do not replace it.
// Only their ratios matter to posteriors.
func (e *Evidence) SetLikelihood(node int, weights []float64) error {
	if err := checkLikelihood(weights, len(e.findings[node].weights), func(w float64) Interval { return Interval{w, w} }); err != nil {
		return e.refusal(node, err)
	}
	copy(e.mark(node, Likelihood).weights, weights)
	return nil
}

// SetInterval records a likelihood that is known only within bounds. The point
// metric takes their midpoints.
func (e *Evidence) SetInterval(node int, bounds []Interval) error {
	if err := checkLikelihood(bounds, len(e.findings[node].weights), func(in Interval) Interval { return in }); err != nil {
		return e.refusal(node, err)
	}
	f := e.mark(node, IntervalFinding)
	for s, in := range bounds {
		f.bounds[s], f.weights[s] = in, in.Low+(in.High-in.Low)/2
	}
	return nil
}

// SetMass records a source's belief about a node. Metrics without masses take
// each state's plausibility as its likelihood, which is what Dempster's rule
// does with a probability distribution.
func (e *Evidence) SetMass(node int, m Mass) error {
	if err := checkMass(m, len(e.findings[node].weights)); err != nil {
		return e.refusal(node, err)
	}
	f := e.mark(node, MassFinding)
	f.mass = appendNormalisedMass(f.mass[:0], m)
	for s := range f.weights {
		f.weights[s] = f.mass.Plausibility(1 << s)
	}
	return nil
}

func (e *Evidence) refusal(node int, err error) error {
	return fmt.Errorf("finding on %q: %w", e.net.Nodes[node].Name, err)
}

func checkLikelihood[T float64 | Interval](values []T, states int, bounds func(T) Interval) error {
	if len(values) != states {
		return fmt.Errorf("%d values for %d states", len(values), states)
	}
	possible := false
	for _, v := range values {
		in := bounds(v)
		if !isWeight(in.Low) || !isWeight(in.High) || in.Low > in.High {
			return fmt.Errorf("%v is not a likelihood", v)
		}
		possible = possible || in.High > 0
	}
	if !possible {
		return errors.New("every state has likelihood 0")
	}
	return nil
}

// CopyFrom makes e the same as other, which must be for the same nodes.
func (e *Evidence) CopyFrom(other *Evidence) {
	if e == other {
		return
	}
	e.Clear()
	for _, node := range other.nodes {
		e.CopyFinding(other, node)
	}
}

// CopyFinding gives a node the finding that it has in other, or none.
func (e *Evidence) CopyFinding(other *Evidence, node int) {
	from := &other.findings[node]
	if from.kind == Unobserved {
		e.Retract(node)
		return
	}
	to := e.mark(node, from.kind)
	to.state, to.mass = from.state, append(to.mass[:0], from.mass...)
	copy(to.weights, from.weights)
	copy(to.bounds, from.bounds)
}

// Nodes returns the nodes that have a finding, oldest first. Like the other
// slices that Evidence returns, it is read-only and valid until the next change.
func (e *Evidence) Nodes() []int { return e.nodes }

// Kind returns the kind of a node's finding.
func (e *Evidence) Kind(node int) Kind { return e.findings[node].kind }

// State returns the state in which a node was observed, or -1.
func (e *Evidence) State(node int) int {
	if f := &e.findings[node]; f.kind == Hard {
		return f.state
	}
	return -1
}

// Likelihood returns a node's finding, of any kind, as a weight for each state;
// or nil.
func (e *Evidence) Likelihood(node int) []float64 {
	if f := &e.findings[node]; f.kind != Unobserved {
		return f.weights
	}
	return nil
}

// Bounds returns the bounds on one state's likelihood. They differ only for an
// [IntervalFinding], and are 1 without a finding.
func (e *Evidence) Bounds(node, state int) Interval {
	if f := &e.findings[node]; f.kind == IntervalFinding {
		return f.bounds[state]
	}
	return Interval{e.weight(node, state), e.weight(node, state)}
}

func (e *Evidence) weight(node, state int) float64 {
	if f := &e.findings[node]; f.kind != Unobserved {
		return f.weights[state]
	}
	return 1
}

// Mass returns a node's [MassFinding], or nil.
func (e *Evidence) Mass(node int) Mass {
	if f := &e.findings[node]; f.kind == MassFinding {
		return f.mass
	}
	return nil
}

// Describe returns a node's finding for people, such as "smoker=yes".
func (e *Evidence) Describe(node int) string {
	n, f := &e.net.Nodes[node], &e.findings[node]
	switch f.kind {
	case Unobserved:
		return n.Name + " unobserved"
	case Hard:
		return n.Name + "=" + n.States[f.state]
	default:
		return fmt.Sprintf("%s with likelihood %.3g", n.Name, f.weights)
	}
}
