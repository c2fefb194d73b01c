package exposure

import (
	"context"
	"slices"
)

// Policy is a player's mix of actions in every state.
type Policy struct {
	actions int
	mixes   []float64
}

func (g *Game) newPolicy() Policy {
	actions := 1 + len(g.InPlay)
	return Policy{actions, make([]float64, int(g.states())*actions)}
}

// Mix returns the probability of each [Action] in a state. It is read-only.
func (p Policy) Mix(s State) []float64 { return p.mixes[int(s)*p.actions:][:p.actions] }

// set gives each option its probability, and all other actions none.
func (p Policy) set(s State, options []Action, probabilities []float64) {
	mix := p.Mix(s)
	clear(mix)
	for i, action := range options {
		mix[action] = probabilities[i]
	}
}

// outcome is a state, or a part of one, with its probability.
type outcome struct {
	state State
	p     float64
}

// spread appends every way in which accidents can expose the safe attributes of
// s from first to last-1, as those bits of the state.
func spread(dst []outcome, s State, accidents []float64, first, last int) []outcome {
	dst = append(dst, outcome{s & (1<<last - 1<<first), 1})
	for k := first; k < last; k++ {
		if !s.Has(k) {
			for i, o := range dst {
				dst[i].p = o.p * (1 - accidents[k])
				dst = append(dst, outcome{o.state | 1<<k, o.p * accidents[k]})
			}
		}
	}
	return dst
}

// expectedValue returns the value to be expected once both players' moves have led
// to s, counting the end of the game as 0. Accidents are independent, so the two
// halves of the state are spread apart, and no transition matrix is ever stored.
func (g *Game) expectedValue(s State, values []float64) (sum float64) {
	var lowRoom, highRoom [1 << (MaxInPlay / 2)]outcome
	n, accidents := len(g.InPlay), g.accidentsIn(s)
	lows := spread(lowRoom[:0], s, accidents, 0, (n+1)/2)
	for _, high := range spread(highRoom[:0], s, accidents, (n+1)/2, n) {
		block, inner := values[high.state:], 0.0
		for _, low := range lows {
			inner += low.p * block[low.state]
		}
		sum += high.p * inner
	}
	return (1 - g.targetChance[s]) * sum
}

// play is the Markov chain that two policies make of a game.
type play struct {
	game    *Game
	moves   [][]outcome // from each state, before the accidents
	reached []State     // by any move
	payoffs []float64   // of one round from each state

	expectedValues []float64 // scratch
}

// newPlay mixes both policies into one list of moves for each state.
func (g *Game) newPlay(owner, attacker Policy) *play {
	n := g.states()
	p := &play{game: g, moves: make([][]outcome, n), payoffs: ones(n), expectedValues: make([]float64, n)}
	reached := make([]bool, n)
	for s := range n {
		for protection, po := range owner.Mix(s) {
			if po == 0 {
				continue
			}
			for attack, pa := range attacker.Mix(s) {
				if pa > 0 {
					next := s ^ Action(protection).changes() ^ Action(attack).changes()
					p.moves[s], reached[next] = append(p.moves[s], outcome{next, po * pa}), true
					p.payoffs[s] += po * pa * (g.attacker.costs[attack] - g.owner.costs[protection])
				}
			}
		}
	}
	for s := range n {
		if reached[s] {
			p.reached = append(p.reached, s)
		}
	}
	return p
}

func ones(n State) []float64 { return slices.Repeat([]float64{1}, int(n)) }

// step stores, for each state, the value to be expected one round later. dst may
// be values.
func (p *play) step(dst, values []float64) {
	for _, s := range p.reached {
		p.expectedValues[s] = p.game.expectedValue(s, values)
	}
	for s, moves := range p.moves {
		dst[s] = 0
		for _, move := range moves {
			dst[s] += move.p * p.expectedValues[move.state]
		}
	}
}

// total stores the sum of a reward over the whole game from each state, in
// values, which hold a first guess.
func (p *play) total(ctx context.Context, values, rewards []float64) error {
	return fixedPoint(ctx, values, rewards, p.step)
}
