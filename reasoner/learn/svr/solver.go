package svr

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ErrDiverged is the error of a problem that the solver cannot finish.
var ErrDiverged = errors.New("the regression does not converge; scale the features, or lower the cost, gamma or degree")

const (
	// tolerance is the widest gap in level that counts as optimal, as in LIBSVM.
	tolerance = 1e-3
	// cacheBytes is the memory for the whole problem's kernel rows. Each nested
	// part gets half of what its parent has.
	cacheBytes = 256 << 20
	maxSteps   = 200_000_000
	// stepsPerRound pass between two tries at setting coefficients aside.
	stepsPerRound = 250
)

// dual minimises ½ βᵀKβ - yᵀβ + ε|β|₁ with Σβ = 0 and |β| ≤ bound, two
// coefficients at a time, choosing them as Fan, Chen and Lin (2005) do. One
// signed coefficient stands for the usual pair, which halves every pass.
//
// A coefficient's level is its residual plus an offset: the gain from raising it,
// or the loss from lowering it. At the optimum no raising level is above any
// lowering level, and the bias lies between.
type dual struct {
	epsilon     float64
	beta, bound []float64
	// These four are padded.
	residual     []float64 // y - Kβ
	raise, lower []float64 // the offsets; infinite at a bound
	diagonal     []float64

	kernel     *rowCache
	cacheBytes int
	effort     *effort
}

// effort is shared by all parts of a problem.
type effort struct {
	steps  int
	credit float64 // the elements that steps have visited, less what Newton steps have cost
}

func newDual(n int, epsilon float64, effort *effort) *dual {
	whole := padded(n)
	d := &dual{
		epsilon: epsilon, effort: effort, beta: make([]float64, n), bound: make([]float64, n),
		residual: make([]float64, whole), raise: make([]float64, whole), lower: make([]float64, whole), diagonal: make([]float64, whole),
	}
	for i := n; i < whole; i++ {
		d.raise[i], d.lower[i] = math.Inf(-1), math.Inf(1)
	}
	return d
}

// set gives a coefficient a value, and the offsets that go with it.
func (d *dual) set(i int, beta float64) {
	d.beta[i], d.raise[i], d.lower[i] = beta, -d.epsilon, d.epsilon
	if beta < 0 {
		d.raise[i] = d.epsilon
	} else if beta > 0 {
		d.lower[i] = -d.epsilon
	}
	if beta >= d.bound[i] {
		d.raise[i] = math.Inf(-1)
	}
	if beta <= -d.bound[i] {
		d.lower[i] = math.Inf(1)
	}
}

// solveFinely is solve for the kernel whose rows exact gives. The cache rounds
// them to single precision, which with large kernels or coefficients makes another
// problem. Then the residuals are put right, and the search goes on from there.
func (d *dual) solveFinely(ctx context.Context, maxGap float64, exact func(i int) []float64) error {
	const passes, rounding = 8, 0x1p-25
	for range passes {
		before, residuals := slices.Clone(d.beta), slices.Clone(d.residual)
		if err := d.solve(ctx, maxGap); err != nil {
			return err
		}
		var squares float64
		for i, beta := range d.beta {
			squares += (beta - before[i]) * (beta - before[i]) * d.diagonal[i]
		}
		if rounding*math.Sqrt(squares*floats.Max(d.diagonal)) < maxGap/2 {
			break
		}
		for i, beta := range d.beta {
			if beta != before[i] && ctx.Err() == nil {
				addScaled(residuals, exact(i), before[i]-beta)
			}
		}
		d.residual = residuals
	}
	return ctx.Err()
}

