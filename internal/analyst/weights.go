package analyst

import "errors"

// ErrNoLot means that nothing is known of the travellers who were let through.
var ErrNoLot = errors.New("no traveller who was referred by lot has confirmed findings, so those who proceed cannot be told from those who are referred; set screening.random_referrals")

// Weights corrects for the fact that officers examine mostly the referred. It returns how
// many crossings each one represents, and 0 for those that known rejects.
//
// Travellers who were referred for a cause represent all such referrals equally. Those
// referred at random represent everyone who could have proceeded, each weighted by the
// inverse of the chance of being drawn. What is later found about a traveller who did
// proceed is no fair sample, and has weight 0.
//
// With [ErrNoLot] the weights cover only the referred.
func Weights(crossings []Crossing, known func(*Crossing) bool) ([]float64, error) {
	const referred, passed = 0, 1
	group := func(c *Crossing) int {
		if c.Referred {
			return referred
		}
		return passed
	}
	var all, sampled [2]float64
	weights := make([]float64, len(crossings))
	for i := range crossings {
		c := &crossings[i]
		if c.Referred && known(c) {
			weights[i] = 1
		} else if c.ByLot && known(c) {
			weights[i] = 1 / c.Policy.RandomReferrals
		}
		all[group(c)]++
		sampled[group(c)] += weights[i]
	}
	for i := range weights {
		if g := group(&crossings[i]); weights[i] > 0 {
			weights[i] *= all[g] / sampled[g]
		}
	}
	if all[passed] > 0 && sampled[passed] == 0 {
		return weights, ErrNoLot
	}
	return weights, nil
}

// complete reports whether every hazard was confirmed present or absent.
func (c *Crossing) complete() bool { return len(c.Confirmed) == len(hazards) }
