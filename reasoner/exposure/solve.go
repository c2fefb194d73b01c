package exposure

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// precision is the Bellman residual that ends the search, relative to the
	// largest value.
	precision     = 1e-11
	maxIterations = 2000
	// Under the guard, two iterations in every guardPeriod are cautious.
	guardPeriod = 6
)

// Solution is a game's minimax solution.
type Solution struct {
	Game *Game
	// Values is the owner's payoff from each state. Without action costs that is
	// the expected number of rounds, the last one included.
	Values          []float64
	Owner, Attacker Policy
	Iterations      int
	// Guarded is set if improving both policies at once stopped making progress.
	Guarded bool
	// Residual is the most by which a value misses Bellman's equation, and
	// ErrorBound the most by which it can therefore miss the truth.
	Residual, ErrorBound float64
}

// Solve finds the minimax policies by policy iteration, and reports each
// iteration to progress, unless that is nil.
//
// The paper's Algorithm 1 improves both policies at once. That is fast, but can
// cycle (van der Wal 1978). So once an iteration fails to lower the residual, a
// guard puts in cautious iterations, which value the owner's policy against the
// attacker's best reply. Those never lose ground and always converge (Hoffman and
// Karp 1966; Patek and Bertsekas 1999), but by themselves they can be slow.
func (g *Game) Solve(ctx context.Context, progress func(iteration int, residual float64)) (*Solution, error) {
	safest := floats.MinIdx(g.targetChance)
	if g.targetChance[safest] < minTargetChance {
		return nil, fmt.Errorf("the game might never end: with %v exposed, the target's chance is %.3g a round, and it must be at least %g",
			g.Exposed(State(safest)), g.targetChance[safest], minTargetChance)
	}
	s := &solver{Solution: Solution{Game: g, Values: ones(g.states()), Owner: g.newPolicy(), Attacker: g.newPolicy()}}
	s.improveBoth()
	for last := math.Inf(1); s.Iterations < maxIterations; last = s.Residual {
		if err := s.evaluate(ctx); err != nil {
			return nil, err
		}
		s.Iterations++
		s.Residual = s.improveBoth()
		if progress != nil {
			progress(s.Iterations, s.Residual)
		}
		if s.Residual <= s.tolerance() {
			s.ErrorBound = s.Residual / g.targetChance[safest]
			return &s.Solution, nil
		}
		s.Guarded = s.Guarded || s.Residual >= last
	}
	return nil, fmt.Errorf("after %d iterations the Bellman residual is still %.3g", s.Iterations, s.Residual)
}

// solver holds the solution so far, and the scratch memory of policy iteration.
type solver struct {
	Solution
	simplex     simplex
	lowerBounds []float64 // values that the owner is known to be able to reach
	// The stage game in hand.
	protections, attacks    []Action
	expectedValues, payoffs []float64
}

func (s *solver) tolerance() float64 { return precision * max(1, maxAbs(s.Values)) }

// evaluate brings the values up to date with the policies.
func (s *solver) evaluate(ctx context.Context) error {
	cautious := s.Guarded && s.Iterations%guardPeriod < 2
	for range maxIterations {
		play := s.Game.newPlay(s.Owner, s.Attacker)
		if err := play.total(ctx, s.Values, play.payoffs); err != nil || !cautious {
			return err
		}
		if !s.improveAttacker() {
			break
		}
	}
	// The first cautious iteration keeps what the ordinary ones gained, and the second
	// improves on that.
	for state, lowerBounds := range s.lowerBounds {
		s.Values[state] = max(s.Values[state], lowerBounds)
	}
	s.lowerBounds = append(s.lowerBounds[:0], s.Values...)
	return nil
}

// stages visits every state, with its stage game under the present values in hand.
func (s *solver) stages(yield func(State) bool) {
	g := s.Game
	s.expectedValues = s.expectedValues[:0]
	for state := range g.states() {
		s.expectedValues = append(s.expectedValues, g.expectedValue(state, s.Values))
	}
	for state := range g.states() {
		s.protections, s.attacks = g.owner.options(s.protections[:0], state), g.attacker.options(s.attacks[:0], state)
		s.payoffs = s.payoffs[:0]
		for _, protection := range s.protections {
			for _, attack := range s.attacks {
				next := state ^ protection.changes() ^ attack.changes()
				s.payoffs = append(s.payoffs, 1-g.owner.costs[protection]+g.attacker.costs[attack]+s.expectedValues[next])
			}
		}
		if !yield(state) {
			return
		}
	}
}

// improveBoth solves every stage game, and returns the Bellman residual.
func (s *solver) improveBoth() (residual float64) {
	var row, column [1 + MaxInPlay]float64
	for state := range s.stages {
		low, high := s.simplex.solve(s.payoffs, row[:len(s.protections)], column[:len(s.attacks)])
		s.Owner.set(state, s.protections, row[:])
		s.Attacker.set(state, s.attacks, column[:])
		residual = max(residual, high-s.Values[state], s.Values[state]-low)
	}
	return residual
}

// improveAttacker takes the best reply to the owner's policy wherever that gains
// anything, and reports whether it did.
func (s *solver) improveAttacker() (changed bool) {
	margin := s.tolerance() / 4
	for state := range s.stages {
		var room [1 + MaxInPlay]float64
		replies := room[:len(s.attacks)]
		for r, protection := range s.protections {
			floats.AddScaled(replies, s.Owner.Mix(state)[protection], s.payoffs[r*len(replies):][:len(replies)])
		}
		if best := floats.MinIdx(replies); replies[best] < s.Values[state]-margin {
			s.Attacker.set(state, s.attacks[best:best+1], []float64{1})
			changed = true
		}
	}
	return changed
}
