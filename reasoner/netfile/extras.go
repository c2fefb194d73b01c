package netfile

import (
	"errors"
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
func (b *builder) restoreExtras() error {
	// The network's width comes first, and the real names last.
	slices.SortStableFunc(b.extras, func(a, b extras) int { return a.node - b.node })
	decoded := make([]fields, len(b.extras))
	for i, c := range b.extras {
		var err error
		if decoded[i], err = b.restoreTables(c); err != nil {
			return c.fault(err)
		}
	}
	for i, c := range b.extras {
		if err := b.restoreNames(c.node, decoded[i]); err != nil {
			return c.fault(err)
		}
	}
	return b.validate()
}

// fault places an error at the property, and not at a line within its value.
func (c extras) fault(err error) error {
	if inner, placed := errors.AsType[*Error](err); placed {
		err = inner.Err
	}
	return errorAt(c.line, "property %s: %w", extrasKey, err)
}

func (b *builder) restoreTables(c extras) (fields, error) {
	root, err := parseYAML(c.text)
	if err != nil {
		return nil, err
	}
	if c.node == wholeNetwork {
		f, err := readFields(root, "name", "width")
		if err == nil {
			b.net.Width, err = readWidth(f["width"], reasoner.Width{})
		}
		return f, err
	}
	f, err := readFields(root, slices.Concat([]string{"name", "states", "order", "parents", "derived"}, settingKeys, otherTableKeys)...)
	if err != nil {
		return nil, err
	}
	if err := b.readSettings(c.node, f); err != nil {
		return nil, err
	}
	if f["order"] == nil {
		return f, nil
	}
	return f, b.restoreOtherTables(c, f)
}

// restoreOtherTables makes sure that an edit in the other tool is never lost to
// a carried table, which that tool could not update.
func (b *builder) restoreOtherTables(c extras, f fields) error {
	node := &b.net.Nodes[c.node]
	plain, points := *node, b.net.Points(c.node)
	isGate := (f["noisy_or"] != nil || f["noisy_max"] != nil) && f["overlaps"] == nil
	order, _ := readTexts(f["order"])
	parents, _ := readTexts(f["parents"])
	edited := !slices.Equal(order, node.States) || !slices.Equal(parents, parentNames(&b.net, c.node))
	if !edited {
		if f["derived"] != nil {
			node.Table = nil
		}
		err := b.readOtherTables(c.node, f)
		if err == nil {
			err = b.net.ValidateTables(c.node)
		}
		if err != nil && !isGate {
			return err
		}
		edited = err != nil || !slices.EqualFunc(points, b.net.Points(c.node), func(a, b float64) bool {
			return math.Abs(a-b) <= 1e-5*max(a, b)
		})
	}
	switch {
	case edited && isGate:
		*node = plain
	case edited:
		return b.fault(c.line, c.node, "it was edited, but not the imprecise table that this property carries; update or delete the property")
	}
	return nil
}

func (b *builder) restoreNames(i int, f fields) error {
	if i == wholeNetwork {
		return f.readTexts(map[string]*string{"name": &b.net.Name})
	}
	node := &b.net.Nodes[i]
	// A node that was renamed or copied keeps its new name.
	name := node.Name
	if err := f.readTexts(map[string]*string{"name": &name}); err != nil {
		return err
	}
	if name != "" && isIdentifierFor(node.Name, name) {
		node.Name = name
	}
	if f["states"] == nil {
		return nil
	}
	renamed, err := readPairs(f["states"])
	ids := slices.Clone(node.States)
	for _, p := range renamed {
		if s := slices.Index(ids, p.key.Value); s >= 0 {
			node.States[s] = p.value.Value
		}
	}
	return err
}

// isIdentifierFor reports whether exporting the name could have given this identifier.
func isIdentifierFor(id, name string) bool {
	suffix, found := strings.CutPrefix(id, identifiers([]string{name}, false)[0])
	return found && strings.Trim(suffix, "_0123456789") == ""
}
