package exposure

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxInPlay is the most attributes that the players of a game may control. Each
// one more triples the work.
const MaxInPlay = 16

// minTargetChance is the smallest chance of the target's exposure in a round. With
// none a game might never end, and with less its length is lost in rounding.
const minTargetChance = 1e-8

// State says which attributes in play are exposed: bit k stands for
// Game.InPlay[k].
type State uint32

// Has reports whether the kth attribute in play is exposed.
func (s State) Has(k int) bool { return s>>k&1 == 1 }

// Action is a player's choice in one round: Pass, or 1+k to change the kth
// attribute in play.
type Action int

// Pass changes nothing, and costs nothing.
const Pass Action = 0

func (a Action) changes() State { return 1 << a >> 1 }

// Setup describes a game.
type Setup struct {
	Target int
	// InPlay lists what the players control. If it is empty they control all
	// that bears on the target.
	InPlay []int
	// Known gives the start. An attribute in play starts safe unless it is known
	// to be exposed; any other keeps its known status throughout.
	Known Known
	// Keep, if positive, reduces the game to at most so many attributes: those
	// that move the target most, with their prerequisites.
	Keep int
}

// TooLargeError is the refusal of a game with more than MaxInPlay attributes.
type TooLargeError struct{ InPlay int }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the game has %d controllable attributes and so 2^%[1]d states; the limit is %d attributes", e.InPlay, MaxInPlay)
}

// Game is the paper's stochastic shortest-path game. Each round has three phases:
//
//  1. Decision: at the same time, the owner may make one exposed attribute safe,
//     and the attacker may expose one whose prerequisites are exposed.
//  2. Exposure: the target and each safe attribute in play are exposed by
//     accident, with the chance that their tables give after those moves.
//  3. Resolve: all accidents take effect at once, and the game ends if the
//     target is exposed.
//
// The owner wins 1 for each round begun, less the cost of their own action, plus
// that of the attacker's. An attribute that is neither in play nor known counts
// as exposed with the chance that its table gives, independently of the others.
type Game struct {
	InPlay []int // attributes
	Target int
	Start  State

	eco             *Ecosystem
	status          []float64 // of each attribute, as known
	owner, attacker player
	// accidents has, for each state, the chance of each attribute in play, and
	// targetChance that of the target.
	accidents, targetChance []float64
}

// player holds the rules for one side.
type player struct {
	changes bool      // what is exposed, or else what is safe
	costs   []float64 // by action; +Inf if it is never allowed
	needs   []State
}

// options appends the actions that are open to the player.
func (p *player) options(dst []Action, s State) []Action {
	dst = append(dst, Pass)
	for k, needs := range p.needs {
		if s.Has(k) == p.changes && s&needs == needs && !math.IsInf(p.costs[1+k], 1) {
			dst = append(dst, Action(1+k))
		}
	}
	return dst
}

// NewGame prepares a game, or refuses it with a *TooLargeError.
func NewGame(eco *Ecosystem, setup Setup) (*Game, error) {
	status, err := eco.statuses(setup.Known)
	if err != nil {
		return nil, err
	}
	g := &Game{InPlay: slices.Compact(slices.Sorted(slices.Values(setup.InPlay))), Target: setup.Target, eco: eco, status: status}
	if g.Target < 0 {
		return nil, errors.New("the game has no target")
	}
	if status[g.Target] == 1 || slices.Contains(g.InPlay, g.Target) {
		return nil, fmt.Errorf("the target %q can be neither in play nor exposed at the start", eco.Attributes[g.Target].Name)
	}
	if len(g.InPlay) == 0 {
		g.InPlay = g.relevant()
	}
	if setup.Keep > 0 && len(g.InPlay) > setup.Keep {
		g.InPlay = g.mostRelevant(setup.Keep)
	}
	if len(g.InPlay) > MaxInPlay {
		return nil, &TooLargeError{len(g.InPlay)}
	}
	g.setRules()
	g.setChances()
	return g, nil
}

func (g *Game) setRules() {
	n := len(g.InPlay)
	g.owner = player{changes: true, costs: make([]float64, 1+n), needs: make([]State, n)}
	g.attacker = player{costs: make([]float64, 1+n), needs: make([]State, n)}
	for k, i := range g.InPlay {
		attribute := &g.eco.Attributes[i]
		g.owner.costs[1+k], g.attacker.costs[1+k] = attribute.ProtectCost, attribute.AttackCost
		for _, needed := range attribute.Needs {
			if place := slices.Index(g.InPlay, needed); place >= 0 {
				g.attacker.needs[k] |= 1 << place
			} else if g.status[needed] != 1 {
				g.attacker.costs[1+k] = math.Inf(1)
			}
		}
		if g.status[i] == 1 {
			g.Start |= 1 << k
		}
	}
}

func (g *Game) setChances() {
	propagation := g.newPropagation(g.InPlay...)
	for s := range g.states() {
		for k, i := range g.InPlay {
			propagation.held[i] = float64(s >> k & 1)
		}
		chances := propagation.run()
		for _, i := range g.InPlay {
			g.accidents = append(g.accidents, chances[i])
		}
		g.targetChance = append(g.targetChance, chances[g.Target])
	}
}

// propagation passes chances of exposure down the network.
type propagation struct {
	tables                []table
	order                 []int
	held, exposed, chance []float64
}

// newPropagation returns one that reaches the target and these attributes.
func (g *Game) newPropagation(attributes ...int) *propagation {
	attributes = append(slices.Clip(attributes), g.Target)
	upstream, n := g.eco.ancestors(attributes...), len(g.status)
	f := &propagation{tables: g.eco.tables, held: slices.Clone(g.status), exposed: make([]float64, n), chance: make([]float64, n)}
	f.order = slices.DeleteFunc(slices.Clone(g.eco.order), func(i int) bool { return !upstream[i] && !slices.Contains(attributes, i) })
	f.held[g.Target] = 0 // or the game would be over
	return f
}

func (f *propagation) run() (chances []float64) {
	for _, i := range f.order {
		f.chance[i] = f.tables[i].chance(f.exposed)
		if f.exposed[i] = f.held[i]; f.held[i] == unknown {
			f.exposed[i] = f.chance[i]
		}
	}
	return f.chance
}

func (g *Game) states() State { return 1 << len(g.InPlay) }

func (g *Game) accidentsIn(s State) []float64 {
	return g.accidents[int(s)*len(g.InPlay):][:len(g.InPlay)]
}

// ActionName returns the name of the attribute that an action changes, or "pass".
func (g *Game) ActionName(a Action) string {
	if a == Pass {
		return "pass"
	}
	return g.eco.Attributes[g.InPlay[a-1]].Name
}

// Exposed returns the names of the attributes in play that a state has exposed.
func (g *Game) Exposed(s State) []string {
	names := []string{}
	for k, i := range g.InPlay {
		if s.Has(k) {
			names = append(names, g.eco.Attributes[i].Name)
		}
	}
	return names
}
