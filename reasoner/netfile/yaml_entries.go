package netfile

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
)

// What an entry that is implied would be, if it were written.
var zero, one = &yaml.Node{Kind: yaml.ScalarNode, Value: "0"}, &yaml.Node{Kind: yaml.ScalarNode, Value: "1"}

// readEntries returns a row's entry for each state. A row is a list, a mapping
// from states in which those left out are 0, or the one state that is certain.
func readEntries(node *reasoner.Node, n *yaml.Node) ([]*yaml.Node, error) {
	entries := make([]*yaml.Node, len(node.States))
	var pairs []pair
	switch n.Kind {
	case yaml.MappingNode:
		pairs, _ = readPairs(n)
	case yaml.SequenceNode:
		if len(n.Content) != len(entries) {
			return nil, errorAt(n.Line, "node %q: the row has %d entries for %d states", node.Name, len(n.Content), len(entries))
		}
		for s, entry := range n.Content {
			entries[s] = resolve(entry)
		}
	case yaml.ScalarNode:
		if strings.Contains(n.Value, ",") && !slices.Contains(node.States, n.Value) {
			return nil, errorAt(n.Line, "node %q: put the row in square brackets", node.Name)
		}
		pairs = []pair{{n, one}}
	}
	for _, p := range pairs {
		s, err := stateAt(p.key.Line, node, p.key.Value)
		if err != nil {
			return nil, err
		}
		if entries[s] != nil {
			return nil, errorAt(p.key.Line, "node %q: state %q is given twice", node.Name, p.key.Value)
		}
		entries[s] = p.value
	}
	for s := range entries {
		if entries[s] == nil {
			entries[s] = zero
		}
	}
	return entries, nil
}

func readPoints(node *reasoner.Node, n *yaml.Node) ([]float64, error) {
	entries, err := readEntries(node, n)
	if err != nil {
		return nil, err
	}
	return readShares(entries)
}

// readShares reads numbers, one of which may be "rest".
func readShares(entries []*yaml.Node) (shares []float64, err error) {
	shares = make([]float64, len(entries))
	rest := slices.IndexFunc(entries, func(n *yaml.Node) bool { return n.Value == restOfMass })
	for s, entry := range entries {
		if s != rest {
			if shares[s], err = readNumber(entry); err != nil {
				return nil, err
			}
		}
	}
	if rest >= 0 {
		shares[rest] = max(remainder(sum(shares)), 0)
	}
	return shares, nil
}

// remainder returns 1-p as a person would write it: 0.3, not 0.30000000000000004.
func remainder(p float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(1-p, 'f', 15, 64), 64)
	return rounded
}

func readIntervals(node *reasoner.Node, n *yaml.Node) (row []reasoner.Interval, err error) {
	values, err := readTuples(node, n, "low", "high")
	for v := range slices.Chunk(values, 2) {
		row = append(row, reasoner.Interval{Low: v[0], High: v[1]})
	}
	return row, err
}

func readTriangles(node *reasoner.Node, n *yaml.Node) (row []reasoner.Triangle, err error) {
	values, err := readTuples(node, n, "low", "centre", "high")
	for v := range slices.Chunk(values, 3) {
		row = append(row, reasoner.Triangle{Low: v[0], Centre: v[1], High: v[2]})
	}
	return row, err
}

// readTuples reads a row whose entries are lists with the given parts, and returns
// them end to end. A number stands for a list of equal ones.
func readTuples(node *reasoner.Node, n *yaml.Node, parts ...string) (values []float64, err error) {
	entries, err := readEntries(node, n)
	for _, entry := range entries {
		items := entry.Content
		if entry.Kind == yaml.ScalarNode {
			items = slices.Repeat([]*yaml.Node{entry}, len(parts))
		}
		if entry.Kind == yaml.MappingNode || len(items) != len(parts) {
			return nil, errorAt(entry.Line, "node %q: write each entry as [%s]", node.Name, strings.Join(parts, ", "))
		}
		for _, item := range items {
			value, err := readNumber(resolve(item))
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
	}
	return values, err
}

// massReader returns the reader of a row of masses: a mapping from sets, which readKey
// reads, to masses; or the one set that is certain. The row has one element.
func massReader(readKey func(*reasoner.Node, *yaml.Node) (reasoner.Set, error)) rowReader[reasoner.Mass] {
	return func(node *reasoner.Node, n *yaml.Node) (_ []reasoner.Mass, err error) {
		pairs := []pair{{n, one}}
		if n.Kind != yaml.ScalarNode || isBlank(n) {
			if pairs, err = readPairs(n); err != nil {
				return nil, errorAt(n.Line, "node %q: write masses like {a: 0.7, a|b: 0.2, any: 0.1}", node.Name)
			}
		}
		mass, entries := make(reasoner.Mass, len(pairs)), make([]*yaml.Node, len(pairs))
		for i, p := range pairs {
			if mass[i].Set, err = readKey(node, p.key); err != nil {
				return nil, err
			}
			entries[i] = p.value
		}
		shares, err := readShares(entries)
		for i, share := range shares {
			mass[i].Mass = share
		}
		return []reasoner.Mass{mass}, err
	}
}

// readSet reads "a|b", "any" or [a, b].
func readSet(node *reasoner.Node, key *yaml.Node) (reasoner.Set, error) {
	if key.Kind == yaml.ScalarNode {
		states, err := readStates(key.Line, node, key.Value)
		return setOf(states), err
	}
	names, err := readTexts(key)
	if err != nil {
		return 0, err
	}
	states, err := statesAt(key.Line, node, names)
	return setOf(states), err
}

func setOf(states []int) (set reasoner.Set) {
	for _, s := range states {
		set |= 1 << s
	}
	return set
}
