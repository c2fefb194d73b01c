package exposure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Strategy is a way for the owner to play. It says whether, in a state, the
// owner would consider making the kth attribute in play safe. The owner picks
// evenly among those considered that are exposed and can be made safe, and passes
// if there is none.
type Strategy func(s State, k int) bool

// Policy returns the mixes that a strategy leads to.
func (g *Game) Policy(strategy Strategy) Policy {
	policy := g.newPolicy()
	var chosen []Action
	for s := range g.states() {
		chosen = slices.DeleteFunc(g.owner.options(chosen[:0], s), func(a Action) bool { return a == Pass || !strategy(s, int(a-1)) })
		if len(chosen) == 0 {
			chosen = append(chosen, Pass)
		}
		for _, action := range chosen {
			policy.Mix(s)[action] = 1 / float64(len(chosen))
		}
	}
	return policy
}

// Idle is the strategy of an owner who never acts.
func Idle(State, int) bool { return false }

// Random is the strategy of an owner who makes any exposed attribute safe.
func Random(State, int) bool { return true }

// Watchlist returns the paper's passive strategy, which watches only the named
// attributes.
func (g *Game) Watchlist(names ...string) (Strategy, error) {
	var watched State
	for _, name := range names {
		k, err := g.protectable(name)
		if err != nil {
			return nil, err
		}
		watched |= 1 << k
	}
	return func(_ State, k int) bool { return watched.Has(k) }, nil
}

// Costliest returns the names of up to n attributes in play that can be made
// safe, the largest loss first: what a monitoring service would watch.
func (g *Game) Costliest(n int) (names []string) {
	var attributes []*Attribute
	for _, action := range g.owner.options(nil, g.states()-1)[1:] {
		attributes = append(attributes, &g.eco.Attributes[g.InPlay[action-1]])
	}
	slices.SortStableFunc(attributes, func(a, b *Attribute) int { return cmp.Compare(b.Loss, a.Loss) })
	for _, attribute := range attributes[:min(n, len(attributes))] {
		names = append(names, attribute.Name)
	}
	return names
}

// clause is one part of a rule.
type clause struct {
	protect       int
	exposed, safe State // what must hold
}

// Rule reads a strategy from clauses with semicolons between them, such as
//
//	chip_data if portrait and not name; booking_reference
//
// The owner protects the first attribute that is exposed and whose condition
// holds. In a condition, a name stands for that attribute being exposed.
func (g *Game) Rule(text string) (Strategy, error) {
	var clauses []clause
	for part := range strings.SplitSeq(text, ";") {
		if words := strings.Fields(strings.ToLower(part)); len(words) > 0 {
			c, err := g.parseClause(strings.Join(words, " "))
			if err != nil {
				return nil, fmt.Errorf("in %.80q: %w", strings.TrimSpace(part), err)
			}
			clauses = append(clauses, c)
		}
	}
	if len(clauses) == 0 {
		return nil, errors.New("the rule is empty")
	}
	return func(s State, k int) bool {
		first := slices.IndexFunc(clauses, func(c clause) bool { return s&c.exposed == c.exposed && s&c.safe == 0 })
		return first >= 0 && clauses[first].protect == k
	}, nil
}

func (g *Game) parseClause(text string) (c clause, err error) {
	name, condition, conditional := strings.Cut(text, " if ")
	if c.protect, err = g.protectable(name); err != nil {
		return c, err
	}
	if c.exposed = 1 << c.protect; !conditional {
		return c, nil
	}
	for term := range strings.SplitSeq(condition, " and ") {
		name, negated := strings.CutPrefix(term, "not ")
		k, err := g.place(name)
		switch {
		case err != nil:
			return c, err
		case negated:
			c.safe |= 1 << k
		default:
			c.exposed |= 1 << k
		}
	}
	if c.exposed&c.safe != 0 {
		return c, errors.New("the condition can never hold")
	}
	return c, nil
}

// place returns where the named attribute stands among those in play.
func (g *Game) place(name string) (int, error) {
	i, err := g.eco.Index(name)
	k := slices.Index(g.InPlay, i)
	if err == nil && k < 0 {
		err = fmt.Errorf("%q is not in play", name)
	}
	return k, err
}

func (g *Game) protectable(name string) (int, error) {
	k, err := g.place(name)
	if err == nil && math.IsInf(g.owner.costs[1+k], 1) {
		err = fmt.Errorf("%q can never be made safe", name)
	}
	return k, err
}
