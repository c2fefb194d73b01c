package fusion

import (
	"cmp"
	"slices"

	"example.org/edge-agent/reasoner"
)

// Measures returns the belief and plausibility of each proposition in the result's
// Mass. Mass on the empty set supports none of them.
func (r Result) Measures() (belief, plausibility []float64) {
	var sets reasoner.Mass
	for _, f := range r.Mass {
		if f.Set != 0 {
			sets = append(sets, f)
		}
	}
	belief, plausibility = make([]float64, len(r.Mass)), make([]float64, len(r.Mass))
	if len(sets) == 0 {
		return belief, plausibility
	}
	slices.SortFunc(sets, func(a, b reasoner.Focal) int { return cmp.Compare(a.Set, b.Set) })
	all := groupOf(sets)
	for i, f := range r.Mass {
		belief[i], _ = all.split(^f.Set)
		_, plausibility[i] = all.split(f.Set)
	}
	return belief, plausibility
}

// group is some focal sets. Neighbours in numerical order have much in common, so a
// question is often settled for a whole group, where asking each set would take
// seconds for the largest results.
type group struct {
	meet, join reasoner.Set
	mass       float64
	sets       reasoner.Mass
	halves     [2]*group // nil for a few sets
}

func groupOf(sets reasoner.Mass) *group {
	const few = 16
	g := &group{meet: ^reasoner.Set(0), sets: sets}
	for _, f := range sets {
		g.meet, g.join, g.mass = g.meet&f.Set, g.join|f.Set, g.mass+f.Mass
	}
	if len(sets) > few {
		g.halves = [2]*group{groupOf(sets[:len(sets)/2]), groupOf(sets[len(sets)/2:])}
	}
	return g
}

// split returns the mass of the sets that miss a set, and of those that meet it.
func (g *group) split(set reasoner.Set) (missing, meeting float64) {
	switch {
	case g.join&set == 0:
		return g.mass, 0
	case g.meet&set != 0:
		return 0, g.mass
	case g.halves[0] == nil:
		return g.sets.Belief(^set), g.sets.Plausibility(set)
	}
	missing, meeting = g.halves[0].split(set)
	alsoMissing, alsoMeeting := g.halves[1].split(set)
	return missing + alsoMissing, meeting + alsoMeeting
}
