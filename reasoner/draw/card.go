package draw

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/metrics"
)

const (
	padding       = 10
	corner        = 7
	titleSize     = 13
	textSize      = 11
	titleHeight   = 26
	headingHeight = 18
	maxTitleWidth = 260
	maxStateWidth = 130
	maxRows       = 8
	columnGap     = 14
)

// A card shows one node: a row for each state, a column for each metric.
type card struct {
	index   int
	node    *reasoner.Node
	view    *View
	columns []metrics.Metric
	states  []int // those shown
	labels  float64
	size    point
}

func newCard(net *reasoner.Network, index int, view *View) *card {
	c := &card{index: index, node: &net.Nodes[index], view: view, columns: view.Metrics()}
	if len(c.columns) > 1 && c.kind() == reasoner.Hard {
		c.columns = nil // Every metric would say the same.
	}
	c.chooseStates()
	for _, state := range c.node.States {
		c.labels = max(c.labels, min(textWidth(state, textSize), maxStateWidth))
	}
	rows := len(c.states)
	if rows < len(c.node.States) {
		rows++
	}
	c.size = point{c.labels, c.rowTop(rows) + 6}
	for _, m := range c.columns {
		c.size.x += columnGap + c.columnWidth(m)
	}
	const boldness, least = 1.08, 96
	c.size.x = max(c.size.x, min(textWidth(c.node.Label(), titleSize*boldness), maxTitleWidth), least) + 2*padding
	return c
}

func (c *card) kind() reasoner.Kind {
	if c.view.Evidence == nil {
		return reasoner.Unobserved
	}
	return c.view.Evidence.Kind(c.index)
}

func (c *card) observed(state int) bool {
	return c.kind() == reasoner.Hard && c.view.Evidence.State(c.index) == state
}

// chooseStates keeps the most probable of a long list, in their own order.
func (c *card) chooseStates() {
	for s := range c.node.States {
		c.states = append(c.states, s)
	}
	if len(c.states) <= maxRows {
		return
	}
	weight := func(s int) float64 {
		switch {
		case c.observed(s):
			return 2
		case len(c.columns) == 0:
			return 0
		}
		return c.view.reading(c.columns[0], c.index, s).Centre
	}
	slices.SortStableFunc(c.states, func(a, b int) int { return cmp.Compare(weight(b), weight(a)) })
	c.states = c.states[:maxRows-1]
	slices.Sort(c.states)
}

// compact reports whether the card shows only point values, which fit beside their bars.
func (c *card) compact() bool {
	return len(c.columns) == 0 || len(c.columns) == 1 && c.columns[0] == metrics.Point
}

func (c *card) columnWidth(m metrics.Metric) float64 {
	if c.compact() {
		return 92
	}
	return [...]float64{metrics.Point: 64, metrics.Interval: 104, metrics.DS: 104, metrics.DSm: 104, metrics.Fuzzy: 136}[m]
}

func (c *card) rowTop(row int) float64 {
	if c.compact() {
		return titleHeight + 5 + 18*float64(row)
	}
	return titleHeight + headingHeight + 4 + 31*float64(row)
}

func (c *card) draw(cv canvas, at point) {
	cv.printf(`<g transform="translate(%.1f %.1f)"><title>%s</title>`, at.x, at.y, escape(c.node.Label()))
	c.drawFrame(cv)
	// The columns keep to the right, where a long title has widened the card.
	x := c.size.x - padding
	for _, m := range slices.Backward(c.columns) {
		x -= c.columnWidth(m)
		c.drawColumn(cv, m, x)
		x -= columnGap
	}
	for row, s := range c.states {
		style := fill(cv.text)
		if c.observed(s) {
			style = fill(cv.observed) + ` font-weight="600"`
		} else if c.kind() == reasoner.Hard {
			style = fill(cv.faint)
		}
		cv.label(padding, (c.rowTop(row)+c.rowTop(row+1))/2+4, shorten(c.node.States[s], textSize, max(x-padding, c.labels)), style)
	}
	if hidden := len(c.node.States) - len(c.states); hidden > 0 {
		cv.label(padding, c.rowTop(len(c.states))+13, fmt.Sprintf("and %d more", hidden), fill(cv.faint))
	}
	cv.printf("</g>\n")
}

func (c *card) drawFrame(cv canvas) {
	header := cv.header
	if c.kind() != reasoner.Unobserved {
		header = cv.observedHeader
	}
	cv.rect(0, 0, c.size.x, c.size.y, corner, fill(cv.card))
	cv.rect(0, 0, c.size.x, titleHeight, corner, fill(header))
	cv.rect(0, titleHeight-corner, c.size.x, corner, 0, fill(header))
	cv.rect(0, 0, c.size.x, c.size.y, corner, `fill="none" `+cv.outline(c.kind()))
	title := shorten(c.node.Label(), titleSize, c.size.x-2*padding)
	cv.label(padding, 17.5, title, fmt.Sprintf(`%s font-size="%d" font-weight="600"`, fill(cv.text), titleSize))
}

// outline returns the stroke that tells a node's kind of finding.
func (p *palette) outline(kind reasoner.Kind) string {
	switch kind {
	case reasoner.Unobserved:
		return `stroke="` + p.border + `"`
	case reasoner.Hard:
		return `stroke="` + p.observed + `" stroke-width="1.5"`
	}
	return `stroke="` + p.observed + `" stroke-width="1.5" stroke-dasharray="5 3"`
}

func (c *card) drawColumn(cv canvas, m metrics.Metric, x float64) {
	width, colour := c.columnWidth(m), cv.metrics[m]
	if c.kind() == reasoner.Hard {
		colour = cv.observed
	}
	if !c.compact() {
		cv.label(x, titleHeight+15, m.Title(), fill(colour)+` font-size="10" font-weight="600"`)
	}
	for row, s := range c.states {
		r, top := c.view.reading(m, c.index, s), c.rowTop(row)
		if c.compact() {
			const textRoom = 46
			r.drawBar(cv, m, point{x, top + 5}, width-textRoom, colour)
			cv.label(x+width, top+13, r.text(m), fill(cv.text)+` text-anchor="end"`)
		} else {
			cv.label(x, top+12, r.text(m), fill(cv.text)+` font-size="10"`)
			r.drawBar(cv, m, point{x, top + 17}, width, colour)
		}
	}
}
