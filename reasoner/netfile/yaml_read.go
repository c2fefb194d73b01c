package netfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/reasoner"
)

// yamlVersion is the value of the key "format".
const yamlVersion = "1"

var (
	settingKeys    = []string{"tags", "width"}
	otherTableKeys = []string{"noisy_or", "noisy_max", "interval", "mass", "fuzzy", "overlaps", "dsm"}
	nodeKeys       = slices.Concat([]string{"title", "description", "source", "states", "parents", "table"}, otherTableKeys, settingKeys)
)

// readYAML declares every node before it defines any, so that nodes may come in any order.
func readYAML(b *builder, text string) {
	root := parseYAML(text)
	checkVersion(root)
	f := readFields(root, "format", "name", "description", "width", "nodes")
	f.readTexts(map[string]*string{"name": &b.net.Name, "description": &b.net.Description})
	b.net.Width = readWidth(f["width"], reasoner.Width{})
	if f["nodes"] == nil {
		panic(errorAt(root.Line, `the key "nodes" is missing`))
	}
	var nodes []fields
	for _, p := range readPairs(f["nodes"]) {
		nodes = append(nodes, b.declareYAML(p))
	}
	for i, f := range nodes {
		b.defineYAML(i, f)
	}
}

// checkVersion comes before all else, since a later format may have other keys.
func checkVersion(root *yaml.Node) {
	var pairs []pair
	if root.Kind == yaml.MappingNode {
		pairs = readPairs(root)
	}
	at := slices.IndexFunc(pairs, func(p pair) bool { return p.key.Value == "format" })
	if at < 0 {
		panic(errorAt(root.Line, `a model begins with "format: %s"`, yamlVersion))
	}
	if given := pairs[at].value; given.Value != yamlVersion {
		panic(errorAt(given.Line, "format %.40q is not one that this release reads; it reads format %s", given.Value, yamlVersion))
	}
}

func (b *builder) declareYAML(p pair) fields {
	f, node := readFields(p.value, nodeKeys...), reasoner.Node{Name: p.key.Value}
	f.readTexts(map[string]*string{"title": &node.Title, "description": &node.Description, "source": &node.Source})
	node.States = readTexts(f["states"])
	b.declare(p.key.Line, node)
	return f
}

func (b *builder) defineYAML(i int, f fields) {
	line, node := b.places[i].line, &b.net.Nodes[i]
	if f["parents"] != nil {
		line = f["parents"].Line
	}
	b.link(line, node.Name, readTexts(f["parents"]))
	b.readSettings(i, f)
	node.Table = readTable(b, i, reasoner.PartTable, f["table"], readPoints)
	b.readOtherTables(i, f)
}

func (b *builder) readSettings(i int, f fields) {
	node := &b.net.Nodes[i]
	node.Tags = readTexts(f["tags"])
	if f["width"] != nil {
		node.Width = new(readWidth(f["width"], b.net.Width))
	}
}

// readWidth reads "none", or what differs from the inherited width. Without a node,
// nothing does.
func readWidth(n *yaml.Node, width reasoner.Width) reasoner.Width {
	if n == nil {
		return width
	} else if n.Value == "none" {
		return reasoner.Width{}
	}
	f := readFields(n, "radius", "odds", "discount")
	if f["radius"] != nil || f["odds"] != nil {
		width.Radius, width.Odds = 0, 0
	}
	for _, field := range widthFields(&width) {
		if f[field.key] != nil {
			*field.value = readNumber(f[field.key])
		}
	}
	check(n.Line, width.Validate())
	return width
}

type widthField struct {
	key   string
	value *float64
}

func widthFields(w *reasoner.Width) []widthField {
	return []widthField{{"radius", &w.Radius}, {"odds", &w.Odds}, {"discount", &w.Discount}}
}

// readOtherTables reads every table but the one of point probabilities.
func (b *builder) readOtherTables(i int, f fields) {
	node := &b.net.Nodes[i]
	node.Interval = readTable(b, i, reasoner.PartInterval, f["interval"], readIntervals)
	node.Fuzzy = readTable(b, i, reasoner.PartFuzzy, f["fuzzy"], readTriangles)
	node.Mass = readTable(b, i, reasoner.PartMass, f["mass"], massReader(readSet))
	b.readOverlaps(i, f)
	switch or, most := f["noisy_or"], f["noisy_max"]; {
	case or != nil && most != nil:
		panic(b.fault(or.Line, i, "give noisy_or or noisy_max, not both"))
	case or != nil && len(node.States) != 2:
		panic(b.fault(or.Line, i, "noisy_or needs two states; use noisy_max"))
	case or != nil:
		node.Noisy = b.readGate(i, or, true)
	case most != nil:
		node.Noisy = b.readGate(i, most, false)
	}
}

func (b *builder) parentPosition(line, i int, name string) int {
	p, found := b.index[name]
	position := slices.Index(b.net.Nodes[i].Parents, p)
	if !found || position < 0 {
		panic(b.fault(line, i, "%q is not one of its parents", name))
	}
	return position
}

func stateAt(line int, node *reasoner.Node, name string) int {
	state, err := node.State(name)
	check(line, err)
	return state
}

func splitTrimmed(text, separator string) []string {
	parts := strings.Split(text, separator)
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}
