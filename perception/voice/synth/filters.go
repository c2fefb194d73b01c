package synth

import "math"

// resonator is a pair of poles.
type resonator struct{ gain, a1, a2, y1, y2 float64 }

// tune places the poles, in cycles a sample, with a gain of 1 at zero hertz.
func (r *resonator) tune(centre, width float64) {
	radius := math.Exp(-math.Pi * width)
	r.a1, r.a2 = 2*radius*math.Cos(2*math.Pi*min(centre, 0.46)), -radius*radius
	r.gain = 1 - r.a1 - r.a2
}

// tuneForNoise places the poles so that white noise keeps its power.
func (r *resonator) tuneForNoise(centre, width float64) {
	r.tune(centre, width)
	r.gain = math.Sqrt((1 + r.a2) * ((1-r.a2)*(1-r.a2) - r.a1*r.a1) / (1 - r.a2))
}

func (r *resonator) step(x float64) float64 {
	r.y1, r.y2 = r.gain*x+r.a2*r.y2+r.a1*r.y1, r.y1
	return r.y1
}

// follow returns the share of the way to its target that a value with the given
// time constant moves in a step.
func follow(step, constant float64) float64 { return step / (step + constant) }

// white is a source of noise with a power of 1, far cheaper than a good one.
type white uint64

func (w *white) next() float64 {
	*w = *w*6364136223846793005 + 1442695040888963407
	return float64(int32(*w>>32)) * (1.7320508 / (1 << 31))
}
