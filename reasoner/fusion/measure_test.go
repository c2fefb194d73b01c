package fusion_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
	"example.org/edge-agent/reasoner/internal/testnet"
)

// crowd returns three sources on twelve hypotheses, with so many propositions each.
func crowd(propositions int) (*fusion.Frame, []reasoner.Mass) {
	names, sources, rng := make([]string, 12), make([]reasoner.Mass, 3), testnet.Rand(1)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	for i := range sources {
		for _, set := range rng.Perm(1<<len(names) - 1)[:propositions] {
			sources[i] = append(sources[i], reasoner.Focal{Set: reasoner.Set(set + 1), Mass: 1 / float64(propositions)})
		}
	}
	return must(fusion.NewFrame(names)), sources
}

func TestMeasuresAgreeWithTheirDefinitions(t *testing.T) {
	frame, sources := crowd(10)
	for _, rule := range []fusion.Rule{fusion.Conjunctive, fusion.DuboisPrade} {
		result := must(frame.Combine(rule, sources...))
		belief, plausibility := result.Measures()
		for i, f := range result.Mass {
			if math.Abs(belief[i]-result.Mass.Belief(f.Set)+result.Mass.Belief(0))+math.Abs(plausibility[i]-result.Mass.Plausibility(f.Set)) > 1e-12 {
				t.Fatalf("%s, %s: belief %v, plausibility %v", rule, frame.Format(f.Set), belief[i], plausibility[i])
			}
		}
	}
}

func BenchmarkCombine(b *testing.B) {
	for _, rule := range []fusion.Rule{fusion.Dempster, fusion.DSmHybrid, fusion.PCR6} {
		for _, propositions := range []int{4, 40} {
			b.Run(fmt.Sprint(rule, "/", propositions), func(b *testing.B) {
				frame, sources := crowd(propositions)
				for b.Loop() {
					must(frame.Combine(rule, sources...)).Measures()
				}
			})
		}
	}
}
