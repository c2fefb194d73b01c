package netfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner"
)

// export is a network as other tools can take it: with point tables only, and
// identifiers for names. What that loses is in the extras.
type export struct {
	net           reasoner.Network
	networkExtras string
	nodeExtras    []string
}

// newExport leaves states that are whole numbers as they are if numerals is set.
func newExport(net *reasoner.Network, numerals bool) (*export, error) {
	out := &export{net: *net, nodeExtras: make([]string, len(net.Nodes))}
	out.net.Name = identifiers([]string{cmp.Or(net.Name, "network")}, false)[0]
	out.net.Nodes = slices.Clone(net.Nodes)
	var names []string
	for i := range net.Nodes {
		names = append(names, net.Nodes[i].Name)
	}
	total := 0
	for i, name := range identifiers(names, false) {
		entries, err := net.Entries(i)
		if err != nil {
			return nil, fmt.Errorf("node %q fits only in YAML: %w", names[i], err)
		}
		if total += entries; total > maxEntries {
			return nil, fmt.Errorf("the model fits only in YAML: its full tables have more than %d entries", maxEntries)
		}
		node := &out.net.Nodes[i]
		node.Name, node.States = name, identifiers(node.States, numerals)
		if node.Table == nil || !sumsToOne(node.Table, len(node.States)) {
			node.Table = net.Points(i)
		}
	}
	for i := range net.Nodes {
		out.nodeExtras[i] = encodeNodeExtras(&net.Nodes[i], &out.net, i)
	}
	out.networkExtras = encodeNetworkExtras(net, out.net.Name)
	return out, nil
}

// sumsToOne reports whether every row is close enough for stricter tools.
func sumsToOne(table []float64, states int) bool {
	for row := range slices.Chunk(table, states) {
		if total := sum(row); total < 1-1e-6 || total > 1+1e-6 {
			return false
		}
	}
	return true
}

var bifKeywords = []string{"network", "variable", "probability", "property", "type", "discrete", "table", "default"}

// identifiers returns distinct names of letters, digits and underscores that
// begin with a letter. Names that are so already stay as they are.
func identifiers(names []string, numerals bool) []string {
	ids, taken := make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		id := strings.Map(func(c rune) rune {
			if isLetter(c) || isDigit(c) {
				return c
			}
			return '_'
		}, name)
		isNumeral := !strings.ContainsFunc(id, func(c rune) bool { return !isDigit(c) })
		if !isLetter(rune(id[0])) && (!numerals || !isNumeral) {
			id = "x" + id
		}
		if slices.Contains(bifKeywords, id) {
			id += "_"
		}
		ids[i] = id
		taken[id] = taken[id] || id == name
	}
	clashes := map[string]int{}
	for i, id := range ids {
		for id != names[i] && taken[ids[i]] {
			clashes[id]++
			ids[i] = id + "_" + strconv.Itoa(1+clashes[id])
		}
		taken[ids[i]] = true
	}
	return ids
}

func isLetter(c rune) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }
func isDigit(c rune) bool  { return c >= '0' && c <= '9' }

func parentNames(net *reasoner.Network, node int) (names []string) {
	for _, p := range net.Nodes[node].Parents {
		names = append(names, net.Nodes[p].Name)
	}
	return names
}
