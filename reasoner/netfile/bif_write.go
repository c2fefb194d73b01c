package netfile

import (
	"bytes"
	"fmt"
	"strings"

	"example.org/edge-agent/reasoner"
)

func writeBIF(net *reasoner.Network) ([]byte, error) {
	out, err := newExport(net, true)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "network %s {\n", out.net.Name)
	writeBIFProperty(&b, "description", net.Description)
	writeBIFProperty(&b, extrasKey, out.networkExtras)
	b.WriteString("}\n")
	for i, node := range out.net.Nodes {
		fmt.Fprintf(&b, "variable %s {\n  type discrete [ %d ] { %s };\n", node.Name, len(node.States), strings.Join(node.States, ", "))
		writeBIFProperty(&b, "title", node.Title)
		writeBIFProperty(&b, "description", node.Description)
		writeBIFProperty(&b, "source", node.Source)
		writeBIFProperty(&b, extrasKey, out.nodeExtras[i])
		b.WriteString("}\n")
	}
	for i, node := range out.net.Nodes {
		if len(node.Parents) == 0 {
			fmt.Fprintf(&b, "probability ( %s ) {\n  table %s;\n}\n", node.Name, joinNumbers(node.Table, ", "))
			continue
		}
		fmt.Fprintf(&b, "probability ( %s | %s ) {\n", node.Name, strings.Join(parentNames(&out.net, i), ", "))
		states := len(node.States)
		for row := range out.net.Rows(i) {
			labels := strings.Join(out.net.RowLabels(i, row), ", ")
			fmt.Fprintf(&b, "  (%s) %s;\n", labels, joinNumbers(node.Table[row*states:][:states], ", "))
		}
		b.WriteString("}\n")
	}
	return b.Bytes(), nil
}

// writeBIFProperty escapes, as in a URL, whatever some reader takes for syntax
// even between quotes.
func writeBIFProperty(b *bytes.Buffer, key, value string) {
	if value == "" {
		return
	}
	fmt.Fprintf(b, "  property %s = \"", key)
	for i, c := range []byte(value) {
		outerBlank := c == ' ' && (i == 0 || i == len(value)-1)
		if c < ' ' || c > '~' || outerBlank || strings.IndexByte(`%";{}/\`, c) >= 0 {
			fmt.Fprintf(b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteString("\";\n")
}
