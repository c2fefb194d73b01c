package netfile

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"

	"example.org/edge-agent/reasoner"
)

// writeXDSL writes every node as a full table: other readers of this format drop
// noisy-MAX nodes.
func writeXDSL(net *reasoner.Network) ([]byte, error) {
	out, err := newExport(net, false)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s<smile version=\"1.0\" id=%q numsamples=\"10000\" discsamples=\"10000\">\n", xml.Header, out.net.Name)
	if out.networkExtras != "" {
		b.WriteString("\t<properties>\n")
		writeElement(&b, 2, `property id="`+extrasKey+`"`, out.networkExtras)
		b.WriteString("\t</properties>\n")
	}
	b.WriteString("\t<nodes>\n")
	order := net.Order() // GeNIe wants parents first.
	for _, i := range order {
		node := &out.net.Nodes[i]
		fmt.Fprintf(&b, "\t\t<cpt id=%q>\n", node.Name)
		for _, state := range node.States {
			fmt.Fprintf(&b, "\t\t\t<state id=%q />\n", state)
		}
		writeElement(&b, 3, "parents", strings.Join(parentNames(&out.net, i), " "))
		writeElement(&b, 3, "probabilities", joinNumbers(node.Table, " "))
		writeElement(&b, 3, `property id="source"`, node.Source)
		writeElement(&b, 3, `property id="`+extrasKey+`"`, out.nodeExtras[i])
		b.WriteString("\t\t</cpt>\n")
	}
	fmt.Fprintf(&b, "\t</nodes>\n\t<extensions>\n\t\t<genie version=\"1.0\" app=\"edge-agent\" name=%q>\n", out.net.Name)
	writeElement(&b, 3, "comment", net.Description)
	writeXDSLCaptions(&b, &out.net, order)
	b.WriteString("\t\t</genie>\n\t</extensions>\n</smile>\n")
	return b.Bytes(), nil
}

// writeXDSLCaptions draws each node one row below its lowest parent.
func writeXDSLCaptions(b *bytes.Buffer, net *reasoner.Network, order []int) {
	const width, height, gap = 130, 56, 40
	rows, filled := make([]int, len(order)), make([]int, len(order))
	for _, i := range order {
		node := &net.Nodes[i]
		for _, p := range node.Parents {
			rows[i] = max(rows[i], rows[p]+1)
		}
		x, y := gap+filled[rows[i]]*(width+gap), gap+rows[i]*(height+2*gap)
		filled[rows[i]]++
		fmt.Fprintf(b, "\t\t\t<node id=%q>\n", node.Name)
		writeElement(b, 4, "name", node.Label())
		b.WriteString("\t\t\t\t<interior color=\"e5f6f7\" />\n\t\t\t\t<outline color=\"000080\" />\n")
		b.WriteString("\t\t\t\t<font color=\"000000\" name=\"Arial\" size=\"8\" />\n")
		writeElement(b, 4, "position", fmt.Sprint(x, y, x+width, y+height))
		writeElement(b, 4, "comment", node.Description)
		b.WriteString("\t\t\t</node>\n")
	}
}

// writeElement writes an element unless it is empty. The tag may have attributes.
func writeElement(b *bytes.Buffer, depth int, tag, text string) {
	if text == "" {
		return
	}
	name, _, _ := strings.Cut(tag, " ")
	fmt.Fprintf(b, "%s<%s>", strings.Repeat("\t", depth), tag)
	_ = xml.EscapeText(b, []byte(text)) // A buffer does not fail.
	fmt.Fprintf(b, "</%s>\n", name)
}
