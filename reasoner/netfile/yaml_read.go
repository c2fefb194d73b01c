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
func readYAML(b *builder, text string) error {
	root, err := parseYAML(text)
	if err != nil {
		return err
	}
	if err := checkVersion(root); err != nil {
		return err
	}
	f, err := readFields(root, "format", "name", "description", "width", "nodes")
	if err != nil {
		return err
	}
	if err := f.readTexts(map[string]*string{"name": &b.net.Name, "description": &b.net.Description}); err != nil {
		return err
	}
	if b.net.Width, err = readWidth(f["width"], reasoner.Width{}); err != nil {
		return err
	}
	if f["nodes"] == nil {
		return errorAt(root.Line, `the key "nodes" is missing`)
	}
	pairs, err := readPairs(f["nodes"])
	if err != nil {
		return err
	}
	nodes := make([]fields, len(pairs))
	for i, p := range pairs {
		if nodes[i], err = b.declareYAML(p); err != nil {
			return err
		}
	}
	for i, f := range nodes {
		if err := b.defineYAML(i, f); err != nil {
			return err
		}
	}
	return nil
}

// checkVersion comes before all else, since a later format may have other keys.
func checkVersion(root *yaml.Node) error {
	pairs, _ := readPairs(root)
	at := slices.IndexFunc(pairs, func(p pair) bool { return p.key.Value == "format" })
	if at < 0 {
		return errorAt(root.Line, `a model begins with "format: %s"`, yamlVersion)
	}
	if given := pairs[at].value; given.Value != yamlVersion {
		return errorAt(given.Line, "format %.40q is not one that this release reads; it reads format %s", given.Value, yamlVersion)
	}
	return nil
}

func (b *builder) declareYAML(p pair) (fields, error) {
	f, err := readFields(p.value, nodeKeys...)
	if err != nil {
		return nil, err
	}
	node := reasoner.Node{Name: p.key.Value}
	if err := f.readTexts(map[string]*string{"title": &node.Title, "description": &node.Description, "source": &node.Source}); err != nil {
		return nil, err
	}
	if node.States, err = readTexts(f["states"]); err != nil {
		return nil, err
	}
	return f, b.declare(p.key.Line, node)
}

func (b *builder) defineYAML(i int, f fields) error {
	parents, err := readTexts(f["parents"])
	if err != nil {
		return err
	}
	line, node := b.places[i].line, &b.net.Nodes[i]
	if f["parents"] != nil {
		line = f["parents"].Line
	}
	if _, err := b.link(line, node.Name, parents); err != nil {
		return err
	}
	if err := b.readSettings(i, f); err != nil {
		return err
	}
	if node.Table, err = readTable(b, i, reasoner.PartTable, f["table"], readPoints); err != nil {
		return err
	}
	return b.readOtherTables(i, f)
}

func (b *builder) readSettings(i int, f fields) (err error) {
	node := &b.net.Nodes[i]
	if node.Tags, err = readTexts(f["tags"]); err != nil || f["width"] == nil {
		return err
	}
	width, err := readWidth(f["width"], b.net.Width)
	node.Width = &width
	return err
}

// readWidth reads "none", or what differs from the inherited width. Without a node,
// nothing does.
func readWidth(n *yaml.Node, width reasoner.Width) (reasoner.Width, error) {
	if n == nil {
		return width, nil
	} else if n.Value == "none" {
		return reasoner.Width{}, nil
	}
	f, err := readFields(n, "radius", "odds", "discount")
	if err != nil {
		return width, err
	}
	if f["radius"] != nil || f["odds"] != nil {
		width.Radius, width.Odds = 0, 0
	}
	for _, field := range widthFields(&width) {
		if f[field.key] != nil {
			if *field.value, err = readNumber(f[field.key]); err != nil {
				return width, err
			}
		}
	}
	if err := width.Validate(); err != nil {
		return width, &Error{Line: n.Line, Err: err}
	}
	return width, nil
}

type widthField struct {
	key   string
	value *float64
}

func widthFields(w *reasoner.Width) []widthField {
	return []widthField{{"radius", &w.Radius}, {"odds", &w.Odds}, {"discount", &w.Discount}}
}

// readOtherTables reads every table but the one of point probabilities.
func (b *builder) readOtherTables(i int, f fields) (err error) {
	node := &b.net.Nodes[i]
	if node.Interval, err = readTable(b, i, reasoner.PartInterval, f["interval"], readIntervals); err != nil {
		return err
	}
	if node.Fuzzy, err = readTable(b, i, reasoner.PartFuzzy, f["fuzzy"], readTriangles); err != nil {
		return err
	}
	if node.Mass, err = readTable(b, i, reasoner.PartMass, f["mass"], massReader(readSet)); err != nil {
		return err
	}
	if err := b.readOverlaps(i, f); err != nil {
		return err
	}
	switch or, most := f["noisy_or"], f["noisy_max"]; {
	case or != nil && most != nil:
		return b.fault(or.Line, i, "give noisy_or or noisy_max, not both")
	case or != nil && len(node.States) != 2:
		return b.fault(or.Line, i, "noisy_or needs two states; use noisy_max")
	case or != nil:
		node.Noisy, err = b.readGate(i, or, true)
	case most != nil:
		node.Noisy, err = b.readGate(i, most, false)
	}
	return err
}

func (b *builder) parentPosition(line, i int, name string) (int, error) {
	p, found := b.index[name]
	position := slices.Index(b.net.Nodes[i].Parents, p)
	if !found || position < 0 {
		return 0, b.fault(line, i, "%q is not one of its parents", name)
	}
	return position, nil
}

func stateAt(line int, node *reasoner.Node, name string) (int, error) {
	state, err := node.State(name)
	if err != nil {
		return 0, &Error{Line: line, Err: err}
	}
	return state, nil
}

func splitTrimmed(text, separator string) []string {
	parts := strings.Split(text, separator)
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}
