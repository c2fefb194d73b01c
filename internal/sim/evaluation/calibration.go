package evaluation

import (
	"maps"
	"math"
	"slices"

	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/uplink/message"
)

// modelPriors returns the probability of each hazard before any finding.
func modelPriors(path string) (priors [hazards]float64, err error) {
	model, err := config.LoadModel(path)
	if err != nil {
		return priors, err
	}
	net := model.Network()
	engine, err := reasoner.Compile(net, reasoner.Options{})
	if err != nil {
		return priors, err
	}
	if err := engine.Update(reasoner.NewEvidence(net)); err != nil {
		return priors, err
	}
	for i, hazard := range message.Hazards() {
		node, err := net.Index(string(hazard))
		if err != nil {
			return priors, err
		}
		yes, err := net.Nodes[node].State("yes")
		if err != nil {
			return priors, err
		}
		priors[i] = engine.Posterior(node)[yes]
	}
	return priors, nil
}

const (
	binsPerDecade = 2
	// leastInBin is how many travellers with a hazard, and without, it takes to
	// estimate a frequency.
	leastInBin = 5
)

// bin gathers the crossings that were given about the same probability.
type bin struct {
	with, without            int
	weight, stated, happened float64
}

// reliability is a reliability diagram: stated probabilities against observed
// frequencies, in logarithmic bins.
type reliability map[int]*bin

func (r reliability) add(p float64, happened bool, weight float64) {
	key := int(math.Floor(binsPerDecade * math.Log10(max(p, math.SmallestNonzeroFloat32))))
	if r[key] == nil {
		r[key] = new(bin)
	}
	b := r[key]
	b.weight, b.stated = b.weight+weight, b.stated+weight*p
	if happened {
		b.with, b.happened = b.with+1, b.happened+weight
	} else {
		b.without++
	}
}

func (r reliability) series(name string) plot.Series {
	s := plot.Series{Name: name, Style: plot.Points}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		if b := r[key]; min(b.with, b.without) >= leastInBin {
			s.Add(math.Log10(b.stated/b.weight), math.Log10(b.happened/b.weight))
		}
	}
	return s
}

// weights returns how much one traveller of each scenario counts in a population
// where each hazard is as common as the model expects, and the innocent
// scenarios share the rest equally.
func (r *Results) weights() map[people.Scenario]float64 {
	weights, rest, innocent := map[people.Scenario]float64{}, 1.0, 0.0
	for _, s := range people.Scenarios() {
		if h := hazardIndex(s); h >= 0 {
			weights[s], rest = r.priors[h], rest-r.priors[h]
		} else if s.Innocent() {
			innocent++
		}
	}
	for _, s := range people.Scenarios() {
		if s.Innocent() {
			weights[s] = rest / innocent
		}
	}
	return weights
}

// Calibration charts how often a hazard was there against the probability that
// the booth stated, for any hazard and for each.
func (r *Results) Calibration() plot.Chart {
	risk := reliability{}
	var each [hazards]reliability
	for h := range each {
		each[h] = reliability{}
	}
	weights := r.weights()
	for _, s := range people.Scenarios() {
		weight, counts := weights[s]
		if !counts {
			continue
		}
		for _, c := range r.crossings(group{s, Cycle}) {
			risk.add(c.risk, !s.Innocent(), weight)
			for h, belief := range c.beliefs {
				if belief.assessed {
					each[h].add(belief.p, h == hazardIndex(s), weight)
				}
			}
		}
	}

	const lowest = -6
	overall := risk.series("any hazard")
	overall.Style = plot.Line
	chart := plot.Chart{
		Title:  "Calibration, in simulation",
		X:      plot.Axis{Label: "stated probability (log10)", Min: lowest},
		Y:      plot.Axis{Label: "simulated frequency (log10)", Min: lowest},
		Height: 400,
		Series: []plot.Series{{Name: "perfect", X: []float64{lowest, 0}, Y: []float64{lowest, 0}, Style: plot.Dashed, Colour: "grey"}, overall},
	}
	for h, hazard := range message.Hazards() {
		if s := each[h].series(string(hazard)); len(s.X) > 0 {
			chart.Series = append(chart.Series, s)
		}
	}
	return chart
}
