package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.org/edge-agent/perception/face/internal/cover"
)

type example struct {
	features cover.Features
	seen     bool
	source   int // the photograph
}

// withoutDoubtful leaves out the photographs whose part looks the most hidden.
// Some in any collection show real sunglasses or a hand, and would teach a
// network that only painted ones count. Each half judges the other.
func withoutDoubtful(examples []example, sources int, random *rand.Rand) []example {
	const rounds, leftOut = 3, 0.012
	var hidden [cover.Hidden]float32
	for range rounds {
		odds, counts := make([]float64, sources), make([]float64, sources)
		for half := range 2 {
			var n cover.Net
			fit(&n, slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return e.source%2 == half }), 2, random)
			for i := range examples {
				if e := &examples[i]; e.seen && e.source%2 == half {
					counts[e.source]++
					odds[e.source] += (float64(n.Seen(&e.features, &hidden)) - odds[e.source]) / counts[e.source]
				}
			}
		}
		for source, count := range counts {
			if count == 0 {
				odds[source] = math.Inf(1)
			}
		}
		least := slices.Sorted(slices.Values(odds))[int(leftOut*float64(sources))]
		examples = slices.DeleteFunc(examples, func(e example) bool { return odds[e.source] < least })
	}
	return examples
}

// fit trains a network by stochastic gradient descent, and returns the mean loss
// of its last pass. Inputs are dropped at random, so that it rests on no few of
// them: real coverings differ from painted ones.
func fit(n *cover.Net, examples []example, epochs int, random *rand.Rand) (loss float64) {
	const firstRate, decay, dropped = 0.008, 3e-4, 0.15
	var mean, input cover.Features
	for e := range examples {
		for i, x := range &examples[e].features {
			mean[i] += x / float32(len(examples))
		}
	}
	for h := range n.In {
		n.Out[h] = float32(0.2 * random.NormFloat64())
		for i := range n.In[h] {
			n.In[h][i] = float32(0.05 * random.NormFloat64())
		}
	}
	var hidden [cover.Hidden]float32
	for epoch := range epochs {
		rate := firstRate * (1 - float32(epoch)/float32(epochs))
		loss = 0
		for _, e := range random.Perm(len(examples)) {
			for i, x := range &examples[e].features {
				if input[i] = (x - mean[i]) / (1 - dropped); random.Float32() < dropped {
					input[i] = 0
				}
			}
			miss := 1 / (1 + math.Exp(-float64(n.Seen(&input, &hidden))))
			if examples[e].seen {
				miss--
			}
			loss -= math.Log1p(-min(math.Abs(miss), 1-1e-9)) / float64(len(examples))
			descend(n, &input, &hidden, rate*float32(miss), 1-rate*decay)
		}
	}
	for h := range n.In { // The booth does not centre its inputs.
		for i, w := range &n.In[h] {
			n.Bias[h] -= w * mean[i]
		}
	}
	return loss
}

func descend(n *cover.Net, input *cover.Features, hidden *[cover.Hidden]float32, step, keep float32) {
	n.OutBias -= step
	for h, activity := range hidden {
		if activity == 0 {
			continue
		}
		back, row := step*n.Out[h], &n.In[h]
		n.Out[h], n.Bias[h] = keep*n.Out[h]-step*activity, n.Bias[h]-back
		for i := range row {
			row[i] = keep*row[i] - back*input[i]
		}
	}
}
