package exposure

import "slices"

// table gives an attribute's chance of exposure from the status of its parents.
// A noisy gate is never expanded, so it may have any number of them.
type table struct {
	parents []int
	// rows is the chance for each combination: safe before exposed, the last
	// parent changing fastest. It is nil for a gate.
	rows []float64
	// A gate stays quiet if its leak does, and each parent's cause: with one
	// probability if the parent is safe, and another if it is exposed.
	leak      float64
	causes    [][2]float64
	firesSafe bool
}

func (e *Ecosystem) newTable(i int) table {
	node := &e.net.Nodes[i]
	t := table{parents: node.Parents}
	if gate := node.Noisy; gate != nil {
		absent := 0
		if gate.Descending {
			absent = 1
		}
		quiet := func(row []float64) float64 { return row[absent] / (row[0] + row[1]) }
		t.leak, t.firesSafe = quiet(gate.Leak), absent == e.exposedState[i]
		for k, parent := range node.Parents {
			exposed := e.exposedState[parent]
			t.causes = append(t.causes, [2]float64{quiet(gate.Causes[k][2*(1-exposed):]), quiet(gate.Causes[k][2*exposed:])})
		}
		return t
	}
	reversed := 0 // the parents whose exposed state comes first
	for _, parent := range node.Parents {
		reversed = reversed<<1 | (1 - e.exposedState[parent])
	}
	points := e.net.Points(i)
	t.rows = make([]float64, len(points)/2)
	for row := range t.rows {
		t.rows[row] = points[2*(row^reversed)+e.exposedState[i]]
	}
	return t
}

// chance returns the probability of exposure when each attribute is exposed,
// independently, with the probability given.
func (t *table) chance(exposed []float64) float64 {
	if t.rows != nil {
		return average(t.rows, t.parents, exposed)
	}
	quiet := t.leak
	for k, parent := range t.parents {
		cause := &t.causes[k]
		quiet *= cause[0] + exposed[parent]*(cause[1]-cause[0])
	}
	if t.firesSafe {
		return quiet
	}
	return 1 - quiet
}

// average returns the mean of the rows, weighted by the chance of each combination of the parents.
func average(rows []float64, parents []int, exposed []float64) float64 {
	for k, parent := range parents {
		ifSafe, ifExposed := rows[:len(rows)/2], rows[len(rows)/2:]
		switch p := exposed[parent]; p {
		case 0:
			rows = ifSafe
		case 1:
			rows = ifExposed
		default:
			return (1-p)*average(ifSafe, parents[k+1:], exposed) + p*average(ifExposed, parents[k+1:], exposed)
		}
	}
	return rows[0]
}

// hasCertainty reports whether some status of the parents leaves no doubt.
func (t *table) hasCertainty() bool {
	if t.rows != nil {
		return slices.Contains(t.rows, 0) || slices.Contains(t.rows, 1)
	}
	least, most := t.leak, t.leak
	for _, cause := range t.causes {
		least, most = min(least, cause[0], cause[1]), most*max(cause[0], cause[1])
	}
	return least == 0 || most == 1
}
