package netfile

import (
	"math"
	"slices"
	"strings"

	"example.org/edge-agent/reasoner"
)

// extrasKey names the property in which BIF and XDSL files carry what they have
// no place for. Its value is one line of YAML with the keys of the YAML format,
// and these:
//
//	name     the real name, where the file has an identifier
//	states   the same for states: a map from identifier to name
//	order    the states in the order that the carried tables use
//	parents  the same for parents
//	derived  true if the file's table was made from the carried ones
const extrasKey = "edge_agent"

// wholeNetwork stands in place of a node's index.
const wholeNetwork = -1

// extras is the value of one such property.
type extras struct {
	line, node int
	text       string
}

func (b *builder) addExtras(line, node int, text string) {
	b.extras = append(b.extras, extras{line, node, text})
}

// setProperty applies a property to the node that is about to be declared.
func (b *builder) setProperty(node *reasoner.Node, p property) {
	switch p.key {
	case "title":
		node.Title = p.value
	case "description":
		node.Description = p.value
	case "source":
		node.Source = p.value
	case extrasKey:
		b.addExtras(p.line, len(b.net.Nodes), p.value)
	}
}

func encodeNetworkExtras(net *reasoner.Network, id string) string {
	var m mapping
	if id != net.Name {
		m.put("name", text(net.Name))
	}
	m.putWidth(net)
	return encodeExtras(m)
}

// encodeNodeExtras returns what the exported form of a node lacks. Carried tables use the
// exported names.
func encodeNodeExtras(node *reasoner.Node, exported *reasoner.Network, i int) string {
	var m, renamed mapping
	ids := &exported.Nodes[i]
	if ids.Name != node.Name {
		m.put("name", text(node.Name))
	}
	for s, id := range ids.States {
		if id != node.States[s] {
			renamed.put(id, text(node.States[s]))
		}
	}
	if len(renamed) > 0 {
		m.nest("states", renamed)
	}
	m.putSettings(exported, i)
	settings := len(m)
	if m.putOtherTables(exported, i); len(m) > settings {
		m.put("order", texts(ids.States))
		m.put("parents", texts(parentNames(exported, i)))
	}
	if node.Table == nil {
		m.put("derived", literal("true"))
	}
	return encodeExtras(m)
}

func encodeExtras(m mapping) string {
	if len(m) == 0 {
		return ""
	}
	return m.flow().text
}

// restoreExtras restores what was carried, into a network that is valid without it.
func (b *builder) restoreExtras() {
	// The network's width comes first, and the real names last.
	slices.SortStableFunc(b.extras, func(a, b extras) int { return a.node - b.node })
	decoded := make([]fields, len(b.extras))
	for i, c := range b.extras {
		c.read(func() { decoded[i] = b.restoreTables(c) })
	}
	for i, c := range b.extras {
		c.read(func() { b.restoreNames(c.node, decoded[i]) })
	}
	b.validate()
}

// read runs a reader, and places its fault at the property and not at a line within
// the property's value.
func (c extras) read(reader func()) {
	if fault := catch(reader); fault != nil {
		panic(errorAt(c.line, "property %s: %w", extrasKey, fault.Err))
	}
}

func (b *builder) restoreTables(c extras) fields {
	root := parseYAML(c.text)
	if c.node == wholeNetwork {
		f := readFields(root, "name", "width")
		if f["width"] != nil {
			b.net.Width = readWidth(f["width"], reasoner.Width{})
		}
		return f
	}
	f := readFields(root, slices.Concat([]string{"name", "states", "order", "parents", "derived"}, settingKeys, otherTableKeys)...)
	b.readSettings(c.node, f)
	if f["order"] != nil {
		b.restoreOtherTables(c, f)
	}
	return f
}

// restoreOtherTables makes sure that an edit in the other tool is never lost to
// a carried table, which that tool could not update.
func (b *builder) restoreOtherTables(c extras, f fields) {
	node := &b.net.Nodes[c.node]
	plain, points := *node, b.net.Points(c.node)
	isGate := (f["noisy_or"] != nil || f["noisy_max"] != nil) && f["overlaps"] == nil
	edited := !slices.Equal(textsOrNone(f["order"]), node.States) || !slices.Equal(textsOrNone(f["parents"]), parentNames(&b.net, c.node))
	if !edited {
		if f["derived"] != nil {
			node.Table = nil
		}
		fault := catch(func() {
			b.readOtherTables(c.node, f)
			check(0, b.net.ValidateTables(c.node))
		})
		if fault != nil && !isGate {
			panic(fault)
		}
		edited = fault != nil || !slices.EqualFunc(points, b.net.Points(c.node), func(a, b float64) bool {
			return math.Abs(a-b) <= 1e-5*max(a, b)
		})
	}
	switch {
	case edited && isGate:
		*node = plain
	case edited:
		panic(b.fault(c.line, c.node, "it was edited, but not the imprecise table that this property carries; update or delete the property"))
	}
}

func (b *builder) restoreNames(i int, f fields) {
	if i == wholeNetwork {
		f.readTexts(map[string]*string{"name": &b.net.Name})
		return
	}
	node := &b.net.Nodes[i]
	// A node that was renamed or copied keeps its new name.
	name := node.Name
	f.readTexts(map[string]*string{"name": &name})
	if name != "" && isIdentifierFor(node.Name, name) {
		node.Name = name
	}
	if f["states"] == nil {
		return
	}
	ids := slices.Clone(node.States)
	for _, p := range readPairs(f["states"]) {
		if s := slices.Index(ids, p.key.Value); s >= 0 {
			node.States[s] = p.value.Value
		}
	}
}

// isIdentifierFor reports whether exporting the name could have given this identifier.
func isIdentifierFor(id, name string) bool {
	suffix, found := strings.CutPrefix(id, identifiers([]string{name}, false)[0])
	return found && strings.Trim(suffix, "_0123456789") == ""
}
