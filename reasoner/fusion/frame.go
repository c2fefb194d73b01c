package fusion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/reasoner"
)

// MaxFreeHypotheses is the most hypotheses whose every overlap fits in a set.
const MaxFreeHypotheses = 6

// Frame is a list of hypotheses, at least one of which holds. Region i is where
// hypothesis i holds alone; the overlaps follow.
type Frame struct {
	names    []string
	regions  []reasoner.Set // the hypotheses that hold in each
	possible reasoner.Set   // the regions that are not ruled out
}

// NewFrame returns a frame whose hypotheses exclude each other, except in the
// given overlaps: each is a set of hypotheses that can be all that hold.
// Without overlaps this is Shafer's model.
func NewFrame(names []string, overlaps ...reasoner.Set) (*Frame, error) {
	if len(names) == 0 {
		return nil, errors.New("the frame has no hypotheses")
	}
	if regions := len(names) + len(overlaps); regions > reasoner.MaxSetStates {
		return nil, fmt.Errorf("the frame has %d hypotheses and overlaps, and the limit is %d", regions, reasoner.MaxSetStates)
	}
	f := &Frame{names: names}
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			return nil, errors.New("a hypothesis has no name")
		}
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("hypothesis %q is listed twice", name)
		}
		f.regions = append(f.regions, 1<<i)
	}
	if err := reasoner.CheckOverlaps(overlaps, len(names)); err != nil {
		return nil, err
	}
	f.regions = append(f.regions, overlaps...)
	f.possible = reasoner.FullSet(len(f.regions))
	return f, nil
}

// NewFreeFrame returns a frame whose hypotheses may overlap in every way: the
// free DSm model.
func NewFreeFrame(names []string) (*Frame, error) {
	if len(names) > MaxFreeHypotheses {
		return nil, fmt.Errorf("the frame has %d hypotheses, and at most %d may overlap freely", len(names), MaxFreeHypotheses)
	}
	var overlaps []reasoner.Set
	for set := range reasoner.FullSet(len(names)) + 1 {
		if set.Len() > 1 {
			overlaps = append(overlaps, set)
		}
	}
	return NewFrame(names, overlaps...)
}

// Without returns the hybrid DSm model in which a proposition is known to be
// false. Sources may still give it mass, which the rules treat as conflict.
func (f *Frame) Without(impossible reasoner.Set) (*Frame, error) {
	if f.possible&^impossible == 0 {
		return nil, errors.New("every hypothesis is ruled out")
	}
	return &Frame{f.names, f.regions, f.possible &^ impossible}, nil
}

// Regions returns the hypotheses that hold in each region. It is read-only.
func (f *Frame) Regions() []reasoner.Set { return f.regions }

// Ignorance returns the proposition that is always true.
func (f *Frame) Ignorance() reasoner.Set { return f.possible }

// AnyOf returns the proposition that one or more of some hypotheses hold.
func (f *Frame) AnyOf(hypotheses reasoner.Set) (proposition reasoner.Set) {
	for r, holding := range f.regions {
		if holding&hypotheses != 0 {
			proposition |= 1 << r
		}
	}
	return proposition
}

// Mentioned returns the hypotheses named in a proposition's shortest form.
func (f *Frame) Mentioned(proposition reasoner.Set) (hypotheses reasoner.Set) {
	for r, holding := range f.regions {
		if f.isTerm(r, proposition) {
			hypotheses |= holding
		}
	}
	return hypotheses
}

// isTerm reports whether a region is in the proposition, and not just because
// a region of fewer hypotheses is.
func (f *Frame) isTerm(region int, proposition reasoner.Set) bool {
	if !proposition.Has(region) || region < len(f.names) {
		return proposition.Has(region)
	}
	for r, holding := range f.regions {
		if r != region && proposition.Has(r) && holding&^f.regions[region] == 0 {
			return false
		}
	}
	return true
}

// Format writes a proposition in its shortest form without brackets, such as
// "A&C|B&C", with hypotheses in the frame's order. The empty set is "".
func (f *Frame) Format(proposition reasoner.Set) string {
	var terms []reasoner.Set
	for r, holding := range f.regions {
		if f.isTerm(r, proposition) {
			terms = append(terms, holding)
		}
	}
	// By their first hypotheses, which are their lowest bits.
	slices.SortFunc(terms, func(a, b reasoner.Set) int { return cmp.Or(cmp.Compare(a&-a, b&-b), cmp.Compare(a, b)) })
	words := make([]string, len(terms))
	for i, term := range terms {
		var names []string
		for h, name := range f.names {
			if term.Has(h) {
				names = append(names, name)
			}
		}
		words[i] = strings.Join(names, "&")
	}
	return strings.Join(words, "|")
}
