package exposure

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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
	// The unknowns are the probabilities and then the value. The last equation makes
	// the probabilities sum to 1.
	system, sums := mat.NewDense(n+1, n+1, nil), mat.NewVecDense(n+1, nil)
	for i := range n {
		for j := range n {
			system.Set(i, j, payoff(i, j))
		}
		system.Set(i, n, -1)
		system.Set(n, i, 1)
	}
	sums.SetVec(n, 1)
	var solution mat.VecDense
	_ = solution.SolveVec(system, sums) // The caller judges the mix by what it guarantees.
	for j, action := range used {
		mix[action] = max(solution.AtVec(j), 0)
	}
	floats.Scale(1/floats.Sum(mix), mix)
}
