package identity

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.org/edge-agent/perception"
)

// MaxSamples is the most pictures that a fit compares, each with each.
const MaxSamples = 5000

// The fewest pairs that a fit will trust.
const (
	leastGenuine   = 20
	leastImpostors = 400
	leastInGroup   = 40
)

// Everyone names the group that holds all the samples.
const Everyone = "everyone"

// Sample is the template of one labelled picture.
type Sample struct {
	Template Template
	Quality  perception.Quality
	Person   string
	Groups   []string
}

// Pairs holds the distances between all samples within each group.
type Pairs map[string]*groupPairs

type groupPairs struct {
	people            map[string]bool
	genuine, impostor []float64
	poorness          []float64 // of the worse picture of each genuine pair
	// How an impostor's distance changed between two pictures of them: the sum of
	// the squares, and their number.
	changes, changed float64
}

// Compare measures every pair of samples.
func Compare(samples []Sample) Pairs {
	pairs, before, row := Pairs{}, picturesBefore(samples), make([]float64, len(samples))
	for i, a := range samples {
		names := append([]string{Everyone}, a.Groups...)
		for _, name := range names {
			if pairs[name] == nil {
				pairs[name] = &groupPairs{people: map[string]bool{}}
			}
			pairs[name].people[a.Person] = true
		}
		for j, b := range samples[:i] {
			d := float64(a.Template.Distance(b.Template))
			if row[j] = d; a.Person != b.Person && before[j] >= 0 && row[before[j]] != d {
				all, change := pairs[Everyone], d-row[before[j]]
				all.changes, all.changed = all.changes+change*change, all.changed+1
			}
			for _, name := range names {
				switch g := pairs[name]; {
				case name != Everyone && !slices.Contains(b.Groups, name):
				case a.Person != b.Person:
					g.impostor = append(g.impostor, d)
				case d > 0: // A copy of a picture is no second picture.
					g.genuine, g.poorness = append(g.genuine, d), append(g.poorness, float64(1-min(a.Quality, b.Quality)))
				}
			}
		}
	}
	for _, g := range pairs {
		slices.Sort(g.impostor)
	}
	return pairs
}

// picturesBefore returns for each sample the index of the last one before it of
// the same person, or -1.
func picturesBefore(samples []Sample) []int {
	before, counted := make([]int, len(samples)), map[string]int{}
	for i, s := range samples {
		before[i], counted[s.Person] = counted[s.Person]-1, i+1
	}
	return before
}

// Errors counts one group's mistakes at a threshold.
type Errors struct {
	Group           string `json:"group"`
	People          int    `json:"people"`
	ImpostorPairs   int    `json:"impostor_pairs"`
	FalseMatches    int    `json:"false_matches"`
	GenuinePairs    int    `json:"genuine_pairs"`
	FalseNonMatches int    `json:"false_non_matches"`
}

// Errors returns each group's mistakes at a threshold, in order of name.
func (p Pairs) Errors(threshold Distance) (groups []Errors) {
	within := func(distances []float64) (n int) {
		for _, d := range distances {
			if Distance(d) <= threshold {
				n++
			}
		}
		return n
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		g := p[name]
		groups = append(groups, Errors{name, len(g.people), len(g.impostor), within(g.impostor), len(g.genuine), len(g.genuine) - within(g.genuine)})
	}
	return groups
}

