// Package testnet generates networks and evidence of any size, for tests and benchmarks.
package testnet

import (
	"math/rand/v2"
	"strconv"

	"example.org/edge-agent/reasoner"
)

// Sizes are those of a usual network and of one ten times as large.
var Sizes = []int{50, 500}

// Network returns a network with many short loops. Each node has two or three states,
// and up to three parents among the eight nodes before it.
func Network(nodes int, rng *rand.Rand) *reasoner.Network {
	net := &reasoner.Network{Nodes: make([]reasoner.Node, nodes)}
	for i := range net.Nodes {
		node := &net.Nodes[i]
		node.Name, node.States = "n"+strconv.Itoa(i), []string{"low", "high", "other"}[:2+rng.IntN(3)/2]
		for _, back := range rng.Perm(min(i, 8))[:min(i, rng.IntN(4))] {
			node.Parents = append(node.Parents, i-1-back)
		}
		for range net.Rows(i) {
			rest := 1000
			for range node.States[1:] {
				share := rng.IntN(rest + 1)
				node.Table, rest = append(node.Table, float64(share)/1000), rest-share
			}
			node.Table = append(node.Table, float64(rest)/1000)
		}
	}
	return net
}

// Case returns possible evidence on about a quarter of the nodes.
func Case(net *reasoner.Network, rng *rand.Rand) *reasoner.Evidence {
	evidence, states := reasoner.NewEvidence(net), make([]int, len(net.Nodes))
	reasoner.NewSampler(net).Sample(states, rng)
	for node, state := range states {
		if rng.IntN(4) == 0 {
			evidence.Observe(node, state)
		}
	}
	return evidence
}

// Rand returns the generator for a seed.
func Rand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 11)) }
