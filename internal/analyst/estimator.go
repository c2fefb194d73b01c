package analyst

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.org/edge-agent/internal/daemon/booth/estimator"
	"example.org/edge-agent/reasoner/learn/svr"
	"example.org/edge-agent/uplink/message"
)

const (
	folds = 5
	// leastAbsent guards against officers who record only what they find, which
	// would make a hazard seem certain.
	leastAbsent = 30
)

// candidates returns the parameters that cross-validation chooses among. The loss is squared,
// because the usual absolute loss fits a median, which for a rare hazard is 0.
func candidates() []svr.Params {
	grid := svr.Grid{Kinds: []svr.Kind{svr.Gaussian}, Gammas: []float64{0.1, 0.3, 1}, Costs: []float64{0.01, 0.1, 1, 10}, Epsilons: []float64{0}, Squared: true}
	return grid.Candidates()
}

// FitSteps returns how often [FitEstimator] reports progress at most.
func FitSteps() int { return len(hazards) * len(candidates()) }

// HazardFit says how one hazard was learned, or why it was not.
type HazardFit struct {
	Hazard  message.Hazard `json:"hazard"`
	Present int            `json:"present"`
	Absent  int            `json:"absent"`
	// Trial has the chosen parameters, and their held-out error in per cent.
	Trial   *svr.Trial `json:"trial,omitempty"`
	Skipped string     `json:"skipped,omitempty"`
}

// FitEstimator learns each hazard's chance from the crossings in which it was
// confirmed present or absent, with parameters cross-validated by traveller.
func FitEstimator(ctx context.Context, crossings []Crossing, stakes estimator.Stakes, progress func()) (*estimator.Estimator, []HazardFit, error) {
	features := make([][estimator.NumFeatures]float64, len(crossings))
	for i := range crossings {
		features[i] = estimator.Features(&crossings[i].Findings)
	}
	file := estimator.File{Format: estimator.Format, Stakes: stakes, Hazards: map[message.Hazard]estimator.Regression{}}
	var fits []HazardFit
	for _, hazard := range hazards {
		data, fit := hazardData(crossings, features, hazard)
		if fit.Skipped == "" {
			trials, best, err := svr.Search(ctx, data, candidates(), folds, progress)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", hazard, err)
			}
			fit.Trial = &trials[best]
			model, _, err := svr.Train(ctx, data, fit.Trial.Params)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", hazard, err)
			}
			for i, coefficient := range model.Coefficients {
				model.Coefficients[i] = math.Round(coefficient*1e5) / 1e5 // for a smaller file
			}
			file.Hazards[hazard] = estimator.Regression{Mean: data.Mean(), Model: *model}
		}
		fits = append(fits, fit)
	}
	if len(file.Hazards) == 0 {
		return nil, nil, fmt.Errorf("no hazard can be learned from %d crossings: %s", len(crossings), fits[0].Skipped)
	}
	e, err := estimator.New(file)
	return e, fits, err
}

// hazardData returns one hazard's training rows, with a target of 100 where it was present
// and 0 where absent. If it cannot be learned, the fit says why.
func hazardData(crossings []Crossing, features [][estimator.NumFeatures]float64, hazard message.Hazard) (*svr.Data, HazardFit) {
	data, fit := new(svr.Data), HazardFit{Hazard: hazard}
	weights, err := Weights(crossings, func(c *Crossing) bool { _, known := c.Confirmed[hazard]; return known })
	for i, weight := range weights {
		if weight == 0 {
			continue
		}
		percent := 0.0
		if crossings[i].Confirmed[hazard] {
			percent, fit.Present = 100, fit.Present+1
		}
		data.Rows, data.Targets = append(data.Rows, features[i][:]), append(data.Targets, percent)
		data.Weights, data.Traces = append(data.Weights, weight), append(data.Traces, crossings[i].Traveller)
	}
	switch fit.Absent = len(data.Rows) - fit.Present; {
	case err != nil:
		fit.Skipped = err.Error()
	case fit.Absent < leastAbsent:
		fit.Skipped = fmt.Sprintf("officers confirmed it absent %d times, and it takes %d; a decision alone is no finding", fit.Absent, leastAbsent)
	default:
		floats.Scale(float64(len(data.Rows))/floats.Sum(data.Weights), data.Weights)
	}
	return data, fit
}

// Evaluation is what an estimator would have made of a lane's crossings.
type Evaluation struct {
	Crossings int `json:"crossings"`
	Confirmed int `json:"confirmed"` // for every hazard, and fairly sampled
	// Score compares the estimated damage of proceeding with the confirmed harm.
	svr.Score
	// Added is the share of those who could proceed that it refers.
	Added float64 `json:"added_referrals"`
	// The harm that proceeds, for each crossing, without it and with it.
	HarmWithout float64 `json:"harm_without"`
	HarmWith    float64 `json:"harm_with"`
}

// Evaluate scores an estimator on the crossings in which every hazard was confirmed
// present or absent.
func Evaluate(e *estimator.Estimator, crossings []Crossing) (Evaluation, error) {
	v := Evaluation{Crossings: len(crossings)}
	weights, err := Weights(crossings, (*Crossing).complete)
	total := floats.Sum(weights)
	if total == 0 {
		return v, errors.New("no referral has every hazard confirmed present or absent")
	} else if err != nil {
		return v, err
	}
	for i := range crossings {
		c, share := &crossings[i], weights[i]/total
		if share == 0 {
			continue
		}
		estimates := e.Estimate(&c.Findings, c.Policy)
		var harm float64
		for _, hazard := range hazards {
			if c.Confirmed[hazard] {
				harm += c.Policy.Impacts[hazard]
			}
		}
		miss, meanMiss := estimates.Proceed.Damage-harm, e.MeanHarm(c.Policy)-harm
		v.Confirmed, v.RMSE, v.MeanRMSE = v.Confirmed+1, v.RMSE+share*miss*miss, v.MeanRMSE+share*meanMiss*meanMiss
		v.HarmWithout += share * harm * oneIf(!c.Referred)
		v.HarmWith += share * harm * oneIf(!c.Referred && !estimates.FavourReferral())
	}
	v.RMSE, v.MeanRMSE, v.Added = math.Sqrt(v.RMSE), math.Sqrt(v.MeanRMSE), AddedReferrals(e, crossings)
	return v, nil
}

// AddedReferrals returns the share of those who could proceed that an estimator refers.
func AddedReferrals(e *estimator.Estimator, crossings []Crossing) float64 {
	var passed, added float64
	for i := range crossings {
		if c := &crossings[i]; !c.Referred {
			passed, added = passed+1, added+oneIf(e.Estimate(&c.Findings, c.Policy).FavourReferral())
		}
	}
	return added / max(passed, 1)
}