// Fit returns a calibration under which no group's false match rate is over the
// given one, either as counted or by its bell curve. What such pictures cannot
// show, like ageing, is the built-in calibration's, in proportion.
func (p Pairs) Fit(embedder string, falseMatches float64) (*Calibration, error) {
	all := cmp.Or(p[Everyone], &groupPairs{})
	if len(all.genuine) < leastGenuine || len(all.impostor) < leastImpostors {
		return nil, fmt.Errorf("the pictures make %d pairs of one person and %d of two; a calibration needs %d and %d",
			len(all.genuine), len(all.impostor), leastGenuine, leastImpostors)
	}
	standard := cmp.Or(BuiltIn(embedder), BuiltIn(Dlib)) // Of an unknown one, assume the worst.
	c := new(*standard)
	c.Embedder, c.Threshold = embedder, math.MaxFloat32
	var scores []float64 // of impostors, each against their own group's curve
	worst := c.Threshold
	for _, name := range slices.Sorted(maps.Keys(p)) {
		d := p[name].impostor
		if len(d) == 0 {
			continue
		}
		c.Threshold = min(c.Threshold, Distance(d[int(falseMatches*float64(len(d)))]*0.999))
		if len(d) < leastInGroup {
			continue
		}
		curve := fitLowerHalf(d)
		if q := curve.quantile(falseMatches); q < worst {
			worst, c.Impostor = q, curve
		}
		for _, x := range d {
			scores = append(scores, float64((Distance(x)-curve.Mean)/curve.Deviation))
		}
	}
	c.Threshold, c.Tail = min(c.Threshold, worst), fitTail(scores, c.Impostor)
	proportion := c.Impostor.Mean / standard.Impostor.Mean
	c.Ageing, c.Scatter = standard.Ageing*proportion, standard.Scatter*proportion
	if all.changed >= leastImpostors { // Pictures that are much alike understate it.
		c.Scatter = max(c.Scatter, Distance(math.Sqrt(all.changes/all.changed/2)))
	}
	c.Genuine, c.PoorQuality = fitGenuine(all, standard.PoorQuality*proportion)
	c.Crossing, c.List = c.Threshold*standard.Crossing/standard.Threshold, 0
	if c.Threshold <= c.Genuine.Mean || c.Validate() != nil {
		return nil, errors.New("the pictures do not tell people apart at that false match rate; look for one person under two names")
	}
	return c, nil
}

// fitLowerHalf fits a bell curve to the quantiles of the closer half of sorted
// distances. The others, mostly of a man and a woman, would only widen it.
func fitLowerHalf(sorted []float64) Normal {
	scores := make([]float64, len(sorted)/2)
	for i := range scores {
		scores[i] = float64(Normal{0, 1}.quantile((float64(i) + 0.5) / float64(len(sorted))))
	}
	mean, deviation := stat.LinearRegression(scores, sorted[:len(scores)], nil, false)
	return Normal{Distance(mean), Distance(deviation)}
}

// fitGenuine regresses distance on poorness. Where the pictures hardly differ in
// quality, the slope stays near its prior.
func fitGenuine(g *groupPairs, prior Distance) (Normal, Distance) {
	n := float64(len(g.genuine) - 1)
	slope := max((n*stat.Covariance(g.poorness, g.genuine, nil)+float64(prior))/(n*stat.Variance(g.poorness, nil)+1), 0)
	atBest := make([]float64, len(g.genuine))
	for i, d := range g.genuine {
		atBest[i] = d - slope*g.poorness[i]
	}
	mean, deviation := stat.MeanStdDev(atBest, nil)
	return Normal{Distance(mean), Distance(deviation)}, Distance(slope)
}

// fitTail fits the lowest scores by their moments, and moves the result onto the
// worst group, which alone seldom has pairs enough.
func fitTail(scores []float64, worst Normal) Tail {
	// A shape under leastShape would put a wall just past the closest pair seen,
	// and a small sample holds no siblings.
	const share, leastShape = 0.05, -0.1
	slices.Sort(scores)
	shortfalls := make([]float64, int(share*float64(len(scores))))
	start := scores[len(shortfalls)]
	for i := range shortfalls {
		shortfalls[i] = start - scores[i]
	}
	mean, variance := stat.MeanVariance(shortfalls, nil)
	shape := max((1-mean*mean/variance)/2, leastShape)
	return Tail{Start: worst.Mean + Distance(start)*worst.Deviation, Share: share, Scale: Distance(mean*(1-shape)) * worst.Deviation, Shape: shape}
}
