package learn

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// anderson speeds up a fixed-point iteration by Anderson's method (Walker and Ni, 2011).
// It starts the next iteration from the combination of recent results whose combined step
// is shortest.
type anderson struct {
	step, result []float64 // the latest
	// steps is an orthonormal basis of how the steps have changed, and results has
	// the same blends of how their results have.
	steps, results [][]float64
}

// memory is the size at which the basis is dropped and begun again.
const memory = 10

// next takes an iteration's start and result, and returns where to start the next.
func (a *anderson) next(start, result []float64) []float64 {
	step := floats.SubTo(make([]float64, len(start)), result, start)
	if len(a.steps) == memory {
		a.steps, a.results = nil, nil
	}
	if a.step != nil {
		floats.Sub(a.step, step)
		floats.Sub(a.result, result)
		whole := floats.Norm(a.step, 2)
		a.reduce(a.step, a.result)
		if length := floats.Norm(a.step, 2); length > 1e-6*whole {
			floats.Scale(1/length, a.step)
			floats.Scale(1/length, a.result)
			a.steps, a.results = append(a.steps, a.step), append(a.results, a.result)
		}
	}
	a.step, a.result = slices.Clone(step), slices.Clone(result)
	blend := slices.Clone(result)
	a.reduce(step, blend)
	return blend
}

// reduce takes from a step what the basis spans, and the same from its result.
func (a *anderson) reduce(step, result []float64) {
	for k, known := range a.steps {
		share := floats.Dot(step, known)
		floats.AddScaled(step, -share, known)
		floats.AddScaled(result, -share, a.results[k])
	}
}
