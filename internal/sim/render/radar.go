package render

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
)

// Carrier is the pulse's centre frequency.
const Carrier frame.Hertz = 7.29e9

const (
	lightSpeed = 299792458
	// radiansPerMetre of range is how fast an echo's phase turns.
	radiansPerMetre = 4 * math.Pi * float64(Carrier) / lightSpeed
	// pulseSigma is the envelope's standard deviation in range, for a spectrum
	// 1.4 GHz wide at -10 dB.
	pulseSigma  = 0.0517
	firstBin    = 0.2
	rfBin       = 0.00643004
	basebandBin = 8 * rfBin
	radarMount  = 1.25 // metres above the floor
	// chestEcho is the amplitude of an average chest at 1 m.
	chestEcho = 0.012
	wander    = 0.005 // of the gain and phase, from frame to frame
	binNoise  = 3e-5  // the amplitude of the noise in a baseband bin
)

// RadarOptions describe the radar. The zero value gives baseband frames out to 4 m.
type RadarOptions struct {
	Seed uint64
	RF   bool         // real samples, eight for each baseband bin
	Far  frame.Metres // the last bin's range
	Gain frame.Decibels
}

// Radar renders the frames of one radar in one room.
type Radar struct {
	options RadarOptions
	rng     *rand.Rand
	binSize float64
	noise   float64
	room    []complex128
	signal  []complex128
}

// NewRadar returns a Radar in a room of its own.
func NewRadar(o RadarOptions) *Radar {
	o.Far = cmp.Or(o.Far, 4)
	r := &Radar{options: o, noise: binNoise, rng: rand.New(rand.NewPCG(o.Seed, 0xec40)), binSize: basebandBin}
	if o.RF {
		r.binSize = rfBin
	}
	r.signal = make([]complex128, int((float64(o.Far)-firstBin)/r.binSize)+1)
	for at := 0.1; at < float64(o.Far); at += 0.1 + 0.2*r.rng.Float64() {
		leakage, furniture := 0.1*math.Exp(-at/0.15), 0.003*r.rng.ExpFloat64()/(1+at)
		r.add(at, complex(leakage+furniture, 0))
	}
	r.room = slices.Clone(r.signal)
	return r
}

// ScaleNoise makes the noise so many times the usual.
func (r *Radar) ScaleNoise(factor float64) { r.noise = factor * binNoise }

// add puts one pulse in the signal.
func (r *Radar) add(at float64, amplitude complex128) {
	const reach = 4 * pulseSigma
	from, to := max(int((at-reach-firstBin)/r.binSize)+1, 0), min(int((at+reach-firstBin)/r.binSize), len(r.signal)-1)
	if from > to {
		return
	}
	// A Gaussian's samples follow from each other by two multiplications.
	x, step := (firstBin+float64(from)*r.binSize-at)/pulseSigma, r.binSize/pulseSigma
	envelope, ratio, curve := math.Exp(-x*x/2), math.Exp(-x*step-step*step/2), math.Exp(-step*step)
	amplitude *= cmplx.Rect(1, -radiansPerMetre*at)
	for i := from; i <= to; i++ {
		r.signal[i] += complex(real(amplitude)*envelope, imag(amplitude)*envelope)
		envelope, ratio = envelope*ratio, ratio*curve
	}
}

// Render fills dst with the frame at a time, reusing its bins.
func (r *Radar) Render(dst *frame.Radar, at frame.Time, people []body.Person) {
	copy(r.signal, r.room)
	for i := range people {
		r.addPerson(&people[i], people[i].Pose(at), unshadowed(&people[i], people))
	}
	o := &r.options
	*dst = frame.Radar{Time: at, Bins: dst.Bins[:0], Baseband: !o.RF, FirstBin: firstBin, BinSize: frame.Metres(r.binSize), Carrier: Carrier}
	gain := complex(math.Pow(10, float64(o.Gain)/20), 0) * (1 + r.gaussian(wander))
	for i, z := range r.signal {
		if o.RF {
			carrier := cmplx.Rect(1, radiansPerMetre*(firstBin+float64(i)*rfBin))
			z = complex(real(z*gain*carrier)+2*r.noise*r.rng.NormFloat64(), 0)
		} else {
			z = z*gain + r.gaussian(r.noise)
		}
		dst.Bins = append(dst.Bins, complex64(z))
	}
}

func (r *Radar) gaussian(amplitude float64) complex128 {
	amplitude /= math.Sqrt2
	return complex(amplitude*r.rng.NormFloat64(), amplitude*r.rng.NormFloat64())
}

// unshadowed returns the share of a person's echo that the people in front let pass.
func unshadowed(p *body.Person, people []body.Person) float64 {
	share := 1.0
	for i := range people {
		if other := &people[i]; other.Y > 0 && other.Y < p.Y {
			miss := (other.X - p.X*other.Y/p.Y) / (0.2 * other.Scale())
			share *= 1 - 0.8*math.Exp(-miss*miss)
		}
	}
	return share
}
