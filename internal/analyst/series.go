package analyst

import (
	"math"

	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/reasoner/learn/granger"
)

// ReferralRate is the name of the series of referrals that had a cause.
const ReferralRate = "referral_rate"

// indicator reads one number off a crossing, or NaN if the crossing does not show it.
type indicator struct {
	name string
	read func(*Crossing) float64
}

// indicators lists the series: each sensor's quality, each stage's risk, and the referral rate.
func indicators() []indicator {
	all := []indicator{
		{"camera_quality", func(c *Crossing) float64 { return sourceQuality(c.Findings.Face.Source, c.Findings.Face.Match) }},
		{"thermal_quality", func(c *Crossing) float64 { return countQuality(c.Findings.Crowd.Thermal) }},
		{"radar_quality", func(c *Crossing) float64 { return sourceQuality(c.Findings.Object.Source, judge.Measure{Quality: 1}) }},
		{"reader_quality", func(c *Crossing) float64 { return readerQuality(&c.Findings.Document) }},
	}
	for i, stage := range stages {
		// Log odds, since a few alarms would otherwise drown all else.
		all = append(all, indicator{string(stage) + "_risk", func(c *Crossing) float64 {
			p := min(max(c.StageRisks[i], 1e-6), 1-1e-6)
			return math.Log(p / (1 - p))
		}})
	}
	return append(all, indicator{ReferralRate, func(c *Crossing) float64 { return oneIf(c.Referred) }})
}

// sourceQuality is from 0 to 1. A sensor that gave nothing counts as 0, and a poor one at half.
func sourceQuality(source judge.Source, m judge.Measure) float64 {
	switch {
	case source == "":
		return 0
	case !m.Known():
		return math.NaN()
	case source == judge.Poor:
		return m.Quality / 2
	}
	return m.Quality
}

// countQuality is 1 for a clear count of people, a half for an unclear one, and 0 for none.
func countQuality(count judge.Count) float64 {
	return oneIf(count != "") - oneIf(count == judge.Unclear)/2
}

// readerQuality falls with each further scan that a document needed, and is 0 unless its
// check digits passed.
func readerQuality(d *judge.Document) float64 {
	if d.CheckDigits != judge.Passed {
		return 0
	}
	return 1 / float64(max(d.Scans, 1))
}

// SeriesNames returns the series that a lane's crossings give.
func SeriesNames() (names []string) {
	for _, g := range indicators() {
		names = append(names, g.name)
	}
	return names
}

// series returns a lane's sensor quality, stage risks and referral rate, each as
// means over so many crossings. A step that shows nothing repeats its neighbour.
func series(crossings []Crossing, every int) (all []granger.Series) {
	for _, g := range indicators() {
		values := make([]float64, len(crossings)/every)
		first := -1
		for step := range values {
			var sum, known float64
			for i := range every {
				if value := g.read(&crossings[step*every+i]); !math.IsNaN(value) {
					sum, known = sum+value, known+1
				}
			}
			if known == 0 {
				values[step] = values[max(step-1, 0)]
			} else if values[step] = sum / known; first < 0 {
				first = step
			}
		}
		for step := range first {
			values[step] = values[first]
		}
		all = append(all, granger.Series{Name: g.name, Values: values})
	}
	return all
}
