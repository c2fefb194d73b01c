package plot

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sizes are in pixels.
const (
	fullWidth                            = 680
	marginLeft, marginAbove, marginBelow = 68, 38, 48
	legendRow                            = 20
	letterWidth                          = 6.8 // about, since the reader's font is unknown

	ink, faintInk, gridInk = "#1f2933", "#616e7c", "#e4e7eb"
)

// palette is Okabe and Ito's, which people with colour blindness can tell apart.
var palette = [...]string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"}

// Colour returns the colour that the series at this index has by default.
func Colour(index int) string { return palette[index%len(palette)] }

// canvas collects SVG elements, one a line.
type canvas struct{ bytes.Buffer }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	if text != "" {
		c.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, escape(text))
	}
}

// upright writes a label along a vertical axis.
func (c *canvas) upright(x, y float64, text string) {
	c.text(-y, x, `transform="rotate(-90)" text-anchor="middle"`, text)
}

// escape also replaces what XML cannot hold at all.
func escape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
}

// panel is a chart in its place, with its axes fitted.
type panel struct {
	Chart
	title                    float64
	legend                   []entry
	left, top, right, bottom float64
}

type entry struct {
	series int
	x, y   float64
}

// layOut places a chart below the given height, wraps its legend, and fits its axes to the data.
func layOut(chart Chart, top float64) *panel {
	p := &panel{Chart: chart, title: top + 24, left: marginLeft, top: top + marginAbove}
	height := float64(cmp.Or(chart.Height, 220))
	p.right = p.left + min(cmp.Or(chart.Aspect*height, fullWidth), fullWidth)

	var xs, ys [][]float64
	x := p.right
	for i, s := range chart.Series {
		xs, ys = append(xs, s.X), append(ys, s.Y)
		if s.Name == "" {
			continue
		}
		width := 38 + letterWidth*float64(utf8.RuneCountInString(s.Name))
		if x+width > p.right {
			x, p.top = p.left, p.top+legendRow
		}
		p.legend = append(p.legend, entry{i, x, p.top - 14})
		x += width
	}
	if m := chart.Map; m != nil {
		xs, ys = [][]float64{{m.XMin, m.XMax}}, [][]float64{{m.YMin, m.YMax}}
	}
	p.X, p.Y, p.bottom = p.X.fit(false, xs...), p.Y.fit(chart.Map == nil, ys...), p.top+height
	return p
}

func (p *panel) marginRight() float64 {
	if p.Map != nil {
		return 92
	}
	return 28
}

func (p *panel) x(share float64) float64 { return p.left + share*(p.right-p.left) }
func (p *panel) y(share float64) float64 { return p.bottom - share*(p.bottom-p.top) }

func (p *panel) draw(c *canvas) error {
	c.text(p.left, p.title, `font-size="14" font-weight="600"`, p.Title)
	p.drawAxes(c)
	// A nested image clips what is outside the axes.
	const spill = 4
	c.printf(`<svg x="%.0f" y="%.0f" width="%.0f" height="%.0f" viewBox="%.0[1]f %.0[2]f %.0[3]f %.0[4]f">`,
		p.left-spill, p.top-spill, p.right-p.left+2*spill, p.bottom-p.top+2*spill)
	if err := p.drawMap(c); err != nil {
		return err
	}
	for i := range p.Series {
		p.drawSeries(c, i)
	}
	c.printf("</svg>")
	for _, e := range p.legend {
		sample := "h20"
		if p.Series[e.series].Style == Points {
			sample = "m10 0h0"
		}
		p.stroke(c, e.series, fmt.Sprintf("M%.1f %.1f%s", e.x, e.y, sample))
		c.text(e.x+26, e.y+4, `text-anchor="start"`, p.Series[e.series].Name)
	}
	p.drawColourBar(c)
	return nil
}

func (p *panel) drawAxes(c *canvas) {
	for _, t := range p.X.ticks((p.right - p.left) / 80) {
		c.printf(`<path d="M%.1f %.1fV%.1f" stroke="%s"/>`, p.x(t.share), p.top, p.bottom+4, gridInk)
		c.text(p.x(t.share), p.bottom+18, `text-anchor="middle" fill="`+faintInk+`"`, t.label)
	}
	for _, t := range p.Y.ticks((p.bottom - p.top) / 45) {
		c.printf(`<path d="M%.1f %.1fH%.1f" stroke="%s"/>`, p.left-4, p.y(t.share), p.right, gridInk)
		c.text(p.left-8, p.y(t.share)+4, `text-anchor="end" fill="`+faintInk+`"`, t.label)
	}
	c.printf(`<path d="M%.1f %.1fV%.1fH%.1f" fill="none" stroke="%s"/>`, p.left, p.top, p.bottom, p.right, faintInk)
	c.text(p.x(0.5), p.bottom+37, `text-anchor="middle"`, p.X.Label)
	c.upright(18, p.y(0.5), p.Y.Label)
}

func (p *panel) drawSeries(c *canvas, index int) {
	s := p.Series[index]
	var path strings.Builder
	var last string
	for i := range min(len(s.X), len(s.Y)) {
		x, y := p.x(p.X.share(s.X[i])), p.y(p.Y.share(s.Y[i]))
		if !finite(x) || !finite(y) {
			last = ""
			continue
		}
		switch point := fmt.Sprintf("%.1f %.1f", x, y); {
		case point == last:
		case last == "" || s.Style == Points:
			path.WriteString("M" + point + "h0") // With round caps, this is a dot.
			last = point
		default:
			path.WriteString("L" + point)
			last = point
		}
	}
	if path.Len() > 0 {
		p.stroke(c, index, path.String())
	}
}

func (p *panel) stroke(c *canvas, index int, path string) {
	s := p.Series[index]
	pen := `stroke-width="1.8"`
	switch {
	case s.Style == Dashed:
		pen = `stroke-width="1.3" stroke-dasharray="5 5"`
	case s.Style == Points && len(s.X) > 100:
		pen = `stroke-width="3"`
	case s.Style == Points:
		pen = `stroke-width="7"`
	}
	c.printf(`<path d="%s" fill="none" stroke="%s" %s stroke-linecap="round" stroke-linejoin="round"/>`,
		path, escape(cmp.Or(s.Colour, Colour(index))), pen)
}
