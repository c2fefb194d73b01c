package judge

import (
	"fmt"
	"math"

	"example.org/edge-agent/uplink/message"
)

// Exposure is what a traveller's known leaks imply. It is zero without any.
type Exposure struct {
	// Impersonation is the log of the factor on the odds of an impostor.
	Impersonation float64 `json:"impersonation"`
	// The chance that the leaks have given away what a check rests on: the
	// booking, the chip's data and the portrait.
	Booking  float64 `json:"booking"`
	Document float64 `json:"document"`
	Face     float64 `json:"face"`
}

// PortraitAtRisk reports whether the leaks may well have given away the portrait.
func (x Exposure) PortraitAtRisk() bool { return x.Face >= 0.1 }

// leakNodes are in the order of Exposure's chances.
var leakNodes = [...]Node{bookingLeakedNode, documentLeakedNode, portraitLeakedNode}

// findLeakPriors reads the priors that [entry.exposure] has to override.
func (m *Model) findLeakPriors() error {
	for i, r := range leakNodes {
		prior := m.net.Points(m.nodes[r])
		if len(prior) != 2 || min(prior[no], prior[yes]) == 0 {
			return fmt.Errorf("a booth's model needs the node %q to have no parents, and both states possible", nodeSpecs[r].name)
		}
		m.leakPriors[i] = prior[yes]
	}
	return nil
}

func (e entry) exposure(x *Exposure) {
	if x.Impersonation != 0 {
		e.ratio(impostorNode, Measure{x.Impersonation, 1})
	}
	for i, chance := range [...]float64{x.Booking, x.Document, x.Face} {
		if chance > 0 {
			// Divided by the prior, the likelihood puts the chance in its place.
			prior := e.model.leakPriors[i]
			e.weigh(leakNodes[i], (1-chance)*prior, chance*(1-prior))
		} else {
			observe(e, leakNodes[i], "no")
		}
	}
}

// weighExposure returns the reason for a traveller with leaks, given the odds of
// risk with all findings. However little the risk has moved, trust has.
func (j *Judge) weighExposure(f *Findings, odds float64) message.Reason {
	without, r := *f, credentialsLeaked
	without.Exposure = Exposure{}
	if j.model.Enter(j.scratch, &without); j.point.Update(j.scratch) == nil {
		if weight := odds / j.riskOdds(); !math.IsNaN(weight) {
			r.Weight = round(min(max(weight, 1/largest), largest))
		}
	}
	return r
}
