package imprecise

import (
	"fmt"

	"example.org/edge-agent/reasoner"
)

// free stands for the state of a node that has not been observed.
const free = -1

// graph is a network's structure and what is known of each node in one case.
// It also fixes the layout of a table set: one flat array with every node's
// table, followed by a likelihood for every node.
type graph struct {
	net       *reasoner.Network
	nodes     []vertex
	entries   int // of a table set
	states    int // of all nodes together
	maxStates int
}

// vertex is one node, with the places of its numbers.
type vertex struct {
	states   int
	parents  []int
	children []int
	table    int // offset in a table set
	finding  int // offset of the likelihood in a table set
	marginal int // offset in an array of all nodes' states

	state int  // or free
	soft  bool // has a finding that leaves it free
}

func newGraph(net *reasoner.Network) (*graph, error) {
	if err := net.Validate(); err != nil {
		return nil, err
	}
	g := &graph{net: net, nodes: make([]vertex, len(net.Nodes))}
	for i := range g.nodes {
		entries, err := net.Entries(i)
		if err != nil {
			return nil, fmt.Errorf("node %q: %w", net.Nodes[i].Name, err)
		}
		if g.entries > maxCells {
			return nil, fmt.Errorf("the tables have more than %d entries", maxCells)
		}
		v := &g.nodes[i]
		v.states, v.parents, v.state = len(net.Nodes[i].States), net.Nodes[i].Parents, free
		v.table, v.marginal = g.entries, g.states
		g.entries, g.states, g.maxStates = g.entries+entries, g.states+v.states, max(g.maxStates, v.states)
		for _, p := range v.parents {
			g.nodes[p].children = append(g.nodes[p].children, i)
		}
	}
	for i := range g.nodes {
		g.nodes[i].finding = g.entries + g.nodes[i].marginal
	}
	g.entries += g.states
	return g, nil
}
