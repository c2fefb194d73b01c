package fusion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/internal/massmap"
)

const (
	// MaxSets is the most distinct sets that [Frame.Combine] holds at a time.
	MaxSets = 1 << 16
	// MaxProducts is the most products of masses that one combination may take.
	MaxProducts = 1 << 25
)

// ErrTotalConflict is Dempster's answer to sources that have nothing in common.
var ErrTotalConflict = errors.New("the sources contradict each other completely, so Dempster's rule has no answer")

var errTooLarge = errors.New("the sources have too many propositions to combine")

// Result is the outcome of a combination.
type Result struct {
	// Mass is sorted from narrow propositions to wide ones. Only under the
	// conjunctive rule can it include the empty set.
	Mass reasoner.Mass
	// Conflict is the mass that the conjunctive rule gives to the empty set.
	Conflict float64
}

// Combine fuses sources, which are mass functions on the frame's regions.
func (f *Frame) Combine(rule Rule, sources ...reasoner.Mass) (Result, error) {
	products := 1.0
	for _, source := range sources {
		products = min(products*float64(max(len(source), 1)), MaxSets)
	}
	return NewCombiner(int(min(products*float64(len(sources)+1), MaxSets))).Combine(f, rule, sources...)
}

// Combiner is the memory for combinations, one at a time.
type Combiner struct {
	frame      *Frame
	from, into *massmap.Map
	mass       reasoner.Mass
	conflict   float64
	// For one product under PCR: its propositions, and those that share its conflict.
	chosen, claims [MaxPCRSources]reasoner.Focal
}

// NewCombiner returns a Combiner that can hold so many distinct sets at a time,
// up to [MaxSets]. A frame of n regions never needs more than 3^n.
func NewCombiner(sets int) *Combiner {
	sets = min(max(sets, 1), MaxSets)
	return &Combiner{from: massmap.New(sets), into: massmap.New(sets), mass: make(reasoner.Mass, 0, sets)}
}

// Combine is [Frame.Combine] without allocation. The result is valid until the
// next call.
func (c *Combiner) Combine(frame *Frame, rule Rule, sources ...reasoner.Mass) (Result, error) {
	if err := check(frame, rule, sources); err != nil {
		return Result{}, err
	}
	c.frame, c.conflict = frame, 0
	var err error
	if rule == PCR5 || rule == PCR6 {
		err = c.redistribute(rule, sources)
	} else {
		err = c.transfer(rule, sources)
	}
	if err != nil {
		return Result{}, err
	}
	if c.into.Overflowed() {
		return Result{}, errTooLarge
	}
	return c.result()
}

func check(frame *Frame, rule Rule, sources []reasoner.Mass) error {
	if len(sources) == 0 {
		return errors.New("there are no sources")
	}
	for i, source := range sources {
		if len(source) == 0 {
			return fmt.Errorf("source %d is empty", i+1)
		}
		for _, f := range source {
			if f.Set == 0 && rule != PCR5 && rule != PCR6 {
				return fmt.Errorf("source %d is discounted by importance, which only %s and %s heed", i+1, PCR5, PCR6)
			}
			if f.Set&^reasoner.FullSet(len(frame.regions)) != 0 || !(f.Mass >= 0 && f.Mass <= 1) {
				return fmt.Errorf("source %d is not a mass function on this frame", i+1)
			}
		}
	}
	return rule.Validate()
}

// result scales what has been given out to a sum of 1.
func (c *Combiner) result() (Result, error) {
	total := 0.0
	for _, item := range c.into.Items() {
		total += item.Mass
	}
	if total == 0 {
		return Result{}, errors.New("no source has any importance")
	}
	c.mass = c.mass[:0]
	for _, item := range c.into.Items() {
		c.mass = append(c.mass, reasoner.Focal{Set: reasoner.Set(item.Key[0]), Mass: item.Mass / total})
	}
	slices.SortFunc(c.mass, func(a, b reasoner.Focal) int {
		return cmp.Or(cmp.Compare(a.Set.Len(), b.Set.Len()), cmp.Compare(a.Set, b.Set))
	})
	return Result{c.mass, min(c.conflict, 1)}, nil
}

// assign adds mass to a set of the result.
func (c *Combiner) assign(set reasoner.Set, mass float64) {
	if mass > 0 {
		c.into.Add(massmap.Key{uint64(set)}, mass)
	}
}

// fallbackSet returns where the hybrid rule puts the mass of propositions that are
// all ruled out, given the hypotheses that they mention.
func (c *Combiner) fallbackSet(mentioned reasoner.Set) reasoner.Set {
	return cmp.Or(c.frame.AnyOf(mentioned)&c.frame.possible, c.frame.possible)
}
