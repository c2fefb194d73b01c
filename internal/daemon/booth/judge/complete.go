package judge

import (
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/uplink/message"
)

// completion is a site's network, growing by the nodes that it lacks.
type completion struct {
	*reasoner.Network
	builtIn *reasoner.Network
	own     int // nodes
}

// complete returns a copy of a network with every node that the booth needs, so
// that a model from before a node was added still serves. What it lacks comes from
// the built-in model, and follows its own nodes.
func complete(net *reasoner.Network, builtIn func() *reasoner.Network) (*reasoner.Network, error) {
	var missing []string
	for _, spec := range nodeSpecs {
		if _, err := net.Index(spec.name); err != nil {
			missing = append(missing, spec.name)
		}
	}
	if len(missing) == 0 {
		return net, nil
	}
	for _, h := range hazards {
		// A network that lacks this much was never a booth's.
		if len(missing) > len(nodeSpecs)/3 && slices.Contains(missing, string(h.name)) {
			return nil, fmt.Errorf("a booth's model needs the node %q", h.name)
		}
	}
	c := completion{new(*net), builtIn(), len(net.Nodes)}
	c.Nodes = slices.Clone(net.Nodes)
	for _, name := range missing {
		i, err := c.builtIn.Index(name)
		if err != nil {
			return nil, fmt.Errorf("a booth's model needs the node %q", name)
		}
		if renamed := c.likeOf(&c.builtIn.Nodes[i]); renamed != "" {
			return nil, fmt.Errorf("a booth's model needs the node %q, which seems to have been renamed %q", name, renamed)
		}
		c.adopt(i)
	}
	for _, h := range hazards {
		if slices.Contains(missing, string(h.name)) && !slices.Contains(missing, nodeSpecs[riskNode].name) {
			c.addToRisk(string(h.name))
		}
	}
	if err := c.Validate(); err != nil {
		return nil, fmt.Errorf("with the built-in nodes %q, which it lacks: %w", missing, err)
	}
	return c.Network, nil
}

// likeOf returns the name of a node of the site's that has the same title, or the
// same name but for its case. The built-in node must not silently take its place.
func (c *completion) likeOf(wanted *reasoner.Node) string {
	for _, n := range c.Nodes[:c.own] {
		if n.Title == wanted.Title && slices.Equal(n.States, wanted.States) || strings.EqualFold(n.Name, wanted.Name) {
			return n.Name
		}
	}
	return ""
}

// adopt returns the index of a built-in node's counterpart. If there is none it
// adds the node, after its parents.
func (c *completion) adopt(i int) int {
	n := c.builtIn.Nodes[i]
	at, err := c.Index(n.Name)
	if err == nil && !slices.Equal(c.Nodes[at].States, n.States) {
		n.Name += "_built_in" // The site has made something else of that name.
		at, err = c.Index(n.Name)
	}
	if err == nil {
		return at
	}
	n.Parents = slices.Clone(n.Parents)
	for k, parent := range n.Parents {
		n.Parents[k] = c.adopt(parent)
	}
	if n.Width == nil {
		n.Width = &c.builtIn.Width
	}
	c.Nodes = append(c.Nodes, n)
	return len(c.Nodes) - 1
}

// addToRisk makes risk true with an added hazard too. The old node keeps its
// table and its children, under another name.
func (c *completion) addToRisk(hazard string) {
	name := nodeSpecs[riskNode].name
	old, _ := c.Index(name)
	added, _ := c.Index(hazard)
	c.Nodes[old].Name = name + "_without_" + hazard
	c.Nodes = append(c.Nodes, reasoner.Node{
		Name: name, Title: c.Nodes[old].Title, Source: "Logic.", States: noYes, Width: &reasoner.Width{},
		Parents: []int{old, added}, Table: []float64{1, 0, 0, 1, 0, 1, 0, 1},
	})
}

// digestAdded cites the nodes of a completed network that follow the site's own.
func digestAdded(net *reasoner.Network, own int) message.Digest {
	if len(net.Nodes) == own {
		return ""
	}
	var text []byte
	for i := own; i < len(net.Nodes); i++ {
		text = fmt.Appendln(text, net.Nodes[i].Name, net.Nodes[i].Parents, net.Points(i), *net.Nodes[i].Width)
	}
	return message.DigestOf(text)
}
