package judge

import (
	"fmt"

	"example.org/edge-agent/uplink/message"
)

// curve turns a weak cue into evidence. The cue counts as present from about the
// centre upwards, in its own unit.
type curve struct {
	node           Node
	centre, spread float64
	of             func(Cues) Measure
}

// The centres and spreads are assumptions.
var curves = []curve{
	{voiceNode, 1.5, 0.5, func(c Cues) Measure { return c.Voice }},
	{delayNode, 2, 0.5, func(c Cues) Measure { return c.Delay }},
	{warmingNode, 0.3, 0.1, func(c Cues) Measure { return c.Warming }},
	{tensionNode, 0.5, 0.1, func(c Cues) Measure { return c.Tension }},
	{slurringNode, 1, 0.4, func(c Cues) Measure { return c.Slurring }},
	{swayNode, 0.009, 0.0012, func(c Cues) Measure { return c.Sway }},
}

// curvesDigest lets a record cite the curves.
var curvesDigest = func() message.Digest {
	var text []byte
	for _, c := range curves {
		text = fmt.Appendln(text, nodeSpecs[c.node].name, c.centre, c.spread)
	}
	return message.DigestOf(text)
}()

// cues enters each cue. The poorer its quality, the less it says either way.
func (e entry) cues(cues Cues) {
	for _, c := range curves {
		if m := c.of(cues); m.Known() {
			p := 0.5 + min(m.Quality, 1)*(logistic((m.Value-c.centre)/c.spread)-0.5)
			e.weigh(c.node, 1-p, p)
		}
	}
}
