package netfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
)

// Words with a meaning in tables. A state of the same name takes precedence.
const (
	anyState   = "any"
	otherRows  = "default"
	restOfMass = "rest"
)

// maxMatched bounds the rows that all of a file's patterns may visit.
const maxMatched = 4 * maxEntries

// rowReader reads one row of a node's table, as it is written.
type rowReader[T any] func(*reasoner.Node, *yaml.Node) ([]T, error)

// readTable reads one row for a node without parents, and otherwise a mapping
// from patterns to rows, in which the first pattern that matches counts.
func readTable[T any](b *builder, i int, part reasoner.Part, n *yaml.Node, readRow rowReader[T]) (table []T, err error) {
	if n == nil {
		return nil, nil
	}
	node := &b.net.Nodes[i]
	lines, err := b.openRows(n.Line, i, part)
	if err != nil {
		return nil, err
	}
	pairs := []pair{{&yaml.Node{Kind: yaml.SequenceNode, Line: n.Line}, n}} // the key that names no parent
	if len(node.Parents) > 0 {
		if pairs, err = readPairs(n); err != nil {
			return nil, b.fault(n.Line, i, `it has parents, so each row needs their states before it, like "yes, no: [0.9, 0.1]"`)
		}
	}
	for _, p := range pairs {
		pattern, err := b.readPattern(i, p.key)
		if err != nil {
			return nil, err
		}
		entries, err := readRow(node, p.value)
		if err != nil {
			return nil, err
		}
		if table == nil {
			table = make([]T, len(lines)*len(entries))
		}
		used := p.key.Value == otherRows && p == pairs[len(pairs)-1] && len(pattern[0]) > 1 // a last default is harmless
		b.eachRow(node.Parents, pattern, 0, func(row int) {
			if lines[row] == 0 {
				lines[row], used = int32(p.key.Line), true
				copy(table[row*len(entries):], entries)
			}
		})
		if !used {
			return nil, b.fault(p.key.Line, i, "the rows above already cover this one; the first row that matches counts")
		}
		if b.matched > maxMatched {
			return nil, b.fault(p.key.Line, i, "too many rows overlap")
		}
	}
	return table, b.closeRows(n.Line, i, lines)
}

// eachRow visits the rows that have one of the listed states for each parent.
func (b *builder) eachRow(parents []int, pattern [][]int, row int, visit func(row int)) {
	if len(parents) == 0 {
		b.matched++
		visit(row)
		return
	}
	for _, state := range pattern[0] {
		b.eachRow(parents[1:], pattern[1:], row*len(b.net.Nodes[parents[0]].States)+state, visit)
	}
}

// readPattern returns the states that a row's key allows for each parent.
func (b *builder) readPattern(i int, key *yaml.Node) ([][]int, error) {
	parents := b.net.Nodes[i].Parents
	labels, err := b.readLabels(i, key)
	if err != nil {
		return nil, err
	}
	if len(labels) != len(parents) {
		return nil, b.fault(key.Line, i, "the row needs one state for each of %s", strings.Join(parentNames(&b.net, i), ", "))
	}
	pattern := make([][]int, len(parents))
	for position, p := range parents {
		if pattern[position], err = readStates(key.Line, &b.net.Nodes[p], labels[position]); err != nil {
			return nil, err
		}
	}
	return pattern, nil
}

// readLabels returns a row's key as one label for each parent. The label is empty
// for a parent that the key leaves free.
func (b *builder) readLabels(i int, key *yaml.Node) ([]string, error) {
	parents := b.net.Nodes[i].Parents
	if key.Kind != yaml.ScalarNode {
		return readTexts(key)
	}
	if len(parents) == 1 && slices.Contains(b.net.Nodes[parents[0]].States, key.Value) {
		return []string{key.Value}, nil
	}
	labels := make([]string, len(parents))
	if key.Value == otherRows {
		return labels, nil
	}
	terms := splitTrimmed(key.Value, ",")
	if slices.Contains(terms, "") {
		return nil, b.fault(key.Line, i, "the row leaves out a state; write %q for all of them", anyState)
	}
	if !strings.Contains(terms[0], "=") || slices.Contains(b.net.Nodes[parents[0]].States, terms[0]) {
		return terms, nil
	}
	for _, term := range terms {
		name, label, _ := strings.Cut(term, "=")
		position, err := b.parentPosition(key.Line, i, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if label = strings.TrimSpace(label); label == "" || labels[position] != "" {
			return nil, b.fault(key.Line, i, "name each parent once, as parent=state")
		}
		labels[position] = label
	}
	return labels, nil
}

// readStates reads "a", "a|b" or "any".
func readStates(line int, node *reasoner.Node, label string) (states []int, err error) {
	if s := slices.Index(node.States, label); s >= 0 {
		return []int{s}, nil
	}
	if label == "" || label == anyState || label == "*" {
		for s := range node.States {
			states = append(states, s)
		}
		return states, nil
	}
	return statesAt(line, node, splitTrimmed(label, "|"))
}

// statesAt returns the distinct states of the given names.
func statesAt(line int, node *reasoner.Node, names []string) (states []int, err error) {
	for _, name := range names {
		state, err := stateAt(line, node, name)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	slices.Sort(states)
	return slices.Compact(states), nil
}
