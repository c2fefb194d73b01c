package reasoner

import (
	"cmp"
	"math"
	"slices"
)

// Explanation is all that an engine can say about the probability of one state.
type Explanation struct {
	Probability float64
	Influences  []Influence // as [Engine.AppendInfluences] gives them
	// Conflict and Conflicts, by node, are as [Engine.Conflict] gives them.
	Conflict  float64
	Conflicts []float64
	// Gains are by node, as [Engine.InformationGains] gives them. Informative lists the
	// other nodes that have any, the most telling first.
	Gains       []float64
	Informative []int
	// MostProbable has a state for every node, as [Engine.MostProbable] gives them. If a
	// noisy gate is too large for that, it is nil and MostProbableErr says why.
	MostProbable     []int
	JointProbability float64
	MostProbableErr  error
}

// Explain updates the engine and asks it every question about one state of the target.
// It allocates, and costs about two updates for each finding.
func (e *Engine) Explain(evidence *Evidence, target, state int) (*Explanation, error) {
	const negligibleBits = 1e-12
	err := e.Update(evidence)
	if err != nil {
		return nil, err
	}
	nodes := len(e.net.Nodes)
	x := &Explanation{Probability: e.Posterior(target)[state], Conflicts: make([]float64, nodes), Gains: make([]float64, nodes)}
	if x.Influences, err = e.AppendInfluences(nil, evidence, target, state); err != nil {
		return nil, err
	}
	if x.Conflict, err = e.Conflict(x.Conflicts, evidence); err != nil {
		return nil, err
	}
	if err := e.InformationGains(x.Gains, evidence, target); err != nil {
		return nil, err
	}
	for node, bits := range x.Gains {
		if node != target && bits > negligibleBits {
			x.Informative = append(x.Informative, node)
		}
	}
	slices.SortStableFunc(x.Informative, func(a, b int) int { return cmp.Compare(x.Gains[b], x.Gains[a]) })
	states := make([]int, nodes)
	logProbability, err := e.MostProbable(states, evidence)
	if x.MostProbableErr = err; err == nil {
		x.MostProbable, x.JointProbability = states, math.Exp(logProbability)
	}
	return x, nil
}
