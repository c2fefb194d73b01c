package netfile

import (
	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
)

// readOverlaps reads the two keys of the Dezert-Smarandache metric.
func (b *builder) readOverlaps(i int, f fields) {
	node := &b.net.Nodes[i]
	if n := f["overlaps"]; n != nil {
		if n.Kind != yaml.SequenceNode || len(node.States)+len(n.Content) > reasoner.MaxSetStates {
			panic(b.fault(n.Line, i, "write overlaps as a list like [a&b, b&c]; with the states they may number %d", reasoner.MaxSetStates))
		}
		for _, item := range n.Content {
			node.Overlaps = append(node.Overlaps, readOverlap(node, resolve(item)))
		}
		if err := reasoner.CheckOverlaps(node.Overlaps, len(node.States)); err != nil {
			panic(b.fault(n.Line, i, "%v", err))
		}
	}
	if f["dsm"] == nil {
		return
	}
	frame, err := fusion.NewFrame(node.States, node.Overlaps...)
	if err != nil {
		panic(b.fault(f["dsm"].Line, i, "%v", err))
	}
	readKey := func(node *reasoner.Node, key *yaml.Node) reasoner.Set { return readProposition(frame, node, key) }
	node.DSm = readTable(b, i, reasoner.PartDSm, f["dsm"], massReader(readKey))
}

// readOverlap reads "a&b" or [a, b].
func readOverlap(node *reasoner.Node, n *yaml.Node) reasoner.Set {
	if n.Kind != yaml.ScalarNode {
		return readSet(node, n)
	}
	return setOf(statesAt(n.Line, node, splitTrimmed(n.Value, "&")))
}

// readProposition reads what readSet does, and text with & and brackets.
func readProposition(frame *fusion.Frame, node *reasoner.Node, key *yaml.Node) (set reasoner.Set) {
	if fault := catch(func() { set = readSet(node, key) }); fault == nil {
		return frame.AnyOf(set)
	} else if key.Kind != yaml.ScalarNode {
		panic(fault)
	}
	set, err := frame.Parse(key.Value)
	if err != nil {
		panic(errorAt(key.Line, "node %q: %w", node.Name, err))
	}
	return set
}
