package voice

import (
	"math"
	"slices"

	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
)

const (
	// longestStretch, in frames, is where a long voiced stretch is cut.
	longestStretch = 50
	// cyclesReach is the samples that are needed before the frame being judged.
	cyclesReach = (longestStretch+1)*track.Hop + 4*longestPeriod

	// As in Praat, neighbours that differ by more than these factors are left out.
	periodFactor, amplitudeFactor = 1.3, 1.6
)

// cycles marks each cycle of the voice, for jitter and shimmer as Boersma
// defines them. It waits for the end of a voiced stretch, and then works
// outwards from its middle, where the cycles are clearest.
type cycles struct {
	periods [longestStretch]float64 // of the stretch's frames, in samples
	frames  int
	marks   [longestStretch * 9]float64
}

// perturbation sums up how much a quantity changes from cycle to cycle.
type perturbation struct{ change, size, pairs float64 }

func (p *perturbation) add(q perturbation) {
	p.change, p.size, p.pairs = p.change+q.change, p.size+q.size, p.pairs+q.pairs
}

// compare counts a pair, unless it differs by more than a factor.
func (p *perturbation) compare(a, b, factor float64) bool {
	if a <= 0 || b <= 0 || a > factor*b || b > factor*a {
		return false
	}
	p.add(perturbation{math.Abs(a - b), (a + b) / 2, 1})
	return true
}

func (p *perturbation) share() float64 { return p.change / p.size }

type cycleSums struct{ periods, amplitudes perturbation }

// add takes the pitch of the frame at sound[at], and returns the sums of the
// stretch that ends before it, if one does.
func (c *cycles) add(sound []float32, at int, pitch float64) (sums cycleSums) {
	if c.frames > 0 && (pitch == 0 || c.frames == longestStretch) {
		sums = measureCycles(sound, c.mark(sound, at-c.frames*track.Hop))
		c.frames = 0
	}
	if pitch > 0 {
		c.periods[c.frames] = min(track.Rate/pitch, longestPeriod)
		c.frames++
	}
	return sums
}

// mark returns the same point in each cycle of the stretch whose first frame is
// at sound[first].
func (c *cycles) mark(sound []float32, first int) []float64 {
	const weakest, weakestAtEdge = 0.3, 0.7 // correlation of neighbouring cycles
	from, to := float64(first-track.Hop/2), float64(first+c.frames*track.Hop-track.Hop/2)
	periodAt := func(at float64) float64 { return c.periods[min(max(int((at-from)/track.Hop), 0), c.frames-1)] }

	middle := (from + to) / 2
	start := int(middle - periodAt(middle)/2)
	anchor := float64(start + strongest(sound[start:][:int(periodAt(middle))+1]))
	marks := append(c.marks[:0], anchor)
	for _, way := range [...]float64{-1, 1} {
		slices.Reverse(marks)
		for at := anchor; at >= from && at <= to && len(marks) < cap(marks); {
			period := periodAt(at)
			near, far := way*0.8*period, way*1.25*period
			lag, correlation, found := bestLag(sound, int(at-period/2+0.5), int(period)+1, min(near, far), max(near, far))
			if !found {
				lag, correlation = way*period, 0
			}
			if at += lag; correlation > weakestAtEdge || correlation > weakest && at >= from && at <= to {
				marks = append(marks, at)
			}
		}
	}
	return marks
}

// strongest returns the index of the sample that is furthest from zero.
func strongest(sound []float32) (index int) {
	top := float32(0)
	for i, x := range sound {
		if x*x > top {
			index, top = i, x*x
		}
	}
	return index
}

func measureCycles(sound []float32, marks []float64) (sums cycleSums) {
	previous := 0.0
	for i := 1; i+1 < len(marks); i++ {
		before, after, amplitude := marks[i]-marks[i-1], marks[i+1]-marks[i], 0.0
		if max(before, after) <= 1.25*longestPeriod && sums.periods.compare(before, after, periodFactor) {
			amplitude = amplitudeAt(sound, marks[i], 0.1*(before+after))
		}
		sums.amplitudes.compare(previous, amplitude, amplitudeFactor)
		previous = amplitude
	}
	return sums
}

// amplitudeAt returns the root mean square under a bell that reaches as far each
// way.
func amplitudeAt(sound []float32, at, reach float64) float64 {
	var energy, weight float32
	for i := int(at-reach) + 1; float64(i) < at+reach; i++ {
		x := float32((float64(i) - at) / reach)
		bell := (1 - x*x) * (1 - x*x)
		energy, weight = energy+bell*bell*sound[i]*sound[i], weight+bell*bell
	}
	return float64(dsp.Sqrt(energy / weight))
}
