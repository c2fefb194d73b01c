// Package draw pictures a causal network and its posteriors as SVG.
//
// The SVG stands alone: it has no script, style sheet, id or link, so it can go
// straight into a page under a strict content security policy. Every name is
// escaped.
//
// [New] puts the nodes in layers and orders each layer for few crossings (layout.go).
// [Picture.WriteSVG] sizes a card for each node from a [View] (card.go), and then gives the
// cards and edges their coordinates (geometry.go).
package draw

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/metrics"
)

// Picture is a network laid out in layers, causes before effects. It is safe for
// concurrent use.
type Picture struct {
	net    *reasoner.Network
	layers *layers // nil if there would be too many places
}

// View is what to show on a picture. Each metric that is present gets a column.
type View struct {
	metrics.Posteriors
	Evidence *reasoner.Evidence // may be nil
	Theme    Theme
}

// New lays out a valid network.
func New(net *reasoner.Network) *Picture { return &Picture{net, newLayers(net)} }

const (
	margin        = 20
	captionHeight = 30
)

// WriteSVG draws the network. With point posteriors only, no card moves when the
// posteriors or the evidence change.
func (p *Picture) WriteSVG(w io.Writer, view View) error {
	if !fits(p.net, view.Point) || !fits(p.net, view.Interval) || !fits(p.net, view.DS) || !fits(p.net, view.DSm) || !fits(p.net, view.Fuzzy) {
		return errors.New("the posteriors are not those of this network")
	}
	if p.layers == nil {
		return fmt.Errorf("the network is too large to draw: its nodes, and each layer that an arc passes through, number over %d", MaxPlaces)
	}
	cards, sizes := make([]*card, len(p.net.Nodes)), make([]point, len(p.net.Nodes))
	for i := range cards {
		cards[i] = newCard(p.net, i, &view)
		sizes[i] = cards[i].size
	}
	g, keys := arrange(p.layers, sizes), legend(cards)
	size := g.size()
	width, height := max(size.x, keys.width())+2*margin, size.y+2*margin+captionHeight

	cv := canvas{bufio.NewWriter(w), view.Theme.palette()}
	cv.printf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `, width, height)
	cv.printf(`font-family="system-ui, 'Segoe UI', Helvetica, Arial, sans-serif" font-size="%d">`, textSize)
	cv.printf("<title>%s</title>\n", escape(cmp.Or(p.net.Name, "Causal network")))
	cv.rect(0, 0, width+1, height+1, 0, fill(cv.page))
	cv.printf(`<g transform="translate(%.1f %d)">`+"\n", (width-size.x)/2, margin)
	for _, edge := range p.layers.edges {
		path, head := g.route(edge)
		cv.printf(`<path d="M%sC%s" fill="none" stroke="%s" stroke-width="1.3"/>`, coordinates(path[:1]), coordinates(path[1:]), cv.edge)
		cv.polygon(fill(cv.edge), head[:]...)
		cv.printf("\n")
	}
	for i, c := range cards {
		c.draw(cv, g.corner(i))
	}
	cv.printf("</g>\n")
	keys.draw(cv, point{margin, height - margin + 4})
	cv.printf("</svg>\n")
	return cv.Flush()
}

func fits[T any](net *reasoner.Network, posteriors [][]T) bool {
	ok := len(posteriors) == 0 || len(posteriors) == len(net.Nodes)
	for i := 0; ok && i < len(posteriors); i++ {
		ok = len(posteriors[i]) == len(net.Nodes[i].States)
	}
	return ok
}
