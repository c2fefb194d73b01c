package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
	"example.org/edge-agent/perception/voice/synth"
)

const (
	rate = track.Rate
	hop  = track.Hop
)

type label = synth.Truth

// scene is a stretch of sound, and the truth at the start of each hop.
type scene struct {
	sound  []float32
	labels []label
}

func (s *scene) hop(t int) *[hop]float32 { return (*[hop]float32)(s.sound[t*hop:]) }

func (s *scene) truth(t int) label {
	if t < 0 {
		return label{}
	}
	return s.labels[t]
}

// generator synthesises scenes to train on: one speaker at a time, through some room and microphone, in some
// noise. It varies far more than any one kiosk will, so that real sound is just
// one more case.
type generator struct {
	*rand.Rand
	crowds, others [][]float32 // noises with a power of 1
}

func newGenerator(seed uint64, noises int) *generator {
	g := &generator{}
	g.seed(seed, 0)
	for range noises {
		g.crowds, g.others = append(g.crowds, g.crowd()), append(g.others, g.machine(), g.music())
	}
	return g
}

func (g *generator) seed(seed, stream uint64) { g.Rand = rand.New(rand.NewPCG(seed, 100+stream)) }

func (g *generator) between(low, high float64) float64 { return low + (high-low)*g.Float64() }

func (g *generator) scale(low, high float64) float64 { return low * math.Pow(high/low, g.Float64()) }

func (g *generator) chance(p float64) bool { return g.Float64() < p }

func (g *generator) seconds(low, high float64) time.Duration {
	return time.Duration(g.scale(low, high) * float64(time.Second))
}

func (g *generator) scene(frames int) *scene {
	sc := &scene{make([]float32, frames*hop), make([]label, frames)}
	level, snr := g.between(-45, -12), g.between(-2, 16)
	if g.chance(0.45) {
		snr = g.between(12, 55)
	}
	switch kind := g.Float64(); {
	case kind < 0.06:
		level -= 6 // Nobody speaks.
	case kind < 0.09:
		g.tone(sc)
		level, snr = g.between(-32, -5), g.between(10, 70)
	default:
		g.talk(sc)
	}
	g.setSpeechLevel(sc, level)
	g.addNoise(sc.sound, level-snr)
	g.degrade(sc)
	return sc
}

func (g *generator) speaker() *synth.Speaker {
	voice := synth.RandomVoice(g.Uint64())
	if g.chance(0.25) {
		voice = synth.VoiceAt(frame.Hertz(g.scale(72, 540)), g.Uint64())
	}
	voice.Tempo *= g.scale(0.6, 1.25)
	voice.Tract *= g.scale(0.92, 1.08)
	return synth.NewSpeaker(voice, rate, g.Uint64())
}

func (g *generator) talk(sc *scene) {
	speaker := g.speaker()
	wait := int(g.scale(0.02, 0.6)*float64(len(sc.labels))) - 20
	truths := make([]label, 0, len(sc.sound)/instant)
	for t := range sc.labels {
		if !speaker.Busy() {
			if wait--; wait < 0 {
				if g.chance(0.12) { // A companion takes a turn.
					speaker = g.speaker()
				}
				if g.chance(0.03) {
					speaker.Sustain(g.seconds(0.5, 4))
				} else {
					speaker.Say(g.seconds(0.4, 4), synth.Manner{Arousal: g.between(-0.5, 0.5), Gain: frame.Decibels(g.between(-4, 2))})
				}
				wait = int(g.scale(12, 300))
			}
		}
		for part := range slices.Chunk(sc.hop(t)[:], instant) {
			truths = append(truths, speaker.Truth())
			speaker.Add(part)
		}
	}
	for t := range sc.labels {
		sc.labels[t] = wholeCycles(truths, t*hop/instant)
	}
	if g.chance(0.7) {
		synth.NewRoom(rate, g.seconds(0.08, 0.7), frame.Decibels(g.between(3, 28)), g.Uint64()).Reverberate(sc.sound)
	}
	g.colour(sc.sound)
}

// instant is the samples between readings of the truth.
const instant = 10

// wholeCycles leaves a moment voiced only if it lies between two closures of the
// folds, since a period cannot be measured anywhere else.
func wholeCycles(truths []label, at int) label {
	truth := truths[at]
	if truth.Pitch > 0 {
		reach := int(0.75*rate/instant/truth.Pitch + 0.5)
		if truths[max(at-reach, 0)].Pitch == 0 || truths[min(at+reach, len(truths)-1)].Pitch == 0 {
			truth.Pitch = 0
		}
	}
	return truth
}

// tone is what a technician tests with: a steady or gliding note.
func (g *generator) tone(sc *scene) {
	pitch, glide, first := g.scale(70, 600), 0.0, max(0, g.IntN(100)-60)
	if g.chance(0.4) {
		glide = g.between(-0.004, 0.004)
	}
	wave, phase, end := g.wave(pitch), 0.0, min(len(sc.labels), first+50+g.IntN(600))
	for t := first; t < end; t++ {
		pitch = min(max(pitch*(1+glide), 70), 600)
		sc.labels[t] = label{Speaking: true, Pitch: frame.Hertz(pitch)}
		phase = wave.add(sc.hop(t)[:], phase, pitch, 1)
	}
}

