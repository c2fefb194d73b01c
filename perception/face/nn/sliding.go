package nn

import (
	"math"

	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

// sliding is any operator that works channel by channel. The output is cut into
// rectangles in which every pixel has the same taps, so borders need no padding.
type sliding struct {
	site
	regions []region
}

type region struct {
	kernel.Window
	dst, src int // pixels at its corner
}

// span is a run of outputs along one axis that have the same taps.
type span struct {
	dst, count       int
	dstStep, srcStep int
	src              int       // under the first output's first tap
	first            int       // that tap's index in the filter
	shares           []float32 // a weight for each tap, if there is no filter
}

func newSliding(s site) *sliding {
	l, spans := &sliding{site: s}, s.spans()
	for _, down := range spans {
		for _, across := range spans {
			r := region{dst: down.dst*s.out.Side + across.dst, src: down.src*s.in.Side + across.src}
			r.Rows, r.DstRow, r.SrcRow = down.count, down.dstStep*s.out.Side, down.srcStep*s.in.Side
			r.Columns, r.DstColumn, r.SrcColumn = across.count, across.dstStep, across.srcStep
			if s.Op != opMax {
				r.Weights = make([]kernel.Vector, 0, 1) // not nil, even without taps
			}
			for y, a := range down.shares {
				for x, b := range across.shares {
					tap := kernel.Tap{Src: int32(y*s.in.Side + x), Weight: int32((down.first+y)*s.Size + across.first + x)}
					if w := a * b; s.Op == opMean || s.Op == opUpsample {
						tap.Weight, r.Weights = int32(len(r.Weights)), append(r.Weights, kernel.Vector{w, w, w, w, w, w, w, w})
					}
					r.Taps = append(r.Taps, tap)
				}
			}
			l.regions = append(l.regions, r)
		}
	}
	return l
}

func (s *site) spans() (spans []span) {
	side := s.in.Side
	if s.Op == opUpsample {
		spans = []span{{dst: 0, count: 1, shares: []float32{1}}, {dst: 2*side - 1, count: 1, src: side - 1, shares: []float32{1}}}
		if side > 1 {
			spans = append(spans, span{1, side - 1, 2, 1, 0, 0, []float32{0.75, 0.25}}, span{2, side - 1, 2, 1, 0, 0, []float32{0.25, 0.75}})
		}
		return spans
	}
	for dst := range s.out.Side {
		start := dst*s.Stride - s.Before
		first := max(-start, 0)
		taps := max(min(s.Size, side-start)-first, 0)
		if n := len(spans) - 1; n >= 0 && spans[n].first == first && len(spans[n].shares) == taps {
			spans[n].count++
			continue
		}
		shares := make([]float32, taps)
		for i := range shares {
			shares[i] = 1 / float32(taps)
		}
		spans = append(spans, span{dst, 1, 1, s.Stride, min(start+first, side-1), first, shares})
	}
	return spans
}

func (l *sliding) run(m *machine) {
	pitch := l.in.pitch()
	for plane := range l.out.planes() {
		for i := range l.regions {
			r := &l.regions[i]
			l.aim(&r.Target, m, plane, r.dst, 1)
			r.Src = m.arena[l.in.at+plane*pitch+r.src:]
			switch l.Op {
			case opDepthwise:
				r.Weights = r.Params[kernel.Weights:]
			case opGate:
				r.Weights = m.arena[l.gate.at+plane*l.gate.pitch()+1:] // a spare vector
				for c, logit := range m.arena[l.gate.at+plane*l.gate.pitch()] {
					r.Weights[0][c] = float32(1 / (1 + math.Exp(-float64(logit))))
				}
			}
			m.Window(&r.Window)
		}
	}
}
