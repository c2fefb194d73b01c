package learn

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.org/edge-agent/reasoner"
)

// Score is how well a network predicts cases. Lower is better; logs are natural.
type Score struct {
	// LogLoss is the mean of minus the log probability of a whole case.
	LogLoss float64 `json:"log_loss"`
	// TargetLoss is the same for one target, given the rest of its case.
	TargetLoss float64 `json:"target_loss"`
	// Calibration is the mean gap between the probability given to a target's
	// state and how often that came true, in ten bins of probability for each state.
	Calibration float64 `json:"calibration_error"`
	Predictions int     `json:"predictions"`
	Impossible  int     `json:"impossible"` // cases, which are left out of the rest
}

// mostPredictions bounds the updates that scoring without targets may take.
const mostPredictions = 20_000

// Assess scores a network on cases.
func Assess(ctx context.Context, net *reasoner.Network, cases Cases, options reasoner.Options) (Score, error) {
	options.Queries = 2 * cases.Count
	engine, err := reasoner.Compile(net, options)
	if err != nil {
		return Score{}, err
	}
	s := scorer{engine: engine, whole: reasoner.NewEvidence(net), rest: reasoner.NewEvidence(net)}
	for _, node := range net.Nodes {
		s.excess = append(s.excess, make([][bins]float64, len(node.States)))
	}
	for i := range cases.Count {
		cases.Enter(s.whole, i)
		logProbability := engine.LogProbability(s.whole)
		if math.IsInf(logProbability, -1) {
			s.Impossible++
			continue
		}
		s.LogLoss -= logProbability
		weight := 1.0
		if cases.Weights != nil {
			weight = cases.Weights[i]
		}
		if nodes := s.whole.Nodes(); cases.Targets != nil {
			s.predict(cases.Targets, weight)
		} else {
			turns := min(len(nodes), max(1, mostPredictions/cases.Count))
			for turn := range turns {
				at := (i*turns + turn) % len(nodes)
				s.predict(nodes[at:at+1], weight)
			}
		}
		if ctx.Err() != nil {
			return Score{}, ctx.Err()
		}
	}
	return s.finish(cases.Count), nil
}

// Trial is what learning from some cases did for the others.
type Trial struct {
	HeldOut int `json:"held_out"`
	// The scores are nil if no case was held out.
	Before *Score `json:"before,omitempty"`
	After  *Score `json:"after,omitempty"`
}

// Try holds out a share of the cases, learns from the rest, and scores the prior
// and the result on those.
func Try(ctx context.Context, prior *reasoner.Network, cases Cases, share float64, rng *rand.Rand, options Options) (Trial, error) {
	kept, heldOut := cases.Split(share, rng)
	if heldOut.Count == 0 {
		return Trial{}, nil
	}
	result, err := Fit(ctx, prior, kept, options)
	if err != nil {
		return Trial{}, err
	}
	before, errBefore := Assess(ctx, prior, heldOut, options.Engine)
	after, errAfter := Assess(ctx, result.Network, heldOut, options.Engine)
	return Trial{heldOut.Count, &before, &after}, cmp.Or(errBefore, errAfter)
}

const bins = 10

// scorer adds up a Score case by case.
type scorer struct {
	Score
	engine      *reasoner.Engine
	whole, rest *reasoner.Evidence
	weight      float64 // of all predictions
	states      float64 // the same, counted once for each state
	// excess is, for each node, state and bin, the probability given less what came true.
	excess [][][bins]float64
}

// predict hides the targets of the present case, infers them from the rest, and scores that.
func (s *scorer) predict(targets []int, weight float64) {
	s.rest.CopyFrom(s.whole)
	for _, node := range targets {
		s.rest.Retract(node)
	}
	if weight == 0 || s.engine.Update(s.rest) != nil {
		return
	}
	for _, node := range targets {
		actual := s.whole.State(node)
		if actual < 0 {
			continue
		}
		s.Predictions++
		s.weight += weight
		for state, p := range s.engine.Posterior(node) {
			bin := &s.excess[node][state][min(int(p*bins), bins-1)]
			*bin += weight * p
			if s.states += weight; state == actual {
				*bin -= weight
				s.TargetLoss -= weight * math.Log(max(p, math.SmallestNonzeroFloat64))
			}
		}
	}
}

func (s *scorer) finish(cases int) Score {
	s.LogLoss /= float64(max(cases-s.Impossible, 1))
	if s.Predictions > 0 {
		s.TargetLoss /= s.weight
		for _, excess := range slices.Concat(s.excess...) {
			s.Calibration += floats.Norm(excess[:], 1) / s.states
		}
	}
	return s.Score
}
