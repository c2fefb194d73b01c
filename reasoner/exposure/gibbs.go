package exposure

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/stat"
)

const (
	// The spread among independent chains gives the standard error.
	numChains = 16
	// Sweeps of each chain: those that are not counted, and the fewest that are.
	burnIn, leastSweeps = 256, 512
)

// mean returns the mean over the chains of some figure, and its standard error.
func (e estimates) mean(figure func(exposed []float64) float64) (mean, standardError float64) {
	if len(e) == 1 {
		return figure(e[0]), 0
	}
	figures := make([]float64, len(e))
	for c, exposed := range e {
		figures[c] = figure(exposed)
	}
	mean, deviation := stat.MeanStdDev(figures, nil)
	return mean, stat.StdErr(deviation, float64(len(e)))
}

func (e estimates) of(attribute int) (p, standardError float64) {
	return e.mean(func(exposed []float64) float64 { return exposed[attribute] })
}

// protected returns the factor by which holding an attribute safe changes the
// probability of the findings.
func (e estimates) protected(attribute int) (factor, standardError float64) {
	return e.of(len(e[0])/2 + attribute)
}

// sample runs chains from scattered starts until they agree. One that is slow
// to forget its start stays apart from the others, and so prolongs the run.
func (e *Ecosystem) sample(ctx context.Context, status []float64, options Options) (estimates, error) {
	s, err := e.newSampler(status)
	if err != nil {
		return nil, err
	}
	chains, result := make([]*chain, numChains), make(estimates, numChains)
	for sweeps := leastSweeps; ; sweeps += sweeps / 4 {
		var running sync.WaitGroup
		for c := range chains {
			running.Go(func() {
				if chains[c] == nil {
					chains[c] = s.start(status, float64(c)/numChains, rand.NewPCG(options.Seed, uint64(c)))
				}
				chains[c].run(sweeps)
				result[c] = chains[c].means(status)
			})
		}
		if running.Wait(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		worst := 0.0
		for i := range result[0] {
			_, standardError := result.of(i)
			worst = max(worst, standardError)
		}
		if worst <= options.Tolerance {
			return result, nil
		}
		if sweeps+sweeps/4 > options.MaxSweeps/numChains {
			return nil, fmt.Errorf("after %d sweeps a standard error is still %.2g, over the tolerance of %g", numChains*sweeps, worst, options.Tolerance)
		}
	}
}
