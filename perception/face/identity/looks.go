package identity

import (
	"math"

	"example.org/edge-agent/perception"
)

// FirstLooks is how many looks a first verdict needs.
const FirstLooks = 5

// Comparison is how far one or more looks, taken together, lie from a picture.
type Comparison struct {
	Distance Distance
	Quality  perception.Quality
	Looks    float64 // how many equally weighted looks they are worth
}

// LookWeights weighs looks by their quality, and never by their distance, so that an
// impostor cannot collect lucky ones by trying again and again. The zero value
// is empty.
type LookWeights struct {
	count                    int
	weight, squares, quality float64
}

// Add counts a look, and returns its weight.
func (t *LookWeights) Add(quality perception.Quality) float64 {
	const leastQuality = 0.1 // Even the worst picture says something.
	q := max(float64(quality), leastQuality)
	w := q * q
	t.add(LookWeights{1, w, w * w, w * q})
	return w
}

func (t *LookWeights) add(u LookWeights) {
	*t = LookWeights{t.count + u.count, t.weight + u.weight, t.squares + u.squares, t.quality + u.quality}
}

// Count returns the number of looks.
func (t *LookWeights) Count() int { return t.count }

// Quality returns the looks' mean quality.
func (t *LookWeights) Quality() perception.Quality { return t.At(0).Quality }

// At returns the comparison of these looks with a picture so far away.
func (t *LookWeights) At(d Distance) Comparison {
	if t.count == 0 {
		return Comparison{}
	}
	return Comparison{d, perception.Quality(t.quality / t.weight), t.weight * t.weight / t.squares}
}

// Looks averages the templates of one face. The zero value is empty.
type Looks struct {
	weights   LookWeights
	lengths   float64 // of the templates, weighted and summed
	sum, mean Template
}

// Add takes in the template of one picture.
func (l *Looks) Add(t Template, quality perception.Quality) {
	w := l.weights.Add(quality)
	l.lengths += w * t.length()
	l.accumulate(t, float32(w))
}

// Join takes in all of other's looks.
func (l *Looks) Join(other *Looks) {
	if other.Count() > 0 {
		l.weights.add(other.weights)
		l.lengths += other.lengths
		l.accumulate(other.sum, 1)
	}
}

func (l *Looks) accumulate(t Template, weight float32) {
	if len(l.sum) != len(t) {
		l.sum, l.mean = make(Template, len(t)), make(Template, len(t))
	}
	for i, x := range t {
		l.sum[i] += weight * x
	}
	// A plain mean would be shorter than any template, and so nearer to everyone.
	scale := float32(l.lengths / l.weights.weight / max(l.sum.length(), math.SmallestNonzeroFloat32))
	for i, x := range l.sum {
		l.mean[i] = scale * x
	}
}

// Count returns the number of looks.
func (l *Looks) Count() int { return l.weights.Count() }

// Mean returns the average template, which is valid until the looks change.
func (l *Looks) Mean() Template { return l.mean }

// Compare measures the average template against t. Without a look it is empty.
func (l *Looks) Compare(t Template) Comparison {
	if l.Count() == 0 {
		return Comparison{}
	}
	return l.weights.At(l.mean.Distance(t))
}

// Search measures the average template against the nearest of a list, and
// returns that entry's index.
func (l *Looks) Search(list *Watchlist) (int, Comparison) {
	index, d := list.Nearest(l.mean)
	return index, l.weights.At(d)
}

// Wipe erases the looks, and keeps their memory for the next face.
func (l *Looks) Wipe() {
	clear(l.sum)
	clear(l.mean)
	l.weights, l.lengths = LookWeights{}, 0
}
