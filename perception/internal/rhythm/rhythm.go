// Package rhythm finds the rate of something that repeats, such as breaths or
// steps, in readings that may be unevenly spaced. The heat and radar analysers share it.
//
// A [Meter] averages the readings into even steps, removes their drift, and takes
// the highest peak within a [Band] of their spectrum under a Hann window.
package rhythm

import (
	"math"
	"math/cmplx"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

// Band is the kind of rhythm to look for.
type Band struct {
	Slowest, Fastest  perception.PerMinute
	Shortest, Longest time.Duration // of the stretch of readings that is judged
	Step              time.Duration // readings are averaged over this
}

// Breathing is the band of an adult's or a child's breaths.
var Breathing = Band{Slowest: 7, Fastest: 42, Shortest: 15 * time.Second, Longest: 30 * time.Second, Step: 200 * time.Millisecond}

const (
	// A rhythm is believed once its sinusoid explains this share of the power.
	leastClarity = 0.5
	leastFilled  = 0.6 // of the steps must have had a reading
	oversampling = 8   // trial rates in the width of one spectral line
)

// Meter keeps the latest readings, and judges them on demand.
type Meter struct {
	band        Band
	slots       []slot // a ring
	first, last int64  // the steps in the ring, inclusive
	series      []float64
	totals      []float64
}

type slot struct {
	sum   float64
	count int
}

// NewMeter returns an empty Meter.
func NewMeter(band Band) *Meter {
	n := int(band.Longest / band.Step)
	m := &Meter{band: band, slots: make([]slot, n), series: make([]float64, n), totals: make([]float64, n+1)}
	m.Reset()
	return m
}

// Reset forgets every reading.
func (m *Meter) Reset() {
	clear(m.slots)
	clear(m.series)
	clear(m.totals)
	m.first, m.last = 0, -1
}

// Add takes a reading. Times must not go back.
func (m *Meter) Add(at frame.Time, value float64) {
	step, size := max(int64(at)/int64(m.band.Step), 0), int64(len(m.slots))
	if m.last < 0 || step-m.last >= size {
		m.first, m.last = step, step-1
	}
	for m.last < step {
		m.last++
		m.slots[m.last%size] = slot{}
	}
	m.first = max(m.first, step-size+1)
	s := &m.slots[step%size]
	s.sum += value
	s.count++
}

// Rate returns the rate of the strongest rhythm and its amplitude. The quality
// grows with its clarity and with the length of the stretch.
func (m *Meter) Rate() (rate perception.Observation[perception.PerMinute], amplitude float64) {
	n := int(m.last - m.first + 1)
	if time.Duration(n)*m.band.Step < m.band.Shortest {
		return rate, 0
	}
	series := m.series[:n]
	filled := m.fill(series)
	if filled < leastFilled {
		return rate, 0
	}
	perStep := m.band.Step.Minutes()
	slowest, fastest := float64(m.band.Slowest)*perStep, float64(m.band.Fastest)*perStep
	m.removeDrift(series, int(0.5/slowest))
	power := taper(series)
	cycles, peak := strongest(series, slowest, fastest)
	amplitude = 4 * peak / float64(n) // A Hann window halves a sinusoid's line.
	clarity := amplitude * amplitude / 2 / power
	if !(clarity > leastClarity) {
		return rate, 0
	}
	// A frequency's variance falls with the cube of the time that it is watched.
	length := float64(n) / float64(len(m.slots))
	quality := min((clarity-leastClarity)/0.3, 1) * filled * length * length * length
	return perception.Observe(perception.PerMinute(cycles/perStep), perception.Quality(quality)), amplitude
}

// fill writes each step's mean, holding the last across a gap, and returns the
// share of the steps that had a reading.
func (m *Meter) fill(series []float64) float64 {
	filled := 0
	for i := range series {
		s := m.slots[(m.first+int64(i))%int64(len(m.slots))]
		if s.count == 0 {
			series[i] = series[max(i-1, 0)]
			continue
		}
		series[i] = s.sum / float64(s.count)
		if filled++; filled == 1 {
			for before := range i {
				series[before] = series[i]
			}
		}
	}
	return float64(filled) / float64(len(series))
}

// removeDrift subtracts from each value the mean of those within reach of it.
func (m *Meter) removeDrift(series []float64, reach int) {
	origin := series[0]
	for i, value := range series {
		m.totals[i+1] = m.totals[i] + value - origin
	}
	for i := range series {
		from, to := max(i-reach, 0), min(i+reach+1, len(series))
		series[i] = series[i] - origin - (m.totals[to]-m.totals[from])/float64(to-from)
	}
}

// taper applies a Hann window, and returns the mean power that it let through.
func taper(series []float64) float64 {
	var power float64
	for i, value := range series {
		weight := 0.5 - 0.5*math.Cos(2*math.Pi*(float64(i)+0.5)/float64(len(series)))
		power += weight * value * value
		series[i] *= weight
	}
	return 2 * power / float64(len(series))
}

// strongest returns the frequency, in cycles a step, and the height of the
// highest line in the spectrum. A slope at the band's edge is no line.
func strongest(series []float64, slowest, fastest float64) (cycles, height float64) {
	spacing := 1 / float64(oversampling*len(series))
	before, here := line(series, slowest-spacing), line(series, slowest)
	for trial := slowest; trial <= fastest; trial += spacing {
		after := line(series, trial+spacing)
		if here > height && here > before && here >= after {
			cycles, height = trial+spacing*(after-before)/(2*(2*here-before-after)), here
		}
		before, here = here, after
	}
	return cycles, height
}

// line is the magnitude of the Fourier transform at one frequency, by Goertzel's
// recurrence.
func line(series []float64, cycles float64) float64 {
	sin, cos := math.Sincos(2 * math.Pi * cycles)
	var newer, older float64
	for _, value := range series {
		newer, older = value-older+2*cos*newer, newer
	}
	return cmplx.Abs(complex(newer-cos*older, sin*older))
}
