package radar

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

const (
	detectorFormat  = "edge-agent object detector"
	detectorVersion = 1
	// LeastLooks is how many looks it takes to say anything of an object.
	LeastLooks = 2
	// A person further than this from those in the fit, in standard deviations
	// of any feature, is something of which the detector knows nothing.
	maxDeviation = 5
)

// Detector weighs [Looks] as evidence of a carried object. It is a logistic
// regression on each feature and its square, and is stored as JSON.
type Detector struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Simulated is set if the fit saw no real people.
	Simulated bool `json:"simulated"`
	// Carrier is that of the radar in the fit. Another radar gets no verdict.
	Carrier frame.Hertz `json:"carrier_hz"`
	// AUC is the area under the ROC curve, on people left out of the fit.
	AUC float64 `json:"auc"`
	// Limit bounds the evidence, either way.
	Limit perception.LogRatio `json:"limit"`
	Bias  float64             `json:"bias"`
	Terms []Term              `json:"terms"`
}

// Term is one feature's part in a Detector.
type Term struct {
	Mean   float64 `json:"mean"`
	Scale  float64 `json:"scale"`
	Linear float64 `json:"linear"`
	Square float64 `json:"square"`
}

//go:embed simulated.json
var simulatedJSON []byte

var simulatedDetector = sync.OnceValue(func() *Detector {
	detector, err := ParseDetector(simulatedJSON)
	if err != nil {
		panic(err)
	}
	return detector
})

// ParseDetector reads a Detector's JSON.
func ParseDetector(data []byte) (*Detector, error) {
	var d Detector
	if err := json.Unmarshal(data, &d); err != nil {
		return nil, fmt.Errorf("not an object detector: %w", err)
	}
	switch {
	case d.Format != detectorFormat:
		return nil, fmt.Errorf("not an object detector: format is %q, want %q", d.Format, detectorFormat)
	case d.Version != detectorVersion:
		return nil, fmt.Errorf("object detector has version %d, and this release reads %d", d.Version, detectorVersion)
	case len(d.Terms) != features:
		return nil, fmt.Errorf("object detector has %d terms, want %d", len(d.Terms), features)
	case d.Limit <= 0 || d.Carrier <= 0:
		return nil, errors.New("object detector needs a limit and a carrier_hz above 0")
	}
	for i, term := range d.Terms {
		if term.Scale <= 0 {
			return nil, fmt.Errorf("object detector's term %d has scale %g, want above 0", i+1, term.Scale)
		}
	}
	return &d, nil
}

func sameBand(a, b frame.Hertz) bool { return math.Abs(float64(a/b)-1) < 0.02 }

// Weigh returns the evidence for "carries an object" against "does not".
func (d *Detector) Weigh(looks *Looks) (unknown perception.Observation[perception.LogRatio]) {
	if looks.count < LeastLooks {
		return unknown
	}
	evidence, deviation := d.score(looks)
	if !(deviation <= maxDeviation) || math.IsNaN(evidence) {
		return unknown
	}
	quality := perception.Quality(lookWeight(looks))
	if d.Simulated {
		quality /= 2
	}
	return perception.Observe(min(max(perception.LogRatio(evidence), -d.Limit), d.Limit), quality)
}

func (d *Detector) score(looks *Looks) (evidence, deviation float64) {
	evidence = d.Bias
	for i, x := range looks.features() {
		term := d.Terms[i]
		z := (x - term.Mean) / term.Scale
		evidence += term.Linear*z + term.Square*clippedSquare(z)
		deviation = max(deviation, math.Abs(z))
	}
	return evidence * lookWeight(looks), deviation
}

// clippedSquare is a square that is centred, and levels off for outliers.
func clippedSquare(z float64) float64 { return min(z*z, 9) - 1 }

// lookWeight scales the evidence, and grows towards 1 with the number of looks.
// Looks at one body are far from independent, so their
// evidence is averaged, never added.
func lookWeight(looks *Looks) float64 { return float64(looks.count) / float64(looks.count+2) }
