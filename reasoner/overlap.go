package reasoner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// CheckOverlaps reports the first fault in a list of sets of states that can
// hold together.
func CheckOverlaps(overlaps []Set, states int) error {
	if states+len(overlaps) > MaxSetStates {
		return fmt.Errorf("states and overlaps may number %d together", MaxSetStates)
	}
	seen := make(map[Set]bool, len(overlaps))
	for _, set := range overlaps {
		if set.Len() < 2 || set&^FullSet(states) != 0 {
			return errors.New("an overlap needs two or more of the states")
		}
		if seen[set] {
			return errors.New("an overlap is listed twice")
		}
		seen[set] = true
	}
	return nil
}

// Regions returns the number of ways in which a node's states can hold: each
// alone, then each of its overlaps.
func (n *Node) Regions() int { return len(n.States) + len(n.Overlaps) }

// checkDSm checks that every set in a row can be written with the states, "and" and "or".
// Such a set that contains a region also contains each region in which more states hold.
func (n *Node) checkDSm(row Mass) error {
	if err := checkMass(row, n.Regions()); err != nil {
		return err
	}
	if slices.ContainsFunc(n.States, func(s string) bool { return strings.ContainsAny(s, "|&()") || s != strings.TrimSpace(s) }) {
		return errors.New("its states' names may not have |, & or brackets, or spaces around them")
	}
	for _, f := range row {
		for i, wider := range n.Overlaps {
			implied := f.Set&wider != 0
			for j, narrower := range n.Overlaps {
				implied = implied || f.Set.Has(len(n.States)+j) && narrower&^wider == 0
			}
			if implied && !f.Set.Has(len(n.States)+i) {
				return errors.New("a set lacks an overlap of the states in it")
			}
		}
	}
	return nil
}
