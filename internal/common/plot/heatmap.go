package plot

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
)

// ramp runs from dark to light, so that it reads in grey too.
var ramp = [...][3]float64{{0, 0, 4}, {66, 10, 104}, {147, 38, 103}, {221, 81, 58}, {252, 165, 10}, {252, 255, 164}}

const shades = 64

func shade(share float64) color.NRGBA {
	whole, part := math.Modf(min(share, 0.9999) * float64(len(ramp)-1))
	mix := func(channel int) uint8 {
		return uint8((1-part)*ramp[int(whole)][channel] + part*ramp[int(whole)+1][channel])
	}
	return color.NRGBA{mix(0), mix(1), mix(2), 255}
}

// drawMap embeds the grid as a PNG, which is a hundredth the size of its rectangles.
func (p *panel) drawMap(c *canvas) error {
	m := p.Map
	if m == nil || m.Columns < 1 || len(m.Values) < m.Columns {
		return nil
	}
	colours := color.Palette{color.Transparent}
	for i := range shades {
		colours = append(colours, shade(float64(i)/(shades-1)))
	}
	left, right := p.x(p.X.share(m.XMin)), p.x(p.X.share(m.XMax))
	first, last := p.y(p.Y.share(m.YMin)), p.y(p.Y.share(m.YMax))
	rows, scale := len(m.Values)/m.Columns, m.Scale.fit(false, m.Values)
	picture := image.NewPaletted(image.Rect(0, 0, m.Columns, rows), colours)
	for i, value := range m.Values[:rows*m.Columns] {
		x, y := i%m.Columns, i/m.Columns
		if right < left {
			x = m.Columns - 1 - x
		}
		if last < first {
			y = rows - 1 - y
		}
		if !math.IsNaN(value) {
			picture.SetColorIndex(x, y, 1+uint8(min(max(scale.share(value), 0), 1)*(shades-1)+0.5))
		}
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return fmt.Errorf("drawing a heat map: %w", err)
	}
	c.printf(`<image x="%.1f" y="%.1f" width="%.1f" height="%.1f" preserveAspectRatio="none" image-rendering="optimizeSpeed"`+
		` style="image-rendering:pixelated" href="data:image/png;base64,%s"/>`,
		min(left, right), min(first, last), math.Abs(right-left), math.Abs(last-first), base64.StdEncoding.EncodeToString(file.Bytes()))
	return nil
}

func (p *panel) drawColourBar(c *canvas) {
	if p.Map == nil {
		return
	}
	const bands = 32
	scale, height := p.Map.Scale.fit(false, p.Map.Values), p.bottom-p.top
	for i := range bands {
		tint := shade((float64(i) + 0.5) / bands)
		c.printf(`<rect x="%.1f" y="%.1f" width="12" height="%.1f" fill="#%02x%02x%02x"/>`,
			p.right+14, p.top, height*float64(bands-i)/bands, tint.R, tint.G, tint.B)
	}
	for _, t := range scale.ticks(height / 45) {
		c.text(p.right+31, p.y(t.share)+4, `fill="`+faintInk+`"`, t.label)
	}
	c.upright(p.right+76, p.y(0.5), scale.Label)
}
