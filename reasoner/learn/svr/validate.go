package svr

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Score is a model's root mean squared error, beside that of always predicting
// the mean of the targets that it learned from.
type Score struct {
	RMSE     float64 `json:"rmse"`
	MeanRMSE float64 `json:"mean_rmse"`
}

// squaredErrors sums weighted squared errors.
type squaredErrors struct{ model, mean, weight float64 }

func (t *squaredErrors) add(modelError, meanError, weight float64) {
	t.model += weight * modelError * modelError
	t.mean += weight * meanError * meanError
	t.weight += weight
}

func (t *squaredErrors) score() Score {
	return Score{math.Sqrt(t.model / t.weight), math.Sqrt(t.mean / t.weight)}
}

func (t *squaredErrors) test(m *Model, mean float64, data *Data) {
	p := NewPredictor(m)
	for i, row := range data.Rows {
		t.add(data.Targets[i]-p.Predict(row), data.Targets[i]-mean, data.weight(i))
	}
}

// Test scores a model on other data, given the mean of its training targets.
func Test(m *Model, mean float64, data *Data) Score {
	var errs squaredErrors
	errs.test(m, mean, data)
	return errs.score()
}

// assignFolds returns each row's fold. Traces are shuffled, the same way every time.
func (d *Data) assignFolds(folds int) ([]int, error) {
	numbers, of := map[int]int{}, make([]int, len(d.Rows))
	for i := range of {
		trace := i
		if d.Traces != nil {
			trace = d.Traces[i]
		}
		if _, seen := numbers[trace]; !seen {
			numbers[trace] = len(numbers)
		}
		of[i] = numbers[trace]
	}
	if folds < 2 || folds > len(numbers) {
		return nil, fmt.Errorf("%d traces cannot be split into %d folds", len(numbers), folds)
	}
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(numbers))
	for i, number := range of {
		of[i] = order[number] % folds
	}
	return of, nil
}

// split returns the rows outside and inside one fold.
func (d *Data) split(folds []int, fold int) (outside, inside *Data) {
	outside, inside = new(Data), new(Data)
	for i, row := range d.Rows {
		side := outside
		if folds[i] == fold {
			side = inside
		}
		side.Rows, side.Targets, side.Weights = append(side.Rows, row), append(side.Targets, d.Targets[i]), append(side.Weights, d.weight(i))
	}
	return outside, inside
}

// CrossValidate scores parameters on traces that each model has not seen. The
// folds run side by side.
func CrossValidate(ctx context.Context, data *Data, params Params, folds int) (Score, error) {
	if err := errors.Join(params.Validate(), data.validate()); err != nil {
		return Score{}, err
	}
	of, err := data.assignFolds(folds)
	if err != nil {
		return Score{}, err
	}
	workers := min(runtime.GOMAXPROCS(0), folds)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	foldErrors := make([]squaredErrors, folds)
	for fold := range folds {
		group.Go(func() error {
			seen, unseen := data.split(of, fold)
			m, _, err := fit(ctx, seen.merged(params), params, cacheBytes/workers)
			if err == nil {
				foldErrors[fold].test(m, seen.Mean(), unseen)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Score{}, err
	}
	var all squaredErrors
	for _, t := range foldErrors {
		all = squaredErrors{all.model + t.model, all.mean + t.mean, all.weight + t.weight}
	}
	return all.score(), nil
}

// Trial is one candidate of a search, with its cross-validated score.
type Trial struct {
	Params
	Score
}

// Search cross-validates each candidate, and returns the trials and the index of
// the best. Candidates that diverge are left out. Unless it is nil, tried is
// called after each.
func Search(ctx context.Context, data *Data, candidates []Params, folds int, tried func()) (trials []Trial, best int, err error) {
	for _, params := range candidates {
		score, err := CrossValidate(ctx, data, params, folds)
		if err == nil {
			if trials = append(trials, Trial{params, score}); score.RMSE < trials[best].RMSE {
				best = len(trials) - 1
			}
		} else if !errors.Is(err, ErrDiverged) {
			return nil, 0, err
		}
		if tried != nil {
			tried()
		}
	}
	if len(trials) == 0 {
		return nil, 0, ErrDiverged
	}
	return trials, best, nil
}
