package exposure

import (
	"cmp"
	"math"
	"slices"
)

// relevant returns every attribute that bears on the target: its ancestors,
// their prerequisites, and so on.
func (g *Game) relevant() []int {
	found, seen := []int{g.Target}, map[int]bool{g.Target: true}
	for next := 0; next < len(found); next++ {
		i := found[next]
		for _, other := range slices.Concat(g.eco.tables[i].parents, g.eco.Attributes[i].Needs) {
			if !seen[other] {
				found, seen[other] = append(found, other), true
			}
		}
	}
	return slices.Sorted(slices.Values(found[1:]))
}

// mostRelevant returns at most so many of the attributes in play, by how far
// each moves the target's chance. One that is kept brings its prerequisites.
func (g *Game) mostRelevant(keep int) []int {
	propagation, effect := g.newPropagation(), make([]float64, len(g.status))
	for _, i := range g.InPlay {
		propagation.held[i] = 1
		ifExposed := propagation.run()[g.Target]
		propagation.held[i] = 0
		effect[i] = math.Abs(ifExposed - propagation.run()[g.Target])
		propagation.held[i] = g.status[i]
	}
	ranked := slices.SortedStableFunc(slices.Values(g.InPlay), func(a, b int) int { return cmp.Compare(effect[b], effect[a]) })
	var kept []int
	for _, i := range ranked {
		if with := g.withPrerequisites(kept, i); len(with) <= keep {
			kept = with
		}
	}
	slices.Sort(kept)
	return kept
}

func (g *Game) withPrerequisites(kept []int, i int) []int {
	if slices.Contains(kept, i) || !slices.Contains(g.InPlay, i) {
		return kept
	}
	kept = append(kept, i)
	for _, needed := range g.eco.Attributes[i].Needs {
		kept = g.withPrerequisites(kept, needed)
	}
	return kept
}
