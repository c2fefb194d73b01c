package fusion

import (
	"fmt"

	"example.org/edge-agent/reasoner"
)

// MaxPCRSources is the most sources that PCR5 and PCR6 combine.
const MaxPCRSources = 64

// redistribute applies PCR5 or PCR6. Their shares depend on every mass in a
// product, so each product has to be visited.
func (c *Combiner) redistribute(rule Rule, sources []reasoner.Mass) error {
	products := 1.0
	for _, source := range sources {
		products *= float64(len(source))
	}
	if len(sources) > MaxPCRSources || products > MaxProducts {
		return fmt.Errorf("%s would take %.3g products of %d sources, and the limits are %d and %d", rule, products, len(sources), MaxProducts, MaxPCRSources)
	}
	c.into.Reset()
	c.visit(rule, sources, c.chosen[:0], c.frame.possible, 1)
	return nil
}

// visit extends the chosen propositions by one from each remaining source.
func (c *Combiner) visit(rule Rule, sources []reasoner.Mass, chosen []reasoner.Focal, meet reasoner.Set, product float64) {
	switch n := len(chosen); {
	case product == 0:
	case n < len(sources):
		chosen = chosen[:n+1]
		for _, f := range sources[n] {
			chosen[n] = f
			c.visit(rule, sources, chosen, meet&f.Set, product*f.Mass)
		}
	case meet != 0:
		c.assign(meet, product)
	default:
		c.share(rule, chosen, product)
	}
}

// share returns one conflict to the propositions that caused it.
func (c *Combiner) share(rule Rule, chosen []reasoner.Focal, conflict float64) {
	claims, mentioned, demoted := c.claims[:0], reasoner.Set(0), false
	for _, f := range chosen {
		set := f.Set & c.frame.possible
		if set == 0 && f.Set != 0 {
			mentioned |= c.frame.Mentioned(f.Set)
			continue
		}
		demoted = demoted || f.Set == 0
		at := 0
		for at < len(claims) && claims[at].Set != set {
			at++
		}
		switch {
		case at == len(claims):
			claims = append(claims, reasoner.Focal{Set: set, Mass: f.Mass})
		case rule == PCR5:
			claims[at].Mass *= f.Mass
		default:
			claims[at].Mass += f.Mass
		}
	}
	if !demoted {
		c.conflict += conflict
	}
	if len(claims) == 0 {
		c.assign(c.fallbackSet(mentioned), conflict)
	}
	total := 0.0
	for _, claim := range claims {
		total += claim.Mass
	}
	for _, claim := range claims {
		if claim.Set != 0 {
			c.assign(claim.Set, conflict*claim.Mass/total)
		}
	}
}
