package learn_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/csvfile"
	"example.org/edge-agent/reasoner/exposure"
	"example.org/edge-agent/reasoner/learn"
)

var noYes = []string{"no", "yes"}

func garden() *reasoner.Network {
	return &reasoner.Network{Nodes: []reasoner.Node{
		{Name: "sky", States: []string{"clear", "cloudy", "dark"}, Table: []float64{0.45, 0.35, 0.2}},
		{Name: "sprinkler", States: noYes, Parents: []int{0}, Table: []float64{0.4, 0.6, 0.7, 0.3, 0.9, 0.1}},
		{Name: "rain", States: noYes, Parents: []int{0}, Table: []float64{0.8, 0.2, 0.45, 0.55, 0.1, 0.9}},
		{Name: "wet", States: noYes, Parents: []int{1, 2}, Table: []float64{0.95, 0.05, 0.2, 0.8, 0.3, 0.7, 0.03, 0.97}},
	}}
}

func flat(net *reasoner.Network) *reasoner.Network {
	for i, node := range net.Nodes {
		net.Nodes[i].SetTable(slices.Repeat([]float64{1 / float64(len(node.States))}, len(node.Table)))
	}
	return net
}

// sample draws cases from the garden, and hides what hidden says.
func sample(count int, hidden func(rng *rand.Rand, states []int, node int) bool) learn.Cases {
	rng, sampler, all := rand.New(rand.NewPCG(1, 0)), reasoner.NewSampler(garden()), make([][4]int, count)
	for i := range all {
		var states [4]int
		sampler.Sample(states[:], rng)
		for node := range states {
			if all[i][node] = states[node]; hidden(rng, states[:], node) {
				all[i][node] = -1
			}
		}
	}
	return learn.Cases{Count: count, Enter: func(evidence *reasoner.Evidence, i int) {
		evidence.Clear()
		for node, state := range all[i] {
			if state >= 0 {
				evidence.Observe(node, state)
			}
		}
	}}
}

func missing(share float64) func(*rand.Rand, []int, int) bool {
	return func(rng *rand.Rand, _ []int, _ int) bool { return rng.Float64() < share }
}

func fit(t *testing.T, prior *reasoner.Network, cases learn.Cases) learn.Result {
	t.Helper()
	result, err := learn.Fit(t.Context(), prior, cases, learn.Options{})
	if err != nil || !result.Converged {
		t.Fatal(result.Iterations, err)
	}
	return result
}

func TestEMRecoversAKnownNetwork(t *testing.T) {
	for name, hidden := range map[string]func(*rand.Rand, []int, int) bool{
		"30% missing": missing(0.3),
		"rain noted mostly when it is wet": func(rng *rand.Rand, states []int, node int) bool {
			return node == 2 && states[3] == 0 && rng.Float64() < 0.8
		},
	} {
		cases, heldOut := sample(10_000, hidden).Split(0.2, rand.New(rand.NewPCG(2, 0)))
		learned := fit(t, flat(garden()), cases).Network
		for i, node := range garden().Nodes {
			if worst := floats.Distance(learned.Points(i), node.Table, math.Inf(1)); worst > 0.04 {
				t.Errorf("%s: %s has %.3f, want %v", name, node.Name, learned.Points(i), node.Table)
			}
		}
		var scores [3]learn.Score
		for i, net := range []*reasoner.Network{flat(garden()), learned, garden()} {
			scores[i], _ = learn.Assess(t.Context(), net, heldOut, reasoner.Options{})
		}
		if before, after, best := scores[0], scores[1], scores[2]; after.LogLoss > before.LogLoss-0.2 || after.LogLoss > best.LogLoss+0.005 ||
			after.TargetLoss >= before.TargetLoss || after.Calibration >= before.Calibration {
			t.Errorf("%s: before, after and at best: %+v", name, scores)
		}
	}
}

func TestIgnoranceShrinksOnlyWithDataThatBearOnIt(t *testing.T) {
	width := func(net *reasoner.Network) float64 { b := net.Intervals(0)[0]; return b.High - b.Low }
	complete := fit(t, garden(), sample(998, missing(0))).Network
	ignorance := 1 - complete.Masses(0)[0].Belief(1) - complete.Masses(0)[0].Belief(6)
	if !floats.EqualApprox([]float64{width(complete), ignorance}, []float64{0.002, 0.002}, 1e-9) {
		t.Errorf("998 cases leave a width of %v and ignorance of %v", width(complete), ignorance)
	}
	if half := width(fit(t, garden(), sample(998, missing(0.5))).Network); half < 0.003 || half > 0.005 {
		t.Errorf("half as much leaves %v", half)
	}

	prior := garden()
	prior.Width.Odds, prior.Nodes[1].Width = 2, &reasoner.Width{}
	result := fit(t, prior, sample(1000, func(_ *rand.Rand, _ []int, node int) bool { return node == 3 }))
	if !slices.Equal(result.Learned, []int{0, 2}) || !slices.Equal(result.Network.Intervals(3), prior.Intervals(3)) || width(result.Network) > 0.002 {
		t.Errorf("with one node exact and one never seen, %v were learned, to a width of %v", result.Learned, width(result.Network))
	}
}

func TestImpossibleCasesAreLeftOutAndListed(t *testing.T) {
	prior := garden()
	prior.Nodes[0].Table = []float64{0.5, 0.5, 0}
	s, _ := csvfile.Parse("cases.csv", []byte("sky\nclear\ndark\nclear\n"))
	cases, _, _ := learn.FromCSV(prior, s)
	if result := fit(t, prior, cases); !slices.Equal(result.Impossible, []int{1}) || !slices.Equal(result.Network.Points(0), []float64{0.75, 0.25, 0}) {
		t.Errorf("%v are impossible, and the table is %v", result.Impossible, result.Network.Points(0))
	}
}

func BenchmarkFit(b *testing.B) {
	net := exposure.Generate(20, 1)
	for i := range net.Nodes {
		net.Nodes[i].SetTable(net.Points(i)) // A gate would not be learned.
	}
	for _, count := range []int{200, 2000} {
		rng, sampler, all := rand.New(rand.NewPCG(1, 0)), reasoner.NewSampler(net), make([]*reasoner.Evidence, count)
		states := make([]int, len(net.Nodes))
		for i := range all {
			sampler.Sample(states, rng)
			all[i] = reasoner.NewEvidence(net)
			for node, state := range states {
				if rng.Float64() < 0.7 {
					all[i].Observe(node, state)
				}
			}
		}
		cases := learn.Cases{Count: count, Enter: func(evidence *reasoner.Evidence, i int) { evidence.CopyFrom(all[i]) }}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := learn.Fit(b.Context(), net, cases, learn.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func Example() {
	prior := &reasoner.Network{Nodes: []reasoner.Node{{Name: "forged", States: []string{"no", "yes"}, Table: []float64{0.5, 0.5}}}}
	s, _ := csvfile.Parse("cases.csv", []byte("Forged\nno\nNo\n?\nNaN\nyes\nno\nno\nno\nno\nno\n"))
	cases, _, _ := learn.FromCSV(prior, s)
	result, _ := learn.Fit(context.Background(), prior, cases, learn.Options{})
	fmt.Printf("%.2f within %.2f\n", result.Network.Points(0)[1], result.Network.Intervals(0)[1])
	// Output: 0.20 within {0.10 0.30}
}
