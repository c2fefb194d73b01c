package identity

import (
	"cmp"
	"math"

	"example.org/edge-agent/perception"
)

const (
	// listedAge is the assumed age of a watchlist's photographs.
	listedAge = 5 * year
	// unrecognisable is the assumed share of listed people whose photograph
	// could never be matched. It bounds how far a miss can clear someone.
	unrecognisable = 0.02
)

// Listed weighs "on the watchlist" against "not on it", given how some looks
// compare with the nearest entry of a list of the given length.
func (c *Calibration) Listed(looks Comparison, length int) perception.Observation[perception.LogRatio] {
	if looks.Looks == 0 || length == 0 {
		return perception.Observation[perception.LogRatio]{}
	}
	// For a listed person the nearest template is either their own, or a
	// stranger's that beat it. For anyone else it is the nearest of n strangers.
	genuine, n := c.genuine(looks, listedAge), c.rivals(length)
	under, density := c.Tail.at(looks.Distance)
	own := math.Exp(genuine.logDensity(max(looks.Distance, genuine.Mean))) / (n * max(density, math.SmallestNonzeroFloat32))
	stranger := genuine.above(looks.Distance) * (n - 1) / (n * (1 - under))
	r := math.Log(unrecognisable + (1-unrecognisable)*(own+stranger))
	return perception.Observe(perception.LogRatio(min(r, strongest)), looks.Quality)
}

// Hits reports whether the looks so far meet the list's own threshold. A hit is
// never taken back, so the first looks, which later ones may correct, must be nearer.
func (c *Calibration) Hits(looks Comparison, length int) bool {
	const settled = 2.5 // three looks, even if they weigh a little differently
	limit := c.HitDistance(length)
	if looks.Looks < settled {
		limit -= c.Threshold - c.CrossingLimit()
	}
	return looks.Looks > 0 && looks.Distance <= limit
}

// rivals returns how many of a list's templates could be taken for a traveller.
func (c *Calibration) rivals(length int) float64 { return 1 + c.ListShare*float64(length-1) }

// HitDistance returns the threshold of a list of the given length.
func (c *Calibration) HitDistance(length int) Distance {
	each := -math.Expm1(math.Log1p(-c.FalseAlarms) / c.rivals(length))
	return min(c.Tail.quantile(each), cmp.Or(c.List, c.Threshold))
}

// Forecast is what to expect of a watchlist.
type Forecast struct {
	Threshold Distance `json:"hit_distance"`
	// FalseAlarms is the share of the worst group's unlisted travellers who hit.
	FalseAlarms float64 `json:"false_alarms"`
	// Misses is the share of listed travellers who do not hit.
	Misses float64 `json:"misses"`
}

// Forecast returns what to expect of a watchlist of the given length.
func (c *Calibration) Forecast(length int) Forecast {
	threshold := c.HitDistance(length)
	under, _ := c.Tail.at(threshold)
	beyond := c.genuine(Comparison{Quality: 1, Looks: FirstLooks}, listedAge).above(threshold)
	return Forecast{threshold, -math.Expm1(c.rivals(length) * math.Log1p(-under)), unrecognisable + (1-unrecognisable)*beyond}
}
