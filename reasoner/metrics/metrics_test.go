package metrics_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/imprecise"
	"example.org/edge-agent/reasoner/internal/testnet"
	"example.org/edge-agent/reasoner/metrics"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Each metric must say what its own engine would, whichever shortcut is taken.
func TestShortcutsChangeNoAnswer(t *testing.T) {
	for seed := range 24 {
		rng := testnet.Rand(seed)
		net := testnet.Network(4, rng)
		net.Width = reasoner.Width{Radius: 0.05 * float64(seed&1), Discount: 0.05 * float64(seed>>1&1)}
		if seed&4 != 0 {
			net.Nodes[0].Overlaps = []reasoner.Set{3}
		}
		all := must(metrics.Compile(net, metrics.Options{Metrics: metrics.All()}))
		intervals, ds := must(imprecise.NewIntervals(net, imprecise.Options{})), must(imprecise.NewDS(net, imprecise.Options{}))
		dsm, fuzzy := must(imprecise.NewDSm(net, imprecise.Options{})), must(imprecise.NewFuzzy(net, imprecise.Options{}))
		for round := range 4 {
			evidence, states := testnet.Case(net, rng), len(net.Nodes[3].States)
			switch round {
			case 1:
				must(0, evidence.SetInterval(3, []reasoner.Interval{{Low: 0.1, High: 0.4}, {Low: 0.5, High: 0.6}, {High: 1}}[:states]))
			case 2:
				must(0, evidence.SetMass(3, reasoner.Mass{{Set: 1, Mass: 0.6}, {Set: reasoner.FullSet(states), Mass: 0.4}}))
			}
			for _, err := range []error{all.Update(evidence), intervals.Update(evidence), ds.Update(evidence), dsm.Update(evidence), fuzzy.Update(evidence)} {
				must(0, err)
			}
			for node := range net.Nodes {
				own := metrics.Posteriors{
					Interval: [][]imprecise.Bounds{intervals.Posterior(node)}, DS: [][]imprecise.Bounds{ds.Posterior(node)},
					DSm: [][]imprecise.Bounds{dsm.Posterior(node)}, Fuzzy: [][]reasoner.Triangle{fuzzy.Posterior(node)},
				}
				for _, m := range own.Metrics() {
					if got, want := all.Reading(m, node, 1), own.Reading(m, 0, 1); math.Abs(got.Low-want.Low)+math.Abs(got.High-want.High) > 1e-9 {
						t.Fatalf("seed %d, round %d, node %d, %v: got %v, want %v", seed, round, node, m, got, want)
					}
				}
			}
			if line := all.AppendJSON(nil); !json.Valid(line) {
				t.Fatalf("not JSON: %s", line)
			}
		}
	}
}

func TestOnlyImpreciseMassesLimitTheStates(t *testing.T) {
	const states = 100
	net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "n", Table: slices.Repeat([]float64{1.0 / states}, states)}}}
	for s := range states {
		net.Nodes[0].States = append(net.Nodes[0].States, strconv.Itoa(s))
	}
	must(metrics.Compile(net, metrics.Options{Metrics: metrics.All()}))
	net.Width.Discount = 0.1
	if _, err := metrics.Compile(net, metrics.Options{Metrics: metrics.All()}); err == nil || !strings.Contains(err.Error(), `ds metric: node "n" has 100 states`) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkAnswer(b *testing.B) {
	for _, m := range metrics.All() {
		for _, nodes := range testnet.Sizes {
			b.Run(fmt.Sprint(m, "/", nodes), func(b *testing.B) {
				rng := testnet.Rand(1)
				net := testnet.Network(nodes, rng)
				net.Width = reasoner.Width{Odds: 1.2, Discount: 0.001}
				engine, evidence := must(metrics.Compile(net, metrics.Options{Metrics: []metrics.Metric{m}, Work: imprecise.NoWork})), testnet.Case(net, rng)
				var line []byte
				for b.Loop() {
					line = must(engine, engine.Update(evidence)).AppendJSON(line[:0])
				}
			})
		}
	}
}

func Example() {
	net := &reasoner.Network{
		Width: reasoner.Width{Radius: 0.125, Discount: 0.5},
		Nodes: []reasoner.Node{{Name: "rain", States: []string{"no", "yes"}, Table: []float64{0.75, 0.25}}},
	}
	engine, err := metrics.Compile(net, metrics.Options{Metrics: []metrics.Metric{metrics.Interval, metrics.DS}})
	if err == nil {
		err = engine.Update(reasoner.NewEvidence(net))
	}
	for _, m := range engine.Metrics() {
		r := engine.Reading(m, 0, 1)
		fmt.Printf("%v %.3f %.3f %v\n", m, r.Low, r.High, err)
	}
	// Output:
	// interval 0.125 0.375 <nil>
	// ds 0.125 0.625 <nil>
}
