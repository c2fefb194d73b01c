package netfile

import (
	"strings"

	"example.org/edge-agent/reasoner"
)

// readXMLBIF reads XMLBIF 0.3.
func readXMLBIF(b *builder, root *element) error {
	if networks := root.all("network"); len(networks) != 1 {
		return errorAt(root.line, "the file holds %d networks, not one", len(networks))
	}
	network := root.child("network")
	b.net.Name = network.child("name").text()
	for _, variable := range network.all("variable") {
		node := reasoner.Node{Name: variable.child("name").text(), States: variable.texts("outcome")}
		if kind := variable.attribute("type"); kind != "" && !strings.EqualFold(kind, "nature") {
			return errorAt(variable.line, "node %q is of type %q; only chance nodes are supported", node.Name, kind)
		}
		for _, p := range variable.all("property") {
			key, value, _ := strings.Cut(p.text(), "=")
			b.setProperty(&node, property{strings.TrimSpace(key), strings.TrimSpace(value), p.line})
		}
		if err := b.declare(variable.line, node); err != nil {
			return err
		}
	}
	for _, definition := range network.all("definition") {
		node, err := b.link(definition.line, definition.child("for").text(), definition.texts("given"))
		if err != nil {
			return err
		}
		if err := b.setTableFrom(definition.child("table"), node); err != nil {
			return err
		}
	}
	return nil
}
