package netfile

import (
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
)

func writeYAML(net *reasoner.Network) ([]byte, error) {
	var head mapping
	head.put("format", literal(yamlVersion))
	head.putText("name", net.Name)
	head.putText("description", net.Description)
	head.putWidth(net)
	b := append(head.appendBlock(nil, ""), "nodes:\n"...)
	for i := range net.Nodes {
		var m, named mapping
		node := &net.Nodes[i]
		m.putText("title", node.Title)
		m.putText("description", node.Description)
		m.putText("source", node.Source)
		m.putSettings(net, i)
		m.put("states", texts(node.States))
		if len(node.Parents) > 0 {
			m.put("parents", texts(parentNames(net, i)))
		}
		if states := len(node.States); node.Table != nil {
			m.putTable("table", net, i, func(row int) label { return pointsLabel(node, node.Table[row*states:][:states]) })
		}
		m.putOtherTables(net, i)
		named.nest(node.Name, m)
		if b = named.appendBlock(b, "  "); len(b) > maxYAMLBytes {
			return nil, fmt.Errorf("as YAML the model would be over the limit of %s; use BIF", reasoner.FormatBytes(maxYAMLBytes))
		}
	}
	return b, nil
}

func (m *mapping) putWidth(net *reasoner.Network) {
	if net.Width != (reasoner.Width{}) {
		m.put("width", widthLabel(net.Width, reasoner.Width{}))
	}
}

func (m *mapping) putSettings(net *reasoner.Network, i int) {
	node := &net.Nodes[i]
	if len(node.Tags) > 0 {
		m.put("tags", texts(node.Tags))
	}
	if node.Width != nil {
		m.put("width", widthLabel(*node.Width, net.Width))
	}
}

// widthLabel writes a zero only where it overrides something inherited.
func widthLabel(width, inherited reasoner.Width) label {
	if width == (reasoner.Width{}) {
		return literal("none")
	}
	var m mapping
	from, widened := widthFields(&inherited), width.Radius != 0 || width.Odds != 0
	for i, field := range widthFields(&width) {
		if *field.value != 0 || *from[i].value != 0 && (field.key == "discount" || !widened) {
			m.put(field.key, number(*field.value))
		}
	}
	return m.flow()
}

func (m *mapping) putOtherTables(net *reasoner.Network, i int) {
	node := &net.Nodes[i]
	putTuples := func(key string, tuple func(entry int) label) {
		m.putTable(key, net, i, func(row int) label {
			return list(len(node.States), func(s int) label { return tuple(row*len(node.States) + s) })
		})
	}
	if node.Interval != nil {
		putTuples("interval", func(at int) label { return numberList(node.Interval[at].Low, node.Interval[at].High) })
	}
	if node.Mass != nil {
		m.putTable("mass", net, i, func(row int) label {
			return massLabel(node.Mass[row], func(set reasoner.Set) label { return setLabel(node, set) })
		})
	}
	if t := node.Fuzzy; t != nil {
		putTuples("fuzzy", func(at int) label { return numberList(t[at].Low, t[at].Centre, t[at].High) })
	}
	if len(node.Overlaps) > 0 {
		m.put("overlaps", list(len(node.Overlaps), func(o int) label { return joined(stateNames(node, node.Overlaps[o]), "&") }))
	}
	if node.DSm != nil {
		frame, _ := fusion.NewFrame(node.States, node.Overlaps...) // The network is valid.
		m.putTable("dsm", net, i, func(row int) label {
			return massLabel(node.DSm[row], func(set reasoner.Set) label { return text(frame.Format(set)) })
		})
	}
	if node.Noisy != nil {
		m.putGate(net, node)
	}
}

// putTable writes a row that makes up more than half of a table as the default.
func (m *mapping) putTable(key string, net *reasoner.Network, i int, spell func(row int) label) {
	parents := net.Nodes[i].Parents
	if len(parents) == 0 {
		m.put(key, spell(0))
		return
	}
	rows := make([]label, net.Rows(i))
	for r := range rows {
		rows[r] = spell(r)
	}
	common, count := majority(rows)
	hasDefault := count > max(len(rows)/2, 2) && (len(parents) > 1 || !slices.Contains(net.Nodes[parents[0]].States, otherRows))
	var body mapping
	for r, row := range rows {
		if !hasDefault || row != common {
			body.add(joined(net.RowLabels(i, r), ", "), row)
		}
	}
	if hasDefault {
		body.put(otherRows, common)
	}
	m.nest(key, body)
}

// majority returns the only row that can make up more than half, by Boyer and Moore's
// vote, and how often it comes.
func majority(rows []label) (leader label, count int) {
	lead := 0
	for _, row := range rows {
		if lead == 0 {
			leader = row
		}
		if lead--; row == leader {
			lead += 2
		}
	}
	for _, row := range rows {
		if row == leader {
			count++
		}
	}
	return leader, count
}

// joined joins names, or lists them if they would not split again.
func joined(names []string, separator string) label {
	for _, name := range names {
		if name != strings.TrimSpace(name) || strings.Contains(name, strings.TrimSpace(separator)) {
			return texts(names)
		}
	}
	return text(strings.Join(names, separator))
}

func pointsLabel(node *reasoner.Node, row []float64) label {
	if s := slices.Index(row, 1); s >= 0 && !slices.ContainsFunc(row, func(p float64) bool { return p != 0 && p != 1 }) {
		return text(node.States[s])
	}
	return numberList(row...)
}

func massLabel(mass reasoner.Mass, key func(reasoner.Set) label) label {
	var m mapping
	for _, f := range mass {
		m.add(key(f.Set), number(f.Mass))
	}
	return m.flow()
}

func setLabel(node *reasoner.Node, set reasoner.Set) label {
	switch names := stateNames(node, set); {
	case len(names) > 1 && len(names) == len(node.States) && !slices.Contains(names, anyState):
		return text(anyState)
	case len(names) > 1 && slices.Contains(node.States, strings.Join(names, "|")):
		return texts(names)
	default:
		return joined(names, "|")
	}
}

func stateNames(node *reasoner.Node, set reasoner.Set) (names []string) {
	for s, state := range node.States {
		if set.Has(s) {
			names = append(names, state)
		}
	}
	return names
}

func (m *mapping) putGate(net *reasoner.Network, node *reasoner.Node) {
	states, absent := len(node.States), 0
	if node.Noisy.Descending {
		absent = states - 1
	}
	// One number stands for a row only if it reads back as that row.
	chances := states == 2
	for row := range slices.Chunk(append(slices.Concat(node.Noisy.Causes...), node.Noisy.Leak...), states) {
		chances = chances && row[absent] == remainder(row[1-absent])
	}
	key, effect := "noisy_max", func(row []float64) label { return pointsLabel(node, row) }
	if chances {
		key, effect = "noisy_or", func(row []float64) label { return number(row[1-absent]) }
	}
	var gate, causes mapping
	gate.put("absent", text(node.States[absent]))
	gate.put("leak", effect(node.Noisy.Leak))
	for position, p := range node.Parents {
		parent := &net.Nodes[p]
		for s, state := range parent.States {
			if row := node.Noisy.Causes[position][s*states:][:states]; row[absent] != 1 || sum(row) != 1 {
				causes.add(joined([]string{parent.Name, state}, "="), effect(row))
			}
		}
	}
	gate.nest("causes", causes)
	m.nest(key, gate)
}
