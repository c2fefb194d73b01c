package draw

import (
	"fmt"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner/metrics"
)

// reading is one state's posterior in one metric.
type reading metrics.Reading

func (v *View) reading(m metrics.Metric, node, state int) reading {
	return reading(v.Reading(m, node, state))
}

const outerMark = " *"

func (r reading) text(m metrics.Metric) string {
	switch {
	case m == metrics.Point:
		return number(r.Centre)
	case m == metrics.Fuzzy:
		return number(r.Low) + ", " + number(r.Centre) + ", " + number(r.High)
	case r.Outer:
		return number(r.Low) + " – " + number(r.High) + outerMark
	}
	return number(r.Low) + " – " + number(r.High)
}

// number formats a probability in few digits, without rounding it to 0 or 1.
func number(p float64) string {
	const roundoff = 1e-12
	switch {
	case p == 0:
		return "0"
	case p < 0.00005:
		return strings.Replace(fmt.Sprintf("%.0e", p), "e-0", "e-", 1)
	case p < 0.001 || p > 0.999 && p < 0.99995:
		return fmt.Sprintf("%.4f", p)
	case p <= 0.999:
		return fmt.Sprintf("%.3f", p)
	case p < 1-roundoff:
		return ">0.9999"
	case p > 1e300:
		return "∞"
	}
	return strconv.FormatFloat(p, 'g', 3, 64)
}

// drawBar shows the reading on a scale from 0 to 1.
func (r reading) drawBar(cv canvas, m metrics.Metric, at point, width float64, colour string) {
	const height, thinnest = 8, 1.5
	span := func(from, to float64, attributes string) {
		if to > 0 {
			length := max((to-from)*width, thinnest)
			cv.rect(at.x+min(from*width, width-length), at.y, length, height, 2, attributes)
		}
	}
	span(0, 1, fill(cv.track))
	switch m {
	case metrics.Point:
		span(0, r.Centre, fill(colour))
	case metrics.Interval:
		span(r.Low, r.High, fill(colour))
	case metrics.DS, metrics.DSm:
		span(0, r.High, fill(colour)+` fill-opacity="0.35"`)
		span(0, r.Low, fill(colour))
	default:
		// The membership function, cut off at 1.
		corner := func(p, membership float64) point { return point{at.x + p*width, at.y + height*(1-membership)} }
		end, atEnd := min(r.High, 1), 0.0
		if r.High > 1 {
			atEnd = (r.High - 1) / (r.High - r.Centre)
		}
		cv.polygon(fill(colour)+` fill-opacity="0.45"`, corner(r.Low, 0), corner(r.Centre, 1), corner(end, atEnd), corner(end, 0))
		span(r.Centre, r.Centre, fill(colour))
	}
}
