package exposure

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Evaluation is how a policy of the owner fares against the minimax attacker,
// from the game's start.
type Evaluation struct {
	// Rounds is the expected length of the game, the last round included, and
	// Payoff the same with both players' action costs.
	Rounds, Payoff float64

	play            *play
	owner, attacker Policy
}

// Evaluate computes exactly how a policy fares.
func (s *Solution) Evaluate(ctx context.Context, owner Policy) (*Evaluation, error) {
	play, values := s.Game.newPlay(owner, s.Attacker), slices.Clone(s.Values)
	e := &Evaluation{play: play, owner: owner, attacker: s.Attacker}
	if err := play.total(ctx, values, play.payoffs); err != nil {
		return nil, err
	}
	e.Payoff = values[s.Game.Start]
	if err := play.total(ctx, values, ones(s.Game.states())); err != nil {
		return nil, err
	}
	e.Rounds = values[s.Game.Start]
	return e, nil
}

// Survival returns the probability that the target is still safe after each
// number of rounds, from 0 to the one given.
func (e *Evaluation) Survival(ctx context.Context, rounds int) ([]float64, error) {
	curve, safe := []float64{1}, ones(e.play.game.states())
	for len(curve) <= rounds && ctx.Err() == nil {
		e.play.step(safe, safe)
		curve = append(curve, safe[e.play.game.Start])
	}
	return curve, ctx.Err()
}

// The limits of a simulation.
const (
	MinGames           = 30 // with fewer, the interval would be too narrow
	MaxGames           = 10_000_000
	MaxSimulatedRounds = 1e9
)

// Simulation is the result of playing a game many times.
type Simulation struct {
	// Mean is that of the lengths, and Low to High its 95% confidence interval.
	Mean, Low, High float64
	Lengths         []float64 // in rounds, shortest first
}

// Survival returns the share of games that lasted more than so many rounds.
func (s *Simulation) Survival(rounds int) float64 {
	ended, _ := slices.BinarySearch(s.Lengths, float64(rounds+1))
	return 1 - float64(ended)/float64(len(s.Lengths))
}

// Simulate plays the game with random draws.
func (e *Evaluation) Simulate(ctx context.Context, games int, rng *rand.Rand) (*Simulation, error) {
	if games < MinGames || games > MaxGames {
		return nil, fmt.Errorf("a simulation takes %d to %d games, not %d", MinGames, MaxGames, games)
	}
	if float64(games)*e.Rounds > MaxSimulatedRounds {
		return nil, fmt.Errorf("%d games of %.0f rounds are over the limit of %g rounds in all", games, e.Rounds, MaxSimulatedRounds)
	}
	s := &Simulation{Lengths: make([]float64, games)}
	for i := range s.Lengths {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.Lengths[i] = e.playOnce(rng)
	}
	slices.Sort(s.Lengths)
	mean, deviation := stat.MeanStdDev(s.Lengths, nil)
	margin := 1.96 * stat.StdErr(deviation, float64(games))
	s.Mean, s.Low, s.High = mean, mean-margin, mean+margin
	return s, nil
}

func (e *Evaluation) playOnce(rng *rand.Rand) (rounds float64) {
	g := e.play.game
	for s := g.Start; ; {
		rounds++
		s ^= choose(e.owner.Mix(s), rng).changes() ^ choose(e.attacker.Mix(s), rng).changes()
		if rng.Float64() < g.targetChance[s] {
			return rounds
		}
		for k, chance := range g.accidentsIn(s) {
			if !s.Has(k) && rng.Float64() < chance {
				s |= 1 << k
			}
		}
	}
}

func choose(mix []float64, rng *rand.Rand) Action {
	draw := rng.Float64()
	for action, p := range mix {
		if draw -= p; draw < 0 {
			return Action(action)
		}
	}
	return Pass // only by rounding
}
