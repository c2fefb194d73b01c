package netfile

import (
	"slices"
	"strconv"

	"example.org/edge-agent/reasoner"
)

var huginSyntax = syntax{marks: "{}();|=", blanks: ",", comment: "%", escapes: true}

// huginReader reads the discrete chance nodes of Hugin's NET language.
type huginReader struct {
	*scanner
	b *builder
}

func readHugin(b *builder, text string) error {
	r := huginReader{newScanner(text, huginSyntax), b}
	inClass := r.accept("class")
	if inClass {
		b.net.Name = r.name()
		r.expect("{")
	}
	for t := r.next(); r.err == nil && (t.class != classEnd || inClass); t = r.next() {
		switch {
		case t.is("}") && inClass:
			inClass = false
		case t.is("net"):
			r.block(r.networkAttribute)
		case t.is("discrete"):
		case t.is("node"):
			r.node()
		case t.is("potential"):
			r.fail(r.potential())
		case slices.ContainsFunc([]string{"continuous", "decision", "utility", "function", "instance", "temporal", "class"}, t.is):
			r.fail(errorAt(t.line, "%q is not supported: only discrete chance nodes in one network are", t.text))
		case inClass && t.class == classWord && r.accept("="):
			r.networkAttribute(t)
		default:
			r.fail(t.unexpected(`"net", "node" or "potential"`))
		}
	}
	return r.err
}

// block reads "{ key = value; ... }", leaving each value to attribute.
func (r huginReader) block(attribute func(key token)) {
	r.expect("{")
	for r.until("}") {
		key := r.next()
		if key.class != classWord {
			r.fail(key.unexpected(`an attribute or "}"`))
		}
		r.expect("=")
		attribute(key)
	}
}

// value returns the words and strings up to a semicolon.
func (r huginReader) value() (items []string) {
	for t := r.next(); r.err == nil && !t.is(";"); t = r.next() {
		if t.class == classEnd || t.is("}") {
			r.fail(t.unexpected(`";"`))
		}
		if t.isName() {
			items = append(items, t.text)
		}
	}
	return items
}

func (r huginReader) networkAttribute(key token) {
	switch items := r.value(); {
	case len(items) == 0:
	case key.is("name"):
		r.b.net.Name = items[0]
	case key.is("HR_Desc"):
		r.b.net.Description = items[0]
	}
}

func (r huginReader) node() {
	node := reasoner.Node{Name: r.name()}
	line, subtype, values := r.line, "", []string{}
	r.block(func(key token) {
		switch items := r.value(); {
		case len(items) == 0:
		case key.is("states"):
			node.States = items
		case key.is("subtype"):
			subtype = items[0]
		case key.is("state_values"):
			values = items
		case key.is("label"):
			node.Title = items[0]
		case key.is("HR_Desc"):
			node.Description = items[0]
		}
	})
	for s, state := range node.States {
		if state == "" {
			node.States[s] = unlabelledState(s, subtype, values)
		}
	}
	r.fail(r.b.declare(line, node))
}

// unlabelledState names a state by the value that it stands for, or else by its index.
func unlabelledState(s int, subtype string, values []string) string {
	switch {
	case subtype == "boolean" && s < 2:
		return strconv.FormatBool(s == 1)
	case subtype == "number" && s < len(values):
		return values[s]
	case subtype == "interval" && s+1 < len(values):
		return values[s] + " - " + values[s+1]
	}
	return strconv.Itoa(s)
}

func (r huginReader) potential() error {
	node, err := r.family(r.b)
	if err != nil {
		return err
	}
	line := r.line
	var table numbers
	r.block(func(key token) {
		if key.is("data") {
			r.numbers(&table)
		} else {
			r.value()
		}
	})
	if r.err != nil {
		return r.err
	}
	if len(table.values) == 0 {
		return r.b.fault(line, node, "its potential has no data; expressions are not evaluated, so save it with its table")
	}
	if err := r.b.setTable(line, node, table); err != nil {
		return err
	}
	for row := range slices.Chunk(table.values, len(r.b.net.Nodes[node].States)) {
		normaliseWeights(row)
	}
	return nil
}

// normaliseWeights scales a row as Hugin does, which allows counts or
// percentages. Rows that sum to 1 keep their digits.
func normaliseWeights(row []float64) {
	if total := sum(row); total > 0 && (total < 1-1e-12 || total > 1+1e-12) {
		for s := range row {
			row[s] /= total
		}
	}
}