// solve closes the gap between the levels to the given one.
func (d *dual) solve(ctx context.Context, maxGap float64) error {
	for {
		highest, lowest := d.round(maxGap)
		switch gap := highest - lowest; {
		case gap < maxGap:
			return nil
		case !finite(gap) || d.effort.steps > maxSteps:
			return ErrDiverged
		case ctx.Err() != nil:
			return ctx.Err()
		}
		// Most coefficients soon settle at 0 or a bound. The rest make a smaller
		// problem, which is solved only roughly, since some of those may yet move.
		if active := d.active(highest, lowest); 3*len(active) < 2*len(d.beta) {
			part := d.part(active)
			if err := part.solve(ctx, max(maxGap, (highest-lowest)/4)); err != nil {
				return err
			}
			for k, i := range active {
				d.change(i, part.beta[k])
			}
		}
		d.newtonSteps()
	}
}

// round takes steps, and returns the extreme levels that are left.
func (d *dual) round(maxGap float64) (highest, lowest float64) {
	some := d.kernel.row(d.kernel.latest)
	i, highest := advance(d.residual, d.raise, some, some, 0)
	for steps := 0; i < len(d.beta); steps++ {
		raised := d.kernel.row(i)
		j, widest := partner(d.residual, d.lower, d.diagonal, raised, highest, d.diagonal[i])
		if lowest = highest - widest; !(widest >= maxGap) || steps == stepsPerRound {
			break
		}
		curvature := max(d.diagonal[i]+d.diagonal[j]-2*float64(raised[j]), leastCurvature)
		top, bottom := d.limit(i, 1), d.limit(j, -1)
		step := min((highest-d.residual[j]-d.lower[j])/curvature, top-d.beta[i], d.beta[j]-bottom)
		d.move(i, step, top)
		d.move(j, -step, bottom)
		i, highest = advance(d.residual, d.raise, raised, d.kernel.row(j), step)
		d.effort.steps++
		d.effort.credit += float64(len(d.beta))
	}
	return highest, lowest
}

// limit returns how far a coefficient can go in a direction. The offsets change at
// 0, so a step stops there as at a bound.
func (d *dual) limit(i int, direction float64) float64 {
	if d.beta[i]*direction < 0 {
		return 0
	}
	return math.Copysign(d.bound[i], direction)
}

// change gives one coefficient a value, and keeps the residuals in step.
func (d *dual) change(i int, beta float64) {
	if beta != d.beta[i] {
		subtractScaled(d.residual, d.kernel.row(i), beta-d.beta[i])
		d.set(i, beta)
	}
}

// move changes a coefficient, and lands it exactly on a limit that it reaches.
func (d *dual) move(i int, by, limit float64) {
	if by == limit-d.beta[i] {
		d.set(i, limit)
	} else {
		d.set(i, d.beta[i]+by)
	}
}

// active returns the coefficients that could be part of a step now.
func (d *dual) active(highest, lowest float64) (indices []int) {
	for i := range d.beta {
		if d.residual[i]+d.raise[i] >= lowest || d.residual[i]+d.lower[i] <= highest {
			indices = append(indices, i)
		}
	}
	return indices
}

// part returns the problem in which only some coefficients can move.
func (d *dual) part(indices []int) *dual {
	p := newDual(len(indices), d.epsilon, d.effort)
	for k, i := range indices {
		p.bound[k], p.residual[k], p.diagonal[k] = d.bound[i], d.residual[i], d.diagonal[i]
		p.set(k, d.beta[i])
	}
	p.cacheBytes = d.cacheBytes / 2
	p.kernel = newRowCache(len(indices), p.cacheBytes, func(dst []float32, k int) {
		row := d.kernel.row(indices[k])
		for k, i := range indices {
			dst[k] = row[i]
		}
	})
	return p
}

// bias returns the mean level of the coefficients that are neither 0 nor at a
// bound or, without any, the middle of the range that the others leave.
func (d *dual) bias() float64 {
	if free := d.free(); len(free) > 0 {
		var sum float64
		for _, i := range free {
			sum += d.residual[i] + d.raise[i]
		}
		return sum / float64(len(free))
	}
	highest, lowest := math.Inf(-1), math.Inf(1)
	for i := range d.beta {
		highest, lowest = max(highest, d.residual[i]+d.raise[i]), min(lowest, d.residual[i]+d.lower[i])
	}
	return (highest + lowest) / 2
}
