package people

import (
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// probability is a Bernoulli distribution.
type probability float64

func (c probability) happens(r *rand.Rand) bool { return r.Float64() < float64(c) }

// uniform is a uniform distribution.
type uniform struct{ low, high float64 }

func (b uniform) draw(r *rand.Rand) float64 { return b.low + (b.high-b.low)*r.Float64() }

func (b uniform) seconds(r *rand.Rand) time.Duration { return seconds(b.draw(r)) }

// logNormal is a log-normal distribution of durations.
type logNormal struct{ median, spread float64 }

func (l logNormal) draw(r *rand.Rand) time.Duration {
	return seconds(l.median * math.Exp(l.spread*r.NormFloat64()))
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

type normal struct{ mean, deviation float64 }

// least draws the smallest of n values, without drawing them all.
func (d normal) least(r *rand.Rand, n int) float64 {
	if n == 0 {
		return math.Inf(1)
	}
	return d.mean + d.deviation*distuv.UnitNormal.Quantile(-math.Expm1(-r.ExpFloat64()/float64(n)))
}

type weighted[T any] struct {
	share float64
	value T
}

// pick draws one of the choices, whose shares sum to 1.
func pick[T any](r *rand.Rand, choices []weighted[T]) T {
	left := r.Float64()
	for _, choice := range choices {
		if left -= choice.share; left < 0 {
			return choice.value
		}
	}
	return choices[len(choices)-1].value
}
