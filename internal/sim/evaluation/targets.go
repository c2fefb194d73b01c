package evaluation

import (
	"fmt"

	"example.org/edge-agent/internal/sim/people"
)

// What a booth must achieve, in every seed.
const (
	innocentsProceed = 0.97
	timeShare        = 0.5 // of the fixed script's median, for a genuine traveller
)

var mustRefer = map[people.Scenario]float64{people.Impostor: 0.99, people.Forged: 0.99, people.Listed: 0.95, people.Tailgater: 0.95}

// Target is one demand on the booth, and how it fared.
type Target struct {
	Target string  `json:"target"`
	Value  float64 `json:"value"`
	Bound  float64 `json:"bound"`
	Met    bool    `json:"met"`
}

func atLeast(name string, value, bound float64) Target {
	return Target{name, value, bound, value >= bound}
}

func atMost(name string, value, bound float64) Target {
	return Target{name, value, bound, value <= bound}
}

// Targets holds a table to the booth's targets. Concealed items and impairment
// have none.
func Targets(rows []Row) []Target {
	var targets []Target
	missed, median := map[Script]float64{}, map[Script]float64{}
	for _, row := range rows {
		least, demanded := mustRefer[row.Scenario]
		if demanded {
			missed[row.Script] += row.Proceed / float64(len(mustRefer))
		}
		if row.Scenario == people.Genuine {
			median[row.Script] = row.MedianSeconds
		}
		switch {
		case row.Script == Fixed:
		case demanded:
			targets = append(targets, atLeast(fmt.Sprint(row.Scenario, " referred"), row.WorstSeed, least))
		case row.Scenario.Innocent():
			targets = append(targets, atLeast(fmt.Sprint(row.Scenario, " proceed"), row.WorstSeed, innocentsProceed))
		}
	}
	return append(targets,
		atMost("time against the fixed script's", median[Cycle]/median[Fixed], timeShare),
		atMost("misses, up to the fixed script's", missed[Cycle], missed[Fixed]))
}
