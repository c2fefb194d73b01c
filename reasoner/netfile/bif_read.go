package netfile

import (
	"net/url"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner"
)

var bifSyntax = syntax{marks: "{}()[];|", blanks: ",", comment: "//", blockComments: true}

// bifReader reads the Bayesian Interchange Format, version 0.15.
type bifReader struct {
	*scanner
	b *builder
}

func readBIF(b *builder, text string) error {
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		return readXML(b, text) // Weka saves XMLBIF under this extension.
	}
	r := bifReader{newScanner(text, bifSyntax), b}
	for t := r.next(); t.class != classEnd; t = r.next() {
		switch {
		case t.is("network"):
			r.network()
		case t.is("variable"):
			r.variable()
		case t.is("probability"):
			r.fail(r.probability())
		case !t.is(";"):
			r.fail(t.unexpected(`"network", "variable" or "probability"`))
		}
	}
	return r.err
}

func (r bifReader) network() {
	var words []string
	for r.until("{") {
		words = append(words, r.name())
	}
	r.b.net.Name = strings.Join(words, " ")
	for r.until("}") {
		r.expect("property")
		switch p := r.property(); p.key {
		case "description":
			r.b.net.Description = p.value
		case extrasKey:
			r.b.addExtras(p.line, wholeNetwork, p.value)
		}
	}
}

type property struct {
	key, value string
	line       int
}

// property reads `key = value;`, where quotes may enclose all or the value.
func (r bifReader) property() property {
	r.skip()
	line, end, quoted := r.line, 0, false
	for ; end < len(r.rest) && (r.rest[end] != ';' || quoted); end++ {
		quoted = quoted != (r.rest[end] == '"') && r.rest[end] != '\n'
	}
	text := r.take(end)
	r.accept(";")
	key, value, _ := strings.Cut(text, "=")
	const wrapping = "\" \t\n"
	key, value = strings.Trim(key, wrapping), strings.Trim(value, wrapping)
	if plain, err := url.PathUnescape(value); err == nil {
		value = plain
	}
	return property{key, value, line}
}

func (r bifReader) variable() {
	node := reasoner.Node{Name: r.name()}
	line := r.line
	r.expect("{")
	for r.until("}") {
		switch t := r.next(); {
		case t.is("type"):
			node.States = r.states(node.Name)
		case t.is("property"):
			r.b.setProperty(&node, r.property())
		default:
			r.fail(t.unexpected(`"type", "property" or "}"`))
		}
	}
	r.fail(r.b.declare(line, node))
}

func (r bifReader) states(name string) []string {
	r.expect("discrete", "[")
	t := r.next()
	count, err := strconv.Atoi(t.text)
	if err != nil {
		r.fail(t.unexpected("the number of states"))
	}
	r.expect("]", "{")
	list := r.stateList()
	r.accept(";")
	// Tools disagree on what separates states, and leave names such as "very
	// low" or "(0,5]" unquoted. The declared count tells which was meant.
	var states []string
	for _, way := range []separator{commasOutsideBrackets, blanks, commas} {
		if states = splitStates(list, way); len(states) == count {
			return states
		}
	}
	r.fail(errorAt(t.line, "node %q declares %d states and lists %d; quote any name that holds a comma", name, count, len(states)))
	return nil
}

// stateList returns the text up to the closing brace, without comments.
func (r bifReader) stateList() string {
	r.classes[','] = classMark
	defer func() { r.classes[','] = classBlank }()
	var text strings.Builder
	for {
		before := r.rest
		if r.skip(); len(r.rest) < len(before) {
			text.WriteByte(' ')
		}
		before = r.rest
		if t := r.next(); t.is("}") {
			return text.String()
		} else if t.class == classEnd {
			r.fail(r.next().unexpected(`"}"`))
			return ""
		}
		text.WriteString(before[:len(before)-len(r.rest)])
	}
}

// separator is a way to split a list of states.
type separator int

const (
	commas separator = iota
	commasOutsideBrackets
	blanks
)

