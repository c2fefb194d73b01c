package analyst

import (
	"errors"
	"slices"

	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/learn"
)

// Cases turns crossings into cases for a booth's model. Each has the booth's findings,
// and the hazards that an officer confirmed present or absent.
//
// Whether a traveller is referred depends only on the findings and on chance, so the
// unconfirmed hazards are missing at random, and learning needs no weights. Scoring does
// need them, because only confirmed hazards can be scored.
//
// With [ErrNoLot] the cases can still be used, but the scores cover only the referred.
func Cases(model *judge.Model, crossings []Crossing) (learn.Cases, error) {
	confirmed := func(c *Crossing) bool { return len(c.Confirmed) > 0 }
	if !slices.ContainsFunc(crossings, func(c Crossing) bool { return confirmed(&c) }) {
		return learn.Cases{}, errors.New("no crossing has confirmed findings; an officer's decision alone is no truth")
	}
	cases := learn.Cases{Count: len(crossings)}
	for _, hazard := range hazards {
		node, _ := model.Network().Index(string(hazard)) // Every booth's model has it.
		cases.Targets = append(cases.Targets, node)
	}
	cases.Enter = func(evidence *reasoner.Evidence, i int) {
		model.Enter(evidence, &crossings[i].Findings)
		for h, hazard := range hazards {
			if present, known := crossings[i].Confirmed[hazard]; known {
				evidence.Observe(cases.Targets[h], int(oneIf(present)))
			}
		}
	}
	var err error
	cases.Weights, err = Weights(crossings, confirmed)
	return cases, err
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
