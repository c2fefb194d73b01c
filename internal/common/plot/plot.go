// Package plot draws small charts as SVG: lines, points, heat maps, axes and
// legends. A file needs no fonts, scripts or styles from outside, and text in it
// stays text.
//
// A [Chart] is plain data: two axes, some [Series] and perhaps a [Map]. [Write] and [Save]
// stack charts into one image.
package plot

import (
	"bytes"
	"io"
	"os"
	"slices"
)

// Chart is one pair of axes and what is drawn on them.
type Chart struct {
	Title  string
	X, Y   Axis
	Map    *Map // drawn under the series
	Series []Series
	// Height is that of the plotting area, 220 pixels by default. Aspect, if
	// set, is its width over its height; otherwise it fills the figure's width.
	Height int
	Aspect float64
}

// Axis is a linear scale. If Min equals Max it fits the data.
type Axis struct {
	Label    string
	Min, Max float64
	Reversed bool // as an image's rows are
}

// Series is a line or a set of points. A NaN breaks a line.
type Series struct {
	Name   string // for the legend; a series without one is not listed
	X, Y   []float64
	Style  Style
	Colour string // as in CSS; by default the palette's next
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// Style is how a series is drawn.
type Style uint8

// The styles.
const (
	Line Style = iota
	Dashed
	Points
)

// Map is a grid of values shown as colours, with a colour bar. A NaN is left blank.
type Map struct {
	Columns int
	Values  []float64 // row by row, from the Y axis's least value
	// The edges of the grid, on the chart's axes.
	XMin, XMax, YMin, YMax float64
	Scale                  Axis
}

// ROC returns a square chart of hits against false alarms, with the line of chance.
func ROC(title string, curves ...Series) Chart {
	chance := Series{X: []float64{0, 1}, Y: []float64{0, 1}, Style: Dashed, Colour: faintInk}
	return Chart{
		Title: title, X: Axis{Label: "False alarms", Max: 1}, Y: Axis{Label: "Hits", Max: 1},
		Series: append(slices.Clone(curves), chance), Height: 380, Aspect: 1,
	}
}

// Write draws the charts one above another, as one SVG image.
func Write(w io.Writer, charts ...Chart) error {
	var body canvas
	top, width := 0.0, 0.0
	for _, chart := range charts {
		p := layOut(chart, top)
		if err := p.draw(&body); err != nil {
			return err
		}
		top, width = p.bottom+marginBelow, max(width, p.right+p.marginRight())
	}
	var file canvas
	file.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f"`+
		` font-family="system-ui, sans-serif" font-size="12" fill="%s">`, width, top, ink)
	file.printf(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	file.printf("%s</svg>", body.Bytes())
	_, err := file.WriteTo(w)
	return err
}

// Save writes the charts to a file.
func Save(path string, charts ...Chart) error {
	var svg bytes.Buffer
	if err := Write(&svg, charts...); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o666)
}
