package netfile

import (
	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
)

// readOverlaps reads the two keys of the Dezert-Smarandache metric.
func (b *builder) readOverlaps(i int, f fields) (err error) {
	node := &b.net.Nodes[i]
	if n := f["overlaps"]; n != nil {
		if n.Kind != yaml.SequenceNode || len(node.States)+len(n.Content) > reasoner.MaxSetStates {
			return b.fault(n.Line, i, "write overlaps as a list like [a&b, b&c]; with the states they may number %d", reasoner.MaxSetStates)
		}
		for _, item := range n.Content {
			overlap, err := readOverlap(node, resolve(item))
			if err != nil {
				return err
			}
			node.Overlaps = append(node.Overlaps, overlap)
		}
		if err := reasoner.CheckOverlaps(node.Overlaps, len(node.States)); err != nil {
			return b.fault(n.Line, i, "%v", err)
		}
	}
	if f["dsm"] == nil {
		return nil
	}
	frame, err := fusion.NewFrame(node.States, node.Overlaps...)
	if err != nil {
		return b.fault(f["dsm"].Line, i, "%v", err)
	}
	readKey := func(node *reasoner.Node, key *yaml.Node) (reasoner.Set, error) {
		return readProposition(frame, node, key)
	}
	node.DSm, err = readTable(b, i, reasoner.PartDSm, f["dsm"], massReader(readKey))
	return err
}

// readOverlap reads "a&b" or [a, b].
func readOverlap(node *reasoner.Node, n *yaml.Node) (reasoner.Set, error) {
	if n.Kind != yaml.ScalarNode {
		return readSet(node, n)
	}
	states, err := statesAt(n.Line, node, splitTrimmed(n.Value, "&"))
	return setOf(states), err
}

// readProposition reads what readSet does, and text with & and brackets.
func readProposition(frame *fusion.Frame, node *reasoner.Node, key *yaml.Node) (reasoner.Set, error) {
	states, err := readSet(node, key)
	if err == nil || key.Kind != yaml.ScalarNode {
		return frame.AnyOf(states), err
	}
	set, err := frame.Parse(key.Value)
	if err != nil {
		return 0, errorAt(key.Line, "node %q: %w", node.Name, err)
	}
	return set, nil
}
