package imprecise

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/internal/testnet"
)

// These networks are too large for brute force.

// vertexNetwork has an extreme point of each row's intervals for its tables.
func vertexNetwork(r *rand.Rand, net *reasoner.Network) *reasoner.Network {
	chosen := &reasoner.Network{Nodes: slices.Clone(net.Nodes)}
	for i := range chosen.Nodes {
		var table []float64
		for row := range slices.Chunk(net.Intervals(i), len(net.Nodes[i].States)) {
			start, spare := len(table), 1.0
			for _, in := range row {
				table, spare = append(table, in.Low), spare-in.Low
			}
			for _, s := range r.Perm(len(row)) {
				more := max(min(spare, row[s].High-row[s].Low), 0)
				table[start+s], spare = table[start+s]+more, spare-more
			}
		}
		chosen.Nodes[i].SetTable(table)
	}
	return chosen
}

func TestIntervalsHoldEveryChoiceOfTables(t *testing.T) {
	for seed, r := range seeds(20) {
		net := testnet.Network(8+r.IntN(20)+seed/18*100, r)
		net.Width = []reasoner.Width{{Radius: 0.05}, {Odds: 3}}[seed%2]
		ev, iv := testnet.Case(net, r), must(NewIntervals(net, Options{Work: 1 << 16, tightCells: float64(seed / 2 % 2 * 50)}))
		check(t, iv.Update(ev))
		var bounds [][]Bounds
		for node := range net.Nodes {
			bounds = append(bounds, slices.Clone(iv.Posterior(node)))
		}
		for range 5 {
			point := must(reasoner.Compile(vertexNetwork(r, net), reasoner.Options{}))
			if point.Update(ev) != nil {
				continue
			}
			for node := range net.Nodes {
				for s, p := range point.Posterior(node) {
					if b := bounds[node][s]; p < b.Low-tolerance || p > b.High+tolerance {
						t.Fatalf("seed %d, node %d: %v is outside %+v", seed, node, p, b)
					}
				}
			}
		}
	}
}

// In a long chain of equal tables the extremes are fixed points, found by iterating.
func TestLongChainsStopEarlyButNotTooLow(t *testing.T) {
	const length, radius = 120, 0.02
	for _, stay := range []float64{0.6, 0.85, 0.97} {
		net := &reasoner.Network{Width: reasoner.Width{Radius: radius}, Nodes: []reasoner.Node{{Name: "0", States: stateNames(2), Table: []float64{0.9, 0.1}}}}
		low, high := 0.9-radius, 0.9+radius
		for i := 1; i < length; i++ {
			net.Nodes = append(net.Nodes, reasoner.Node{Name: fmt.Sprint(i), States: stateNames(2), Parents: []int{i - 1}, Table: []float64{stay, 1 - stay, 1 - stay, stay}})
			low, high = low*stay+(1-low)*(1-stay)-radius, high*stay+(1-high)*(1-stay)+radius
		}
		iv := must(NewIntervals(net, Options{Work: NoWork}))
		check(t, iv.Update(reasoner.NewEvidence(net)))
		got := iv.Posterior(length - 1)[0]
		if checkBounds(t, fmt.Sprint(stay), got, reasoner.Interval{Low: low, High: high}); got.High-got.Low > high-low+1e-4 {
			t.Errorf("%v: got %+v, want %v to %v", stay, got, low, high)
		}
	}
}

func TestOuterBeliefsHoldTheExactOnes(t *testing.T) {
	compared := 0
	for seed, r := range seeds(20) {
		net := testnet.Network(10, r)
		net.Width.Discount = []float64{0.01, 0.4}[seed%2]
		ev, exact := randomEvidence(r, net), must(NewDS(net, Options{}))
		for _, name := range []string{"outer", "large"} {
			outer := must(NewDS(net, variants[name]))
			check(t, exact.Update(ev))
			check(t, outer.Update(ev))
			for node := range net.Nodes {
				if want := exact.Posterior(node)[0]; want.Exact {
					checkBounds(t, fmt.Sprint("seed ", seed, ", node ", node, ", ", name), outer.Posterior(node)[0], reasoner.Interval{Low: want.Low, High: want.High})
					compared++
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no result was exact")
	}
}
