package evaluation

import (
	"strings"

	"example.org/edge-agent/uplink/message"
)

const hazards = message.NumHazards

// crossing is what is kept of a summary.
type crossing struct {
	advice  message.Recommendation
	risk    float64
	beliefs [hazards]belief
	grounds string // the ending, and the codes of the first reasons that counted
}

// belief is the probability of a hazard, if anything measured it.
type belief struct {
	p        float64
	assessed bool
}

// or returns the belief, or the prior if there is none.
func (b belief) or(prior float64) float64 {
	if b.assessed {
		return b.p
	}
	return prior
}

const reasonsKept = 3

func crossingOf(s *message.Summary) crossing {
	c := crossing{advice: s.Recommendation, risk: s.Risk.P}
	for i, hazard := range message.Hazards() {
		if p := s.Hazards[hazard].P; p != nil {
			c.beliefs[i] = belief{*p, true}
		}
	}
	var codes []string
	for _, reason := range s.Reasons {
		if !reason.Advisory && len(codes) < reasonsKept {
			codes = append(codes, reason.Code)
		}
	}
	c.grounds = string(s.Ended) + ": " + strings.Join(codes, ", ")
	return c
}
