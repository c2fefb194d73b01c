package draw

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"strings"
	"unicode"
)

// canvas writes SVG elements. Its writer keeps the first error until Flush.
type canvas struct {
	*bufio.Writer
	*palette
}

func (c canvas) printf(format string, args ...any) { _, _ = fmt.Fprintf(c, format, args...) }

func (c canvas) rect(x, y, width, height, radius float64, attributes string) {
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%g" %s/>`, x, y, width, height, radius, attributes)
}

func (c canvas) polygon(attributes string, corners ...point) {
	c.printf(`<path d="M%sZ" %s/>`, coordinates(corners), attributes)
}

func (c canvas) label(x, y float64, text, attributes string) {
	c.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, escape(text))
}

func coordinates(points []point) string {
	words := make([]string, len(points))
	for i, p := range points {
		words[i] = fmt.Sprintf("%.1f,%.1f", p.x, p.y)
	}
	return strings.Join(words, " ")
}

func fill(colour string) string { return `fill="` + colour + `"` }

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // A Builder never fails.
	return b.String()
}

// runeWidth estimates a character's width in ems. It errs on the wide side, because the
// viewer chooses the font.
func runeWidth(r rune) float64 {
	switch {
	case r >= '\u2e80' || strings.ContainsRune("mwMW%@", r):
		return 1
	case strings.ContainsRune(" .,:;'|!iljtfrI()[]", r):
		return 0.38
	case unicode.IsUpper(r):
		return 0.74
	}
	return 0.63
}

func textWidth(text string, size float64) (width float64) {
	for _, r := range text {
		width += runeWidth(r) * size
	}
	return width
}

// shorten cuts text that would be wider than room.
func shorten(text string, size, room float64) string {
	if textWidth(text, size) <= room+0.5 {
		return text
	}
	room -= size
	for at, r := range text {
		if room -= runeWidth(r) * size; room < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
