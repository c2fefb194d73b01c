package reasoner

import (
	"errors"
	"fmt"
	"math"
)

func (n *Network) checkRows(node int) error {
	nd := &n.Nodes[node]
	if nd.Noisy != nil {
		return nil
	}
	states := len(nd.States)
	for r := range n.Rows(node) {
		from, to := r*states, (r+1)*states
		var part Part
		var err error
		if nd.Table != nil {
			part, err = PartTable, checkDistribution(nd.Table[from:to])
		}
		if err == nil && nd.Interval != nil {
			part, err = PartInterval, checkIntervals(nd.Interval[from:to])
			if err == nil && nd.Table != nil {
				err = checkContains(nd.Interval[from:to], nd.Table[from:to])
			}
		}
		if err == nil && nd.Mass != nil {
			part, err = PartMass, checkMass(nd.Mass[r], states)
		}
		if err == nil && nd.DSm != nil {
			part, err = PartDSm, nd.checkDSm(nd.DSm[r])
		}
		if err == nil && nd.Fuzzy != nil {
			part, err = PartFuzzy, checkTriangles(nd.Fuzzy[from:to])
		}
		if err != nil {
			return n.rowFault(node, part, r, err)
		}
	}
	return nil
}

// checkShares decides whether some numbers are probabilities that sum to 1.
func checkShares(count int, at func(int) float64) error {
	const always, never = 1.001e-3, 0.03 // a sum that is off by so much passes always, and never
	total := 0.0
	for i := range count {
		p := at(i)
		if !isWeight(p) || p > 1+tolerance {
			return fmt.Errorf("%v is not a probability", p)
		}
		total += p
	}
	off, explained := math.Abs(total-1), 0.0
	if off <= always {
		return nil
	}
	for i := range count {
		explained += rounding(at(i))
	}
	if off > min(explained, never)-tolerance {
		return fmt.Errorf("sums to %.6g, not 1", total)
	}
	return nil
}

// rounding returns how far a number may have been rounded: half a unit in its last decimal
// place, taking it to have at least two. So the row 0.33, 0.33, 0.33 passes, and the typing
// mistake 0.999, 0.01 does not.
func rounding(p float64) float64 {
	for scale := 100.0; scale <= 1e4; scale *= 10 {
		if units := math.Round(p * scale); units > 0 && math.Abs(p*scale-units) < 1e-9 {
			return 0.5 / scale
		}
	}
	return 0
}

func checkDistribution(row []float64) error {
	return checkShares(len(row), func(s int) float64 { return row[s] })
}

func checkIntervals(row []Interval) error {
	const slack = 1e-6
	var low, high float64
	for _, in := range row {
		if !isProbability(in.Low) || !isProbability(in.High) || in.Low > in.High {
			return fmt.Errorf("[%v, %v] is not an interval of probabilities", in.Low, in.High)
		}
		low, high = low+in.Low, high+in.High
	}
	if low > 1+slack || high < 1-slack {
		return fmt.Errorf("no distribution fits: the lower ends sum to %.6g and the upper ends to %.6g", low, high)
	}
	return nil
}

func checkContains(row []Interval, points []float64) error {
	for s, in := range row {
		if p := points[s]; p < in.Low-tolerance || p > in.High+tolerance {
			return fmt.Errorf("[%v, %v] does not contain the point value %v", in.Low, in.High, p)
		}
	}
	return nil
}

func checkTriangles(row []Triangle) error {
	for _, t := range row {
		if !isProbability(t.Low) || !isProbability(t.High) || t.Low > t.Centre || t.Centre > t.High {
			return fmt.Errorf("[%v, %v, %v] is not a rising triple of probabilities", t.Low, t.Centre, t.High)
		}
	}
	return checkShares(len(row), func(s int) float64 { return row[s].Centre })
}

func checkMass(m Mass, states int) error {
	if states > MaxSetStates {
		return fmt.Errorf("masses need a node of at most %d states", MaxSetStates)
	}
	for _, f := range m {
		if f.Set == 0 || f.Set&^FullSet(states) != 0 {
			return errors.New("a set is empty or holds a state that the node lacks")
		}
	}
	if _, found := repeated(len(m), func(i int) Set { return m[i].Set }); found {
		return errors.New("a set is listed twice")
	}
	return checkShares(len(m), func(i int) float64 { return m[i].Mass })
}
