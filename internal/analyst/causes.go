package analyst

import (
	"fmt"
	"slices"

	"example.org/edge-agent/reasoner/learn/granger"
)

// Inquiry asks what drives one of a lane's series.
type Inquiry struct {
	Effect string // one of [SeriesNames]
	Every  int    // crossings in one step
	Lags   int
	Alpha  float64
}

// Causes runs Granger's test of every other series against the effect. The conclusion is
// one sentence for the user, which names the strongest driver if there is one.
func (q Inquiry) Causes(crossings []Crossing) (results []granger.Result, conclusion string, err error) {
	if least := granger.LeastSteps(q.Lags) * q.Every; len(crossings) < least {
		return nil, "", fmt.Errorf("the analysis needs %d crossings that ended with a recommendation, and there are %d", least, len(crossings))
	}
	all, at := series(crossings, q.Every), slices.Index(SeriesNames(), q.Effect)
	effect := all[at].Values
	if results, err = granger.Analyse(effect, slices.Delete(all, at, at+1), q.Lags, q.Alpha); err != nil {
		return nil, "", err
	}
	for _, r := range results {
		if r.Verdict != granger.Driver {
			continue
		}
		direction := "rises"
		if r.Correlation < 0 {
			direction = "falls"
		}
		return results, fmt.Sprintf("In %d crossings %s rises after %s %s.", len(crossings), q.Effect, r.Cause, direction), nil
	}
	return results, fmt.Sprintf("In %d crossings nothing is seen to drive %s. A fault that lasted throughout would not show.", len(crossings), q.Effect), nil
}
