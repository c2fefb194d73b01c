package netfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"example.org/edge-agent/reasoner"
)

// Limits that keep a short file from taking much memory or time.
const (
	maxStates    = 4096
	maxAllStates = 1 << 20 // of all nodes together
	maxParents   = 1024
	maxEntries   = reasoner.MaxTableEntries // of all tables together
)

// builder collects the network that a reader finds. It enforces the limits as parts arrive,
// and remembers the line of each for the errors of validation.
type builder struct {
	net             reasoner.Network
	index           map[string]int
	places          []place
	listed          map[string]bool // the states of the node being declared
	states, entries int
	matched         int      // rows that patterns have visited
	extras          []extras // restored once the graph is known
}

// place holds the lines of one node.
type place struct {
	line  int // of the declaration
	table int // of the parents and the table; 0 until they are read
	rows  []rowLines
}

// rowLines holds the line of each row of one table.
type rowLines struct {
	part  reasoner.Part
	lines []int32
}

func newBuilder() *builder { return &builder{index: map[string]int{}, listed: map[string]bool{}} }

// declare adds a node with its states. Its parents and tables come later.
func (b *builder) declare(line int, node reasoner.Node) error {
	if first, taken := b.index[node.Name]; taken {
		return errorAt(line, "node %q is already declared on line %d", node.Name, b.places[first].line)
	}
	if len(node.States) == 0 || len(node.States) > maxStates {
		return errorAt(line, "node %q has %d states, and needs from 1 to %d", node.Name, len(node.States), maxStates)
	}
	if b.states += len(node.States); b.states > maxAllStates {
		return errorAt(line, "the nodes have more than %d states in all", maxAllStates)
	}
	clear(b.listed)
	for _, state := range node.States {
		if b.listed[state] {
			return errorAt(line, "node %q: state %q is listed twice", node.Name, state)
		}
		b.listed[state] = true
	}
	b.index[node.Name] = len(b.net.Nodes)
	b.net.Nodes = append(b.net.Nodes, node)
	b.places = append(b.places, place{line: line})
	return nil
}

func (b *builder) lookUp(line int, name string) (int, error) {
	if node, found := b.index[name]; found {
		return node, nil
	}
	_, err := b.net.Index(name) // It suggests a name.
	return 0, &Error{Line: line, Err: err}
}

// link gives the named node its parents, and returns its index.
func (b *builder) link(line int, name string, parents []string) (int, error) {
	node, err := b.lookUp(line, name)
	if err != nil {
		return 0, err
	}
	if first := b.places[node].table; first != 0 {
		return 0, errorAt(line, "node %q already has a table, on line %d", name, first)
	}
	if len(parents) > maxParents {
		return 0, b.fault(line, node, "it has more than %d parents", maxParents)
	}
	b.places[node].table = line
	for _, parent := range parents {
		p, err := b.lookUp(line, parent)
		if err != nil {
			return 0, err
		}
		b.net.Nodes[node].Parents = append(b.net.Nodes[node].Parents, p)
	}
	return node, nil
}

// reserve counts entries against the file's limit, before they are allocated.
func (b *builder) reserve(line, entries int) error {
	if b.entries += entries; b.entries > maxEntries {
		return errorAt(line, "the tables have more than %d entries in all", maxEntries)
	}
	return nil
}

// openRows begins a table that is given row by row. It returns the list in which
// to note each row's line.
func (b *builder) openRows(line, node int, part reasoner.Part) ([]int32, error) {
	entries, err := b.net.Entries(node)
	if err != nil {
		return nil, b.fault(line, node, "%w", err)
	}
	if err := b.reserve(line, entries); err != nil {
		return nil, err
	}
	lines := make([]int32, b.net.Rows(node))
	b.places[node].rows = append(b.places[node].rows, rowLines{part, lines})
	return lines, nil
}

// closeRows checks that every row was given.
func (b *builder) closeRows(line, node int, lines []int32) error {
	switch row := slices.Index(lines, 0); {
	case row < 0:
		return nil
	case len(b.net.Nodes[node].Parents) == 0:
		return b.fault(line, node, "it has no table")
	default:
		return b.fault(line, node, "no row for (%s)", strings.Join(b.net.RowLabels(node, row), ", "))
	}
}

// setTable gives a node a point table that was listed whole.
func (b *builder) setTable(line, node int, table numbers) error {
	lines, err := b.openRows(line, node, reasoner.PartTable)
	if err != nil {
		return err
	}
	states := len(b.net.Nodes[node].States)
	if len(table.values) != len(lines)*states {
		return b.fault(line, node, "its table has %d entries, and needs %d", len(table.values), len(lines)*states)
	}
	for row := range lines {
		lines[row] = table.lines[row*states]
	}
	b.net.Nodes[node].Table = table.values
	return nil
}

// fault returns an error about one node.
func (b *builder) fault(line, node int, format string, args ...any) error {
	return errorAt(line, "node %q: "+format, append([]any{b.net.Nodes[node].Name}, args...)...)
}

// refuseAGrUM is for the UAI and XDSL files of aGrUM. Its release 2.3.2 lists their
// rows with the first parent changing fastest, against both formats' rule, and what
// another release did cannot be told from the numbers.
func (b *builder) refuseAGrUM(line int) error {
	if !slices.ContainsFunc(b.net.Nodes, func(n reasoner.Node) bool { return len(n.Parents) > 1 }) {
		return nil
	}
	return errorAt(line, "aGrUM wrote this file, and in this format it orders rows unlike other tools; save it from aGrUM as .bif or .net")
}

// finish returns the valid network.
func (b *builder) finish() (*reasoner.Network, error) {
	if err := b.validate(); err != nil {
		return nil, err
	}
	if len(b.extras) > 0 {
		if err := b.restoreExtras(); err != nil {
			return nil, err
		}
	}
	// Own copies of the texts let the file's contents be freed.
	if !keepText(&b.net.Name, &b.net.Description) {
		return nil, errors.New("the network's name or description is not UTF-8 text; save the file as UTF-8")
	}
	var texts []*string
	for i := range b.net.Nodes {
		node := &b.net.Nodes[i]
		texts = append(texts[:0], &node.Name, &node.Title, &node.Description, &node.Source)
		for s := range node.States {
			texts = append(texts, &node.States[s])
		}
		if !keepText(texts...) {
			return nil, b.fault(b.places[i].line, i, "its text is not UTF-8; save the file as UTF-8")
		}
	}
	net := b.net
	return &net, nil
}

// keepText replaces each text by a copy, and reports whether all are UTF-8.
func keepText(texts ...*string) bool {
	for _, text := range texts {
		if *text = strings.Clone(*text); !utf8.ValidString(*text) {
			return false
		}
	}
	return true
}

// validate places the network's first fault on the line of its row, or else of its node.
func (b *builder) validate() error {
	err := b.net.Validate()
	fault, inNode := errors.AsType[*reasoner.NodeError](err)
	if !inNode {
		return err
	}
	at := b.places[fault.Node]
	line := cmp.Or(at.table, at.line)
	for _, rows := range at.rows {
		if rows.part == fault.Part {
			line = int(rows.lines[fault.Row])
		}
	}
	return &Error{Line: line, Err: err}
}
