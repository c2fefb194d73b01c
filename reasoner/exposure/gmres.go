package exposure

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// GMRES keeps maxBasis vectors as long as the list of states, and then starts again.
const (
	maxBasis    = 200
	maxRestarts = 50
)

// fixedPoint improves x until x = b + step(x), for a linear step, by GMRES (Saad
// and Schultz 1986). Repeating the step would take some twenty times as many
// passes as the game has rounds.
func fixedPoint(ctx context.Context, x, b []float64, step func(dst, x []float64)) error {
	for range maxRestarts {
		residual := make([]float64, len(x))
		step(residual, x)
		floats.Add(residual, b)
		floats.Sub(residual, x)
		enough := 1e-13 * (maxAbs(x) + maxAbs(b))
		if maxAbs(residual) <= enough {
			return nil
		}
		if err := correct(ctx, x, residual, enough, step); err != nil {
			return err
		}
	}
	return errors.New("the value of a policy could not be computed: its equations did not converge")
}

func maxAbs(x []float64) float64 { return floats.Norm(x, math.Inf(1)) }

// correct is one cycle of GMRES: it adds to x the vector in the residual's Krylov space that
// leaves the least residual. Gram-Schmidt builds the basis, and Givens rotations keep the
// least-squares problem triangular.
func correct(ctx context.Context, x, residual []float64, enough float64, step func(dst, x []float64)) error {
	type rotation struct{ cos, sin float64 }
	var (
		basis, triangle [][]float64 // the latter by columns
		rotations       []rotation
	)
	next, length := residual, floats.Norm(residual, 2)
	target, enough := []float64{length}, max(enough, 1e-10*length)
	for k := 0; k < maxBasis && math.Abs(target[k]) > enough; k++ {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		floats.Scale(1/length, next)
		basis, next = append(basis, next), make([]float64, len(x))
		step(next, basis[k])
		floats.SubTo(next, basis[k], next)
		column := make([]float64, k+1)
		for i, vector := range basis {
			column[i] = floats.Dot(next, vector)
			floats.AddScaled(next, -column[i], vector)
		}
		length = math.Sqrt(floats.Dot(next, next))

		for i, r := range rotations {
			column[i], column[i+1] = r.cos*column[i]+r.sin*column[i+1], r.cos*column[i+1]-r.sin*column[i]
		}
		diagonal := math.Hypot(column[k], length)
		r := rotation{column[k] / diagonal, length / diagonal}
		column[k], rotations, triangle = diagonal, append(rotations, r), append(triangle, column)
		target = append(target, -r.sin*target[k])
		target[k] *= r.cos
	}
	for k, vector := range slices.Backward(basis) {
		weight := target[k] / triangle[k][k]
		floats.AddScaled(target[:k], -weight, triangle[k][:k])
		floats.AddScaled(x, weight, vector)
	}
	return nil
}