func splitStates(list string, way separator) []string {
	quoted, depth := false, 0
	var states []string
	start := 0
	for i, c := range list + "," {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && (way != commasOutsideBrackets || depth == 0), c == ' ' && way == blanks:
			if state := strings.TrimSpace(list[start:i]); state != "" {
				states = append(states, strings.Trim(state, `"`))
			}
			start = i + 1
		}
	}
	return states
}

func (r bifReader) probability() error {
	node, err := r.family(r.b)
	if err != nil {
		return err
	}
	line := r.line
	lines, err := r.b.openRows(line, node, reasoner.PartTable)
	if err != nil {
		return err
	}
	r.expect("{")
	r.b.net.Nodes[node].Table = make([]float64, len(lines)*len(r.b.net.Nodes[node].States))
	table := bifTable{r.b, node, lines}
	var list, fallback numbers
	for t := r.next(); r.err == nil && !t.is("}"); t = r.next() {
		switch {
		case t.is("("):
			row := r.rowLabels(node)
			r.numbers(&list)
			r.fail(table.setRow(t.line, row, list.values))
		case t.is("table"):
			r.numbers(&list)
			r.fail(table.setAll(t.line, list.values))
		case t.is("default"):
			r.numbers(&fallback)
		case t.is("property"):
			r.property()
		default:
			r.fail(t.unexpected(`a row, "table", "default" or "}"`))
		}
	}
	for row, given := range lines {
		if given == 0 && len(fallback.values) > 0 && r.err == nil {
			r.fail(table.setRow(int(fallback.lines[0]), row, fallback.values))
		}
	}
	return r.b.closeRows(line, node, lines)
}

// rowLabels reads the parents' states that head a row, and returns its index.
func (r bifReader) rowLabels(node int) (row int) {
	for _, p := range r.b.net.Nodes[node].Parents {
		parent := &r.b.net.Nodes[p]
		state := r.longestState(parent.States)
		if state < 0 {
			t := r.next()
			if !t.isName() {
				r.fail(t.unexpected("a state of " + strconv.Quote(parent.Name)))
			}
			var err error
			state, err = stateAt(t.line, parent, t.text)
			r.fail(err)
		}
		row = row*len(parent.States) + state
	}
	r.expect(")")
	return row
}

// longestState consumes the longest of the names that stands next, unquoted. It
// returns its index, or -1.
func (r bifReader) longestState(states []string) int {
	r.skip()
	best, size := -1, 0
	for s, state := range states {
		if len(state) > size && len(state) < len(r.rest) && strings.HasPrefix(r.rest, state) {
			if after := r.rest[len(state)]; after == ')' || r.classes[after] == classBlank {
				best, size = s, len(state)
			}
		}
	}
	r.take(size)
	return best
}

// bifTable is a node's table while its rows arrive.
type bifTable struct {
	b     *builder
	node  int
	lines []int32
}

func (t bifTable) setRow(line, row int, values []float64) error {
	node := &t.b.net.Nodes[t.node]
	if len(values) != len(node.States) {
		return t.b.fault(line, t.node, "the row has %d entries for %d states", len(values), len(node.States))
	}
	if t.lines[row] != 0 {
		return t.b.fault(line, t.node, "the row is already given on line %d", t.lines[row])
	}
	t.lines[row] = int32(line)
	copy(node.Table[row*len(values):], values)
	return nil
}

// setAll takes a whole table, in which the node's own state changes slowest.
func (t bifTable) setAll(line int, values []float64) error {
	node := &t.b.net.Nodes[t.node]
	if len(values) != len(node.Table) {
		return t.b.fault(line, t.node, "its table has %d entries, and needs %d", len(values), len(node.Table))
	}
	entries := make([]float64, len(node.States))
	for row := range t.lines {
		for s := range entries {
			entries[s] = values[s*len(t.lines)+row]
		}
		if err := t.setRow(line, row, entries); err != nil {
			return err
		}
	}
	return nil
}
