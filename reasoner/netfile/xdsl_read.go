package netfile

import (
	"slices"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner"
)

// xdslTables reads the table of each kind of node that is supported.
var xdslTables = map[string]func(b *builder, e *element, node int) error{
	"cpt":           func(b *builder, e *element, node int) error { return b.setTableFrom(e.child("probabilities"), node) },
	"deterministic": readXDSLDeterministic,
	"noisymax":      readXDSLNoisyMax,
}

func readXDSL(b *builder, root *element) error {
	b.net.Name = root.attribute("id")
	for _, p := range root.child("properties").all("property") {
		if p.attribute("id") == extrasKey {
			b.addExtras(p.line, wholeNetwork, p.text())
		}
	}
	if dynamic := root.all("dynamic"); len(dynamic) > 0 {
		return errorAt(dynamic[0].line, "dynamic networks are not supported; unroll it in GeNIe first")
	}
	nodes := root.child("nodes").children
	for _, e := range nodes {
		node := reasoner.Node{Name: e.attribute("id")}
		if xdslTables[e.name] == nil {
			return errorAt(e.line, "node %q is of kind <%s>; only cpt, deterministic and noisymax are supported", node.Name, e.name)
		}
		for _, state := range e.all("state") {
			node.States = append(node.States, state.attribute("id"))
		}
		for _, p := range e.all("property") {
			b.setProperty(&node, property{p.attribute("id"), string(p.content), p.line})
		}
		if err := b.declare(e.line, node); err != nil {
			return err
		}
	}
	for i, e := range nodes {
		parents := e.child("parents")
		if _, err := b.link(parents.line, b.net.Nodes[i].Name, strings.Fields(parents.text())); err != nil {
			return err
		}
		if err := xdslTables[e.name](b, e, i); err != nil {
			return err
		}
	}
	genie := root.child("extensions").child("genie")
	b.net.Description = string(genie.child("comment").content)
	readXDSLCaptions(b, genie)
	if strings.HasPrefix(genie.attribute("app"), "aGrUM") {
		return b.refuseAGrUM(genie.line)
	}
	return nil
}

func readXDSLCaptions(b *builder, model *element) {
	for _, e := range model.all("node") {
		if i, found := b.index[e.attribute("id")]; found {
			node := &b.net.Nodes[i]
			if title := string(e.child("name").content); title != node.Name {
				node.Title = title
			}
			node.Description = string(e.child("comment").content)
		}
	}
	for _, submodel := range model.all("submodel") {
		readXDSLCaptions(b, submodel)
	}
}

func readXDSLDeterministic(b *builder, e *element, i int) error {
	e, node := e.child("resultingstates"), &b.net.Nodes[i]
	lines, err := b.openRows(e.line, i, reasoner.PartTable)
	if err != nil {
		return err
	}
	results := strings.Fields(e.text())
	if len(results) != len(lines) {
		return b.fault(e.line, i, "it has %d resulting states, and needs %d", len(results), len(lines))
	}
	node.Table = make([]float64, len(results)*len(node.States))
	for row, result := range results {
		state, err := stateAt(e.line, node, result)
		if err != nil {
			return err
		}
		node.Table[row*len(node.States)+state], lines[row] = 1, int32(e.line)
	}
	return nil
}

// readXDSLNoisyMax reads a gate as SMILE stores it: the node's last state is the
// absent one, "strengths" ranks each parent's states by index, and "parameters"
// has a row for each state in that ranking, and then the leak.
func readXDSLNoisyMax(b *builder, e *element, i int) error {
	node := &b.net.Nodes[i]
	parameters, err := e.child("parameters").numbers()
	if err != nil {
		return err
	}
	ranking, states := strings.Fields(e.child("strengths").text()), len(node.States)
	ranked := 0
	for _, p := range node.Parents {
		ranked += len(b.net.Nodes[p].States)
	}
	rows := slices.Collect(slices.Chunk(parameters.values, states))
	if len(ranking) != ranked || len(rows) != ranked+1 {
		return b.fault(e.line, i, "it has %d strengths and %d rows of parameters, and needs %d and %d", len(ranking), len(rows), ranked, ranked+1)
	}
	node.Noisy = &reasoner.NoisyMax{Leak: rows[ranked], Descending: true}
	for _, p := range node.Parents {
		byState := make([][]float64, len(b.net.Nodes[p].States))
		for rank := range byState {
			state, err := strconv.Atoi(ranking[rank])
			if err != nil || state < 0 || state >= len(byState) || byState[state] != nil {
				return b.fault(e.child("strengths").line, i, "its strengths do not rank the states of %q", b.net.Nodes[p].Name)
			}
			byState[state] = rows[rank]
		}
		ranking, rows = ranking[len(byState):], rows[len(byState):]
		node.Noisy.Causes = append(node.Noisy.Causes, slices.Concat(byState...))
	}
	return nil
}
