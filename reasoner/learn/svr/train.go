package svr

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Data is rows of features, each with a target.
type Data struct {
	Rows    [][]float64 // all equally long
	Targets []float64
	// Weights multiply each row's cost and its share of a score. Nil means 1.
	Weights []float64
	// Traces says which run or person each row came from. Nil means that every
	// row stands alone.
	Traces []int
}

func (d *Data) weight(i int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

func (d *Data) validate() error {
	n := len(d.Rows)
	if n == 0 || len(d.Rows[0]) == 0 {
		return errors.New("there are no rows, or no features, to learn from")
	}
	if len(d.Targets) != n || d.Weights != nil && len(d.Weights) != n || d.Traces != nil && len(d.Traces) != n {
		return errors.New("targets, weights and traces must be as many as the rows")
	}
	for i, row := range d.Rows {
		if len(row) != len(d.Rows[0]) || !finite(floats.Dot(row, row)) || !finite(d.Targets[i]*d.Targets[i]) {
			return fmt.Errorf("row %d needs %d features and a target, all under 1e150", i+1, len(d.Rows[0]))
		}
		if err := positive("its weight", d.weight(i)); err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return nil
}

// Mean returns the weighted mean of the targets.
func (d *Data) Mean() float64 { return stat.Mean(d.Targets, d.Weights) }

// Train fits a model, and scores it on the rows that it has seen.
func Train(ctx context.Context, data *Data, params Params) (*Model, Score, error) {
	if err := errors.Join(params.Validate(), data.validate()); err != nil {
		return nil, Score{}, err
	}
	fewer := data.merged(params)
	m, score, err := fit(ctx, fewer, params, cacheBytes)
	if err == nil && fewer != data {
		score = Test(m, data.Mean(), data)
	}
	return m, score, err
}

// merged returns the data with equal rows made one, if that changes no model.
func (d *Data) merged(params Params) *Data {
	if !params.Squared || params.Epsilon > 0 {
		return d
	}
	merged, places := new(Data), map[string]int{}
	var key []byte
	for i, row := range d.Rows {
		key = key[:0]
		for _, value := range row {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(value))
		}
		at, seen := places[string(key)]
		if !seen {
			at, places[string(key)] = len(merged.Rows), len(merged.Rows)
			merged.Rows, merged.Targets, merged.Weights = append(merged.Rows, row), append(merged.Targets, 0), append(merged.Weights, 0)
		}
		merged.Weights[at] += d.weight(i)
		merged.Targets[at] += (d.Targets[i] - merged.Targets[at]) * d.weight(i) / merged.Weights[at]
	}
	return merged
}

// fit solves the dual problem, with so many bytes for kernel rows, and keeps the support vectors.
func fit(ctx context.Context, data *Data, params Params, cache int) (*Model, Score, error) {
	n, mean := len(data.Rows), data.Mean()
	points := newPoints(params.Kernel, data.Rows, len(data.Rows[0]), params.Kernel.Kind != Polynomial)
	d := newDual(n, params.Epsilon, new(effort))
	d.diagonal, d.cacheBytes = points.diagonal(), cache
	// The squared loss is the same problem with no bounds and a heavier diagonal.
	ridge := make([]float64, n)
	for i, target := range data.Targets {
		if d.bound[i] = params.Cost * data.weight(i); params.Squared {
			ridge[i], d.bound[i] = 1/d.bound[i], math.Inf(1)
		}
		d.residual[i], d.diagonal[i] = target, float64(float32(d.diagonal[i]+ridge[i]))
		d.set(i, 0)
	}
	if !finite(floats.Sum(d.diagonal)) {
		return nil, Score{}, ErrDiverged
	}
	d.kernel = newRowCache(n, cache, func(dst []float32, i int) {
		narrow(dst, points.against(data.Rows[i]))
		dst[i] = float32(d.diagonal[i])
	})
	// Tiny targets need a finer tolerance, and huge ones cannot meet it.
	spread := floats.Max(data.Targets) - floats.Min(data.Targets)
	maxGap := tolerance * max(min(1, spread), 1e-9*max(1, floats.Norm(data.Targets, math.Inf(1))))
	err := d.solveFinely(ctx, maxGap, func(i int) []float64 {
		row := points.against(data.Rows[i])
		row[i] += ridge[i]
		return row
	})
	if err != nil {
		return nil, Score{}, err
	}

	m := &Model{Kernel: params.Kernel, Features: len(data.Rows[0]), Bias: d.bias()}
	var errs squaredErrors
	for i, beta := range d.beta {
		errs.add(d.residual[i]+ridge[i]*beta-m.Bias, data.Targets[i]-mean, data.weight(i))
		if beta != 0 {
			m.Coefficients, m.Vectors = append(m.Coefficients, beta), append(m.Vectors, slices.Clone(data.Rows[i]))
		}
	}
	if params.Kernel.Kind == Linear {
		m.collapse(points)
	}
	return m, errs.score(), m.Validate()
}

// collapse sums a linear model's vectors into one, for rows measured from 0.
func (m *Model) collapse(fitted *points) {
	sum := make([]float64, m.Features)
	for i, vector := range m.Vectors {
		fitted.shift(vector)
		floats.AddScaled(sum, m.Coefficients[i], fitted.shifted)
	}
	m.Bias -= floats.Dot(sum, fitted.origin)
	m.Coefficients, m.Vectors = []float64{1}, [][]float64{sum}
}