func (g *generator) setSpeechLevel(sc *scene, level float64) {
	var energy, frames float64
	for t, truth := range sc.labels {
		if truth.Speaking {
			energy, frames = energy+float64(dsp.Dot(sc.hop(t)[:], sc.hop(t)[:])), frames+1
		}
	}
	if frames > 0 {
		// A scene may catch only the faint start of a phrase, which should stay faint.
		power := max(energy/frames/hop, float64(amplitude(2*float64(synth.NormalLevel)-20)))
		amplify(sc.sound, amplitude(level)/float32(math.Sqrt(power)))
	}
}

func (g *generator) addNoise(sound []float32, level float64) {
	noise := make([]float32, len(sound))
	for i := range 1 + g.IntN(3) {
		bank := g.others
		if g.chance(0.5) {
			bank = g.crowds
		}
		source := bank[g.IntN(len(bank))]
		gain := amplitude(float64(min(i, 1)) * g.between(-20, 0))
		dsp.Mix(noise, 1, []float32{gain}, 1, source[g.IntN(len(source)-len(noise)):], 1)
	}
	g.colour(noise)
	normalise(noise)
	if g.chance(0.25) { // It swells or fades.
		pace, phase, depth := g.scale(0.3, 4)/rate, g.between(0, 2*math.Pi), g.between(1, 6)
		for at := 0; at < len(noise); at += hop {
			amplify(noise[at:][:hop], amplitude(depth*math.Sin(phase+pace*float64(at))))
		}
	}
	dsp.Mix(sound, 1, []float32{amplitude(level)}, 1, noise, 1)
}

// degrade does what recorders do: narrow the band, clip, round, start with
// silence and stop short.
func (g *generator) degrade(sc *scene) {
	if g.chance(0.2) {
		cutoff, filter := g.scale(3300, 7000)/rate, make([]float32, 63)
		for i := range filter {
			filter[i] = float32(dsp.LowPass(float64(i-31), cutoff, 32))
		}
		padded := make([]float32, len(sc.sound)+len(filter))
		copy(padded[31:], sc.sound)
		clear(sc.sound)
		dsp.Mix(sc.sound, len(filter), filter, 1, padded, 1)
	}
	if g.chance(0.04) {
		limit := sc.sound[dsp.Highest(sc.sound)] * float32(g.scale(0.1, 0.8))
		for i, x := range sc.sound {
			sc.sound[i] = min(max(x, -limit), limit)
		}
	}
	if g.chance(0.5) {
		for i, x := range sc.sound {
			sc.sound[i] = float32(math.RoundToEven(float64(x)*32768) / 32768)
		}
	}
	silence := func(from, to int) {
		clear(sc.sound[from*hop : to*hop])
		clear(sc.labels[from:to])
	}
	if g.chance(0.05) {
		silence(0, g.IntN(len(sc.labels)/4))
	}
	if g.chance(0.1) {
		silence(len(sc.labels)-track.Lag-g.IntN(10), len(sc.labels))
	}
}

// colour passes sound through a random microphone: a few bumps and dips, and a
// loss of bass.
func (g *generator) colour(sound []float32) {
	for range 3 {
		centre, q, height := 2*math.Pi*g.scale(80, 6000)/rate, g.scale(0.3, 2), math.Sqrt(float64(amplitude(g.between(-10, 10))))
		width, turn := math.Sin(centre)/(2*q), -2*math.Cos(centre)
		biquad(sound, [3]float64{1 + width*height, turn, 1 - width*height}, [3]float64{1 + width/height, turn, 1 - width/height})
	}
	if g.chance(0.5) {
		corner := 2 * math.Pi * g.scale(40, 400) / rate
		width, cos := math.Sin(corner)/math.Sqrt2, math.Cos(corner)
		biquad(sound, [3]float64{(1 + cos) / 2, -1 - cos, (1 + cos) / 2}, [3]float64{1 + width, -2 * cos, 1 - width})
	}
}

func biquad(sound []float32, b, a [3]float64) {
	b0, b1, b2, a1, a2 := b[0]/a[0], b[1]/a[0], b[2]/a[0], a[1]/a[0], a[2]/a[0]
	var s1, s2 float64
	for i, sample := range sound {
		x := float64(sample) + 1e-15 // never a denormal number, which is slow
		y := b0*x + s1
		s1, s2 = b1*x+s2-a1*y, b2*x-a2*y
		sound[i] = float32(y + 1e-12)
	}
}

func amplitude(level float64) float32 { return float32(math.Pow(10, level/20)) }

func amplify(sound []float32, gain float32) {
	for i := range sound {
		sound[i] *= gain
	}
}

func normalise(sound []float32) []float32 {
	amplify(sound, 1/dsp.Sqrt(dsp.Dot(sound, sound)/float32(len(sound))+1e-20))
	return sound
}
