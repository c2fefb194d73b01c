package netfile

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
)

// readGate reads a noisy gate. Where chances is set, each effect is one number:
// the probability of the state that is not the absent one.
func (b *builder) readGate(i int, n *yaml.Node, chances bool) (*reasoner.NoisyMax, error) {
	f, err := readFields(n, "absent", "leak", "causes")
	if err != nil {
		return nil, err
	}
	node := &b.net.Nodes[i]
	states, absent := len(node.States), -1
	if f["absent"] != nil {
		if absent, err = stateAt(f["absent"].Line, node, f["absent"].Value); err != nil {
			return nil, err
		}
	}
	if absent != 0 && absent != states-1 {
		return nil, b.fault(n.Line, i, `"absent" must name the first or the last state: the one that it has without a cause`)
	}
	readEffect := func(into []float64, n *yaml.Node) error {
		if !chances {
			row, err := readPoints(node, n)
			copy(into, row)
			return err
		}
		p, err := readNumber(n)
		into[absent], into[1-absent] = remainder(p), p
		return err
	}
	inert := make([]float64, states)
	inert[absent] = 1
	gate := &reasoner.NoisyMax{Leak: slices.Clone(inert), Descending: absent != 0}
	if f["leak"] != nil {
		if err := readEffect(gate.Leak, f["leak"]); err != nil {
			return nil, err
		}
	}
	for _, p := range node.Parents {
		rows := len(b.net.Nodes[p].States)
		if err := b.reserve(n.Line, rows*states); err != nil {
			return nil, err
		}
		gate.Causes = append(gate.Causes, slices.Repeat(inert, rows))
	}
	if f["causes"] == nil {
		return gate, nil
	}
	causes, err := readPairs(f["causes"])
	given := map[[2]int]bool{}
	for _, cause := range causes {
		parent, state, err := b.readCause(i, cause.key)
		if err != nil {
			return nil, err
		}
		if given[[2]int{parent, state}] {
			return nil, b.fault(cause.key.Line, i, "the cause is given twice")
		}
		given[[2]int{parent, state}] = true
		if err := readEffect(gate.Causes[parent][state*states:], cause.value); err != nil {
			return nil, err
		}
	}
	return gate, err
}

// readCause reads "parent=state" or [parent, state]. It returns the parent's
// position among the node's parents.
func (b *builder) readCause(i int, key *yaml.Node) (position, state int, err error) {
	parts := splitTrimmed(key.Value, "=")
	if key.Kind == yaml.SequenceNode {
		parts, _ = readTexts(key)
	}
	if len(parts) != 2 {
		return 0, 0, b.fault(key.Line, i, "write a cause as parent=state")
	}
	if position, err = b.parentPosition(key.Line, i, parts[0]); err != nil {
		return 0, 0, err
	}
	state, err = stateAt(key.Line, &b.net.Nodes[b.net.Nodes[i].Parents[position]], parts[1])
	return position, state, err
}
