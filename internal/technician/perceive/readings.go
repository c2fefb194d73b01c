package perceive

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/perception"
)

// mostSampled bounds the memory that a recording of any length takes to sum up.
const mostSampled = 1 << 14

// readings is one observation through a recording. It marshals as its typical value.
type readings struct {
	plot.Series // of the kept moments; NaN where it was unknown

	sample  []reading // the first of every 1<<thinned known ones
	thinned int
	known   int
	latest  float64
}

// finalReading is readings that marshal as their last, for what builds up over time.
type finalReading struct{ readings }

func (r *readings) MarshalJSON() ([]byte, error)     { return json.Marshal(r.typical()) }
func (r *finalReading) MarshalJSON() ([]byte, error) { return json.Marshal(r.last()) }

type reading struct{ value, quality float64 }

// moment is a frame's time, and whether a track or a chart will show the frame.
type moment struct {
	at   frame.Time
	kept bool
}

// addReading adds a frame's observation to the readings.
func addReading[T ~int | ~float32 | ~float64](r *readings, when moment, o perception.Observation[T]) {
	value := math.NaN()
	if o.Known() {
		value = float64(o.Value)
		r.count(reading{value, float64(o.Quality)})
	}
	if when.kept {
		r.Add(when.at.Seconds(), value)
	}
}

func (r *readings) count(next reading) {
	if len(r.sample) == mostSampled {
		r.sample, r.thinned = everyOther(r.sample), r.thinned+1
	}
	if r.known%(1<<r.thinned) == 0 {
		r.sample = append(r.sample, next)
	}
	r.known, r.latest = r.known+1, next.value
}

// everyOther drops the second of each pair, in place.
func everyOther[T any](list []T) []T {
	for i := range len(list) / 2 {
		list[i] = list[2*i]
	}
	return list[:len(list)/2]
}

// typical returns the interquartile mean of the readings, each counted by
// its quality, or nil if there were none. It is for after the last of them.
func (r *readings) typical() *float64 {
	if r.known == 0 {
		return nil
	}
	slices.SortFunc(r.sample, func(a, b reading) int { return cmp.Compare(a.value, b.value) })
	var total, below, mean float64
	for _, s := range r.sample {
		total += s.quality
	}
	for _, s := range r.sample {
		above := below + s.quality/total
		mean += 2 * s.value * max(min(above, 0.75)-max(below, 0.25), 0)
		below = above
	}
	return new(rounded(mean))
}

// last returns the latest known reading, or nil.
func (r *readings) last() *float64 {
	if r.known == 0 {
		return nil
	}
	return new(rounded(r.latest))
}

// each returns every kept reading, with nil for an unknown one.
func (r *readings) each() []*float64 {
	values := make([]*float64, len(r.Y))
	for i, value := range r.Y {
		if !math.IsNaN(value) {
			values[i] = new(rounded(value))
		}
	}
	return values
}

func (r *readings) named(name string) plot.Series {
	series := r.Series
	series.Name = name
	return series
}
