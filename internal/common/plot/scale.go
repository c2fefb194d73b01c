package plot

import (
	"math"
	"strconv"
)

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// fit gives an axis without limits those of some values. With room, they are
// widened to the next ticks.
func (a Axis) fit(room bool, lists ...[]float64) Axis {
	if a.Min < a.Max {
		return a
	}
	a.Min, a.Max = math.Inf(1), math.Inf(-1)
	for _, list := range lists {
		for _, value := range list {
			if finite(value) {
				a.Min, a.Max = min(a.Min, value), max(a.Max, value)
			}
		}
	}
	size := max(math.Abs(a.Min), math.Abs(a.Max))
	switch {
	case !finite(a.Max - a.Min):
		a.Min, a.Max = 0, 1
	case a.Max-a.Min <= 1e-9*size:
		a.Min, a.Max = a.Min-max(size/10, 0.5), a.Max+max(size/10, 0.5)
	case room:
		step := a.step(5)
		a.Min, a.Max = math.Floor(a.Min/step)*step, math.Ceil(a.Max/step)*step
	}
	return a
}

// share returns how far along the axis a value is, from 0 to 1.
func (a Axis) share(value float64) float64 {
	if a.Reversed {
		return (a.Max - value) / (a.Max - a.Min)
	}
	return (value - a.Min) / (a.Max - a.Min)
}

// step returns the round number that cuts the axis into about so many parts.
func (a Axis) step(parts float64) float64 {
	rough := (a.Max - a.Min) / parts
	decade := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, round := range [...]float64{1, 2, 5} {
		if rough <= 1.45*round*decade {
			return round * decade
		}
	}
	return 10 * decade
}

type tick struct {
	share float64
	label string
}

func (a Axis) ticks(parts float64) (ticks []tick) {
	step := a.step(max(parts, 2))
	decimals := int(max(math.Ceil(-math.Log10(step)-1e-9), 0))
	first := math.Ceil(a.Min/step - 1e-9)
	for i := range int(math.Floor(a.Max/step+1e-9)-first) + 1 {
		value := (first + float64(i)) * step
		ticks = append(ticks, tick{a.share(value), strconv.FormatFloat(value, 'f', decimals, 64)})
	}
	return ticks
}
