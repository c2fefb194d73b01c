package learn

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.org/edge-agent/reasoner"
)

// table is one node's estimate under Walley's imprecise Dirichlet model, begun
// from the prior's intervals rather than from total ignorance. A row that is worth
// s cases and has seen n keeps the share s/(s+n) of its prior and of its width.
type table struct {
	node, states int
	points       []float64 // the present estimate

	prior     []float64
	bounds    []reasoner.Interval
	ignorance []float64 // for each row, the prior's mass on no single state
	strength  []float64 // for each row, the cases that the prior is worth
	scales    []float64 // for each row, about how many cases fall in it
	seen      []float64 // for each row, the complete cases that the data are worth
}

func newTable(net *reasoner.Network, node int, strength float64) *table {
	rows := net.Rows(node)
	t := &table{
		node: node, states: len(net.Nodes[node].States), points: net.Points(node), prior: net.Points(node), bounds: net.Intervals(node),
		strength: make([]float64, rows), seen: make([]float64, rows),
	}
	var masses []reasoner.Mass
	if t.states <= reasoner.MaxSetStates {
		masses, t.ignorance = net.Masses(node), make([]float64, rows)
	}
	for row := range rows {
		bounds, widest, slack := rowOf(t.bounds, row, t.states), 0.0, 1.0
		for _, b := range bounds {
			widest = max(widest, b.High-b.Low)
		}
		if widest < 1e-12 { // A bare number says nothing of how sure it is.
			widest = 1
			widenFully(bounds, rowOf(t.prior, row, t.states))
		}
		for _, b := range bounds {
			slack -= b.Low
		}
		if t.strength[row] = strength / widest; masses != nil {
			t.ignorance[row] = ignoranceOf(masses[row], max(slack, 0))
		}
	}
	return t
}

func rowOf[T any](table []T, row, states int) []T { return table[row*states : (row+1)*states] }

// widenFully widens every entry that is neither impossible nor certain to all of 0 to 1.
func widenFully(bounds []reasoner.Interval, points []float64) {
	for s, p := range points {
		if p > 0 && p < 1 {
			bounds[s] = reasoner.Interval{Low: 0, High: 1}
		}
	}
}

// ignoranceOf returns the mass on sets of several states or, if there is none, otherwise.
func ignoranceOf(m reasoner.Mass, otherwise float64) (sum float64) {
	for _, focal := range m {
		if focal.Set.Len() > 1 {
			sum += focal.Mass
		}
	}
	if sum == 0 {
		return otherwise
	}
	return sum
}

// maximise is the M step: it fits the table to the expected counts and the prior. It returns
// a lower bound on how much that raises the objective.
func (t *table) maximise(counts []float64) (gain float64) {
	for row, strength := range t.strength {
		counts, prior, points := rowOf(counts, row, t.states), rowOf(t.prior, row, t.states), rowOf(t.points, row, t.states)
		total := floats.Sum(counts) + strength
		for s, count := range counts {
			if count += strength * prior[s]; count > 0 {
				gain += count * math.Log(count/total/points[s])
			}
			points[s] = count / total
		}
	}
	return gain
}

// weigh sets each row's scale from its first counts.
func (t *table) weigh(counts []float64) {
	for row := len(t.scales); row < len(t.strength); row++ {
		t.scales = append(t.scales, floats.Sum(rowOf(counts, row, t.states))+t.strength[row])
	}
}

// appendRoots appends the square roots of the scaled entries. Distances between those
// are as the likelihood sees them, and any blend of them is a table again.
func (t *table) appendRoots(dst []float64) []float64 {
	for i, p := range t.points {
		dst = append(dst, math.Sqrt(p*t.scales[i/t.states]))
	}
	return dst
}

func (t *table) setRoots(roots []float64) {
	floats.MulTo(t.points, roots, roots)
	for row := range t.strength {
		points := rowOf(t.points, row, t.states)
		total := floats.Sum(points)
		for s := range points {
			points[s] /= total
		}
	}
}

// logPrior is what the prior adds to the log likelihood that each iteration raises.
func (t *table) logPrior() (sum float64) {
	for i, p := range t.prior {
		if p > 0 {
			sum += t.strength[i/t.states] * p * math.Log(t.points[i])
		}
	}
	return sum
}

// addInformation adds what a case and its repeats tell of each row, given their expected
// counts. Those overstate it where values are missing: for a node that nothing
// observed bears on, they only repeat the table. So the variance of the case's
// score is taken off, as Louis (1982) does. That leaves 1 for a complete case, and
// 0 for that node.
func (t *table) addInformation(counts []float64, repeats float64) {
	for row := range t.seen {
		counts := rowOf(counts, row, t.states)
		inRow := floats.Sum(counts)
		if inRow == 0 {
			continue
		}
		var missing, whole float64
		for s, p := range rowOf(t.points, row, t.states) {
			score := counts[s] - p*inRow
			missing += counts[s]*(1-p)*(1-p) + (inRow-counts[s])*p*p - score*score/repeats
			whole += p * (1 - p)
		}
		if whole > 1e-12 {
			t.seen[row] += inRow - missing/whole
		}
	}
}

// informed reports whether the cases said anything about any row.
func (t *table) informed() bool { return floats.Max(t.seen) > 1e-6 }

const sourcePrefix = "Learned from "

// store gives a node the estimate in place of its tables.
func (t *table) store(node *reasoner.Node, cases int) {
	node.SetTable(slices.Clone(t.points))
	node.Interval = make([]reasoner.Interval, len(t.points))
	for row, strength := range t.strength {
		kept := strength / (strength + max(t.seen[row], 0))
		for i := row * t.states; i < (row+1)*t.states; i++ {
			node.Interval[i] = shrink(t.bounds[i], t.prior[i], t.points[i], kept)
		}
		if t.ignorance != nil {
			node.Mass = append(node.Mass, discounted(rowOf(t.points, row, t.states), kept*t.ignorance[row]))
		}
	}
	if !strings.HasPrefix(node.Source, sourcePrefix) && node.Source != "" {
		node.Source = "Its first prior: " + node.Source
	}
	node.Source = strings.TrimSpace(fmt.Sprintf("%s%d cases. %s", sourcePrefix, cases, node.Source))
}

// shrink moves the interval around a prior to the estimate p, and keeps a share
// of its width. It comes no closer to 0 or 1, in proportion, than it was.
func shrink(b reasoner.Interval, prior, p, kept float64) reasoner.Interval {
	if prior == 0 || prior == 1 {
		return reasoner.Interval{Low: b.Low + (1-kept)*(p-b.Low), High: b.High + (1-kept)*(p-b.High)}
	}
	return reasoner.Interval{
		Low:  min(p, max(p-kept*(prior-b.Low), p*b.Low/prior)),
		High: max(p, min(p+kept*(b.High-prior), 1-(1-p)*(1-b.High)/(1-prior))),
	}
}

// discounted moves a share of a row's mass to the set of its possible states.
func discounted(points []float64, share float64) (m reasoner.Mass) {
	var possible reasoner.Set
	for s, p := range points {
		if p > 0 {
			possible |= 1 << s
			if share < 1 {
				m = append(m, reasoner.Focal{Set: 1 << s, Mass: p * (1 - share)})
			}
		}
	}
	if possible.Len() == 1 {
		return reasoner.Mass{{Set: possible, Mass: 1}}
	} else if share > 0 {
		m = append(m, reasoner.Focal{Set: possible, Mass: share})
	}
	return m
}
