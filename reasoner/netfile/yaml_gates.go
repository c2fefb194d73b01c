package netfile

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
)

// readGate reads a noisy gate. Where chances is set, each effect is one number:
// the probability of the state that is not the absent one.
func (b *builder) readGate(i int, n *yaml.Node, chances bool) *reasoner.NoisyMax {
	f := readFields(n, "absent", "leak", "causes")
	node := &b.net.Nodes[i]
	states, absent := len(node.States), -1
	if f["absent"] != nil {
		absent = stateAt(f["absent"].Line, node, f["absent"].Value)
	}
	if absent != 0 && absent != states-1 {
		panic(b.fault(n.Line, i, `"absent" must name the first or the last state: the one that it has without a cause`))
	}
	readEffect := func(into []float64, n *yaml.Node) {
		if chances {
			p := readNumber(n)
			into[absent], into[1-absent] = remainder(p), p
		} else {
			copy(into, readPoints(node, n))
		}
	}
	inert := make([]float64, states)
	inert[absent] = 1
	gate := &reasoner.NoisyMax{Leak: slices.Clone(inert), Descending: absent != 0}
	if f["leak"] != nil {
		readEffect(gate.Leak, f["leak"])
	}
	for _, p := range node.Parents {
		rows := len(b.net.Nodes[p].States)
		b.reserve(n.Line, rows*states)
		gate.Causes = append(gate.Causes, slices.Repeat(inert, rows))
	}
	if f["causes"] == nil {
		return gate
	}
	given := map[[2]int]bool{}
	for _, cause := range readPairs(f["causes"]) {
		parent, state := b.readCause(i, cause.key)
		if given[[2]int{parent, state}] {
			panic(b.fault(cause.key.Line, i, "the cause is given twice"))
		}
		given[[2]int{parent, state}] = true
		readEffect(gate.Causes[parent][state*states:], cause.value)
	}
	return gate
}

// readCause reads "parent=state" or [parent, state]. It returns the parent's
// position among the node's parents.
func (b *builder) readCause(i int, key *yaml.Node) (position, state int) {
	parts := splitTrimmed(key.Value, "=")
	if key.Kind == yaml.SequenceNode {
		parts = textsOrNone(key)
	}
	if len(parts) != 2 {
		panic(b.fault(key.Line, i, "write a cause as parent=state"))
	}
	position = b.parentPosition(key.Line, i, parts[0])
	return position, stateAt(key.Line, &b.net.Nodes[b.net.Nodes[i].Parents[position]], parts[1])
}
