package exposure

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxActions is the most actions that a player of a matrix game may have.
const MaxActions = 1000

func checkActions(rows, columns int) error {
	if max(rows, columns) > MaxActions {
		return fmt.Errorf("the game has %d by %d actions, and the limit is %d for each player", rows, columns, MaxActions)
	}
	return nil
}

// Matrix is a zero-sum game of one round.
type Matrix struct {
	Rows, Columns []string  // the names of each player's actions
	Payoffs       []float64 // to the row player, row after row
}

// Equilibrium is a pair of mixes from which neither player gains by departing.
// Where there are several, it is one of them; they all have the same value.
type Equilibrium struct {
	Value       float64 // to the row player
	Row, Column []float64
	// Gap is what rounding leaves the two players to gain by departing.
	Gap float64
}

// Solve finds an equilibrium by linear programming.
func (m *Matrix) Solve() (Equilibrium, error) {
	rows, columns := len(m.Rows), len(m.Columns)
	if err := checkActions(rows, columns); err != nil {
		return Equilibrium{}, err
	}
	switch {
	case rows == 0 || columns == 0 || len(m.Payoffs) != rows*columns:
		return Equilibrium{}, fmt.Errorf("a game of %d by %d actions with %d payoffs cannot be played", rows, columns, len(m.Payoffs))
	case slices.ContainsFunc(m.Payoffs, func(x float64) bool { return !(math.Abs(x) <= 1e100) }):
		return Equilibrium{}, errors.New("payoffs must be from -1e100 to 1e100")
	}
	var s simplex
	e, scale := s.equilibrium(m, m.Payoffs)
	if !(e.Gap <= 1e-12*scale) && len(m.Payoffs) <= maxExactPayoffs {
		e.Value, e.Gap = s.solveExactly(m.Payoffs, e.Row, e.Column), 0
	}
	// Huge penalties spoil the pivots. Clipped, they usually still keep the same actions
	// out of play, so try that while the gap is large.
	for _, factor := range [...]float64{1e5, 1e4, 1e6, 1e3} {
		if e.Gap <= 1e-9*scale {
			break
		} else if other, otherScale := s.equilibrium(m, clipped(m.Payoffs, factor)); other.Gap < e.Gap || math.IsNaN(e.Gap) {
			e, scale = other, otherScale
		}
	}
	switch {
	case !(e.Gap <= max(1e-6*scale, 1e-9)):
		return Equilibrium{}, fmt.Errorf("the payoffs differ too much in size for so large a game: its value is known only to lie from %g to %g", e.Value-e.Gap/2, e.Value+e.Gap/2)
	case math.Abs(e.Value) < 1e-14*scale:
		e.Value = 0
	}
	return e, nil
}

// equilibrium solves the game whose payoffs are guide (the real ones, or a clipped copy),
// and measures the resulting mixes on the real payoffs. The scale, by which the gap is
// judged, is the mean size of the payoffs in play, so a huge unused payoff hides no error.
func (s *simplex) equilibrium(m *Matrix, guide []float64) (e Equilibrium, scale float64) {
	e.Row, e.Column = make([]float64, len(m.Rows)), make([]float64, len(m.Columns))
	meanPayoff := func() (sum float64) {
		for i, payoff := range m.Payoffs {
			sum += e.Row[i/s.columns] * e.Column[i%s.columns] * math.Abs(payoff)
		}
		return sum
	}
	guideLow, guideHigh := s.solve(guide, e.Row, e.Column)
	low, high := guarantees(m.Payoffs, e.Row, e.Column)
	if guideLow != guideHigh && high-low > 1e-12*meanPayoff() {
		low, high = s.polish(m.Payoffs, e.Row, e.Column)
	}
	e.Value, e.Gap = (low+high)/2, max(high-low, 0)
	return e, meanPayoff()
}

// clipped returns the payoffs with their size limited to factor times the lower quartile of
// the sizes that are not 0.
func clipped(payoffs []float64, factor float64) []float64 {
	var sizes []float64
	for _, payoff := range payoffs {
		if payoff != 0 {
			sizes = append(sizes, math.Abs(payoff))
		}
	}
	slices.Sort(sizes)
	most, result := factor*sizes[len(sizes)/4], make([]float64, len(payoffs))
	for i, payoff := range payoffs {
		result[i] = min(max(payoff, -most), most)
	}
	return result
}
