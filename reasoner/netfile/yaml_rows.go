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
type rowReader[T any] func(*reasoner.Node, *yaml.Node) []T

// readTable reads one row for a node without parents, and otherwise a mapping
// from patterns to rows, in which the first pattern that matches counts.
func readTable[T any](b *builder, i int, part reasoner.Part, n *yaml.Node, readRow rowReader[T]) (table []T) {
	if n == nil {
		return nil
	}
	node, lines := &b.net.Nodes[i], b.openRows(n.Line, i, part)
	pairs := []pair{{&yaml.Node{Kind: yaml.SequenceNode, Line: n.Line}, n}} // the key that names no parent
	if len(node.Parents) > 0 {
		if n.Kind != yaml.MappingNode {
			panic(b.fault(n.Line, i, `it has parents, so each row needs their states before it, like "yes, no: [0.9, 0.1]"`))
		}
		pairs = readPairs(n)
	}
	for _, p := range pairs {
		pattern, entries := b.readPattern(i, p.key), readRow(node, p.value)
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
			panic(b.fault(p.key.Line, i, "the rows above already cover this one; the first row that matches counts"))
		}
		if b.matched > maxMatched {
			panic(b.fault(p.key.Line, i, "too many rows overlap"))
		}
	}
	b.closeRows(n.Line, i, lines)
	return table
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
func (b *builder) readPattern(i int, key *yaml.Node) [][]int {
	parents := b.net.Nodes[i].Parents
	labels := b.readLabels(i, key)
	if len(labels) != len(parents) {
		panic(b.fault(key.Line, i, "the row needs one state for each of %s", strings.Join(parentNames(&b.net, i), ", ")))
	}
	pattern := make([][]int, len(parents))
	for position, p := range parents {
		pattern[position] = readStates(key.Line, &b.net.Nodes[p], labels[position])
	}
	return pattern
}

// readLabels returns a row's key as one label for each parent. The label is empty
// for a parent that the key leaves free.
func (b *builder) readLabels(i int, key *yaml.Node) []string {
	parents := b.net.Nodes[i].Parents
	if key.Kind != yaml.ScalarNode {
		return readTexts(key)
	}
	if len(parents) == 1 && slices.Contains(b.net.Nodes[parents[0]].States, key.Value) {
		return []string{key.Value}
	}
	labels := make([]string, len(parents))
	if key.Value == otherRows {
		return labels
	}
	terms := splitTrimmed(key.Value, ",")
	if slices.Contains(terms, "") {
		panic(b.fault(key.Line, i, "the row leaves out a state; write %q for all of them", anyState))
	}
	if !strings.Contains(terms[0], "=") || slices.Contains(b.net.Nodes[parents[0]].States, terms[0]) {
		return terms
	}
	for _, term := range terms {
		name, label, _ := strings.Cut(term, "=")
		position := b.parentPosition(key.Line, i, strings.TrimSpace(name))
		if label = strings.TrimSpace(label); label == "" || labels[position] != "" {
			panic(b.fault(key.Line, i, "name each parent once, as parent=state"))
		}
		labels[position] = label
	}
	return labels
}

// readStates reads "a", "a|b" or "any".
func readStates(line int, node *reasoner.Node, label string) (states []int) {
	if s := slices.Index(node.States, label); s >= 0 {
		return []int{s}
	}
	if label == "" || label == anyState || label == "*" {
		for s := range node.States {
			states = append(states, s)
		}
		return states
	}
	return statesAt(line, node, splitTrimmed(label, "|"))
}

// statesAt returns the distinct states of the given names.
func statesAt(line int, node *reasoner.Node, names []string) (states []int) {
	for _, name := range names {
		states = append(states, stateAt(line, node, name))
	}
	slices.Sort(states)
	return slices.Compact(states)
}
