package exposure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// polish computes the mixes afresh from the actions that solve found in use, free
// of the rounding that its pivots have added up. It returns what they guarantee.
func (s *simplex) polish(payoffs, row, column []float64) (low, high float64) {
	var rows, columns []int
	for _, variable := range s.free {
		if variable >= s.columns {
			rows = append(rows, variable-s.columns)
		}
	}
	for _, variable := range s.basic {
		if variable < s.columns {
			columns = append(columns, variable)
		}
	}
	equalise(column, columns, func(i, j int) float64 { return payoffs[rows[i]*s.columns+columns[j]] })
	equalise(row, rows, func(i, j int) float64 { return payoffs[rows[j]*s.columns+columns[i]] })
	return guarantees(payoffs, row, column)
}

// equalise finds the mix of the used actions j against which all of the other
// player's actions i pay the same.
func equalise(mix []float64, used []int, payoff func(i, j int) float64) {
	n := len(used)
	var system [][]float64 // in the probabilities and then the value
	for i := range n {
		equation := make([]float64, n, n+2)
		for j := range n {
			equation[j] = payoff(i, j)
		}
		system = append(system, append(equation, -1, 0))
	}
	system = append(system, append(slices.Repeat([]float64{1}, n), 0, 1))
	eliminate(system)
	for j, action := range used {
		mix[action] = max(system[j][n+1], 0)
	}
	floats.Scale(1/floats.Sum(mix), mix)
}

// eliminate leaves the solution of linear equations in their last column.
// gonum's solver would add 300 kB to the binary.
func eliminate(system [][]float64) {
	for k := range system {
		for i := k + 1; i < len(system); i++ {
			if math.Abs(system[i][k]) > math.Abs(system[k][k]) {
				system[i], system[k] = system[k], system[i]
			}
		}
		floats.Scale(1/system[k][k], system[k])
		for i, equation := range system {
			if i != k {
				floats.AddScaled(equation, -equation[k], system[k])
			}
		}
	}
}
