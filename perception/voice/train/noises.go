package main

import (
	"math"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice/synth"
)

const noiseLength = 12 * rate

// crowd is a hall with anything from a few talkers to a throng.
func (g *generator) crowd() []float32 {
	return g.hall(synth.Ambience{Talkers: int(g.scale(1, 8)), Babble: 1, Air: g.scale(0.003, 1), Clatter: g.scale(0.001, 0.5)})
}

func (g *generator) hall(ambience synth.Ambience) []float32 {
	sound := make([]float32, noiseLength)
	synth.NewHall(ambience, rate, g.Uint64()).Add(sound, 0)
	return normalise(sound)
}

// machine is noise without voices: hiss, rumble or clatter, and often the hum of
// mains or of an engine that changes speed.
func (g *generator) machine() []float32 {
	sound := g.hall(synth.Ambience{Air: 1, Clatter: g.scale(0.01, 100)})
	if g.chance(0.4) {
		smooth, pole := 0.0, g.scale(0.003, 1)
		for i := range sound {
			smooth += pole * (g.NormFloat64() - smooth)
			sound[i] = float32(smooth)
		}
		normalise(sound)
	}
	if g.chance(0.4) {
		pitch, wander, drift := g.scale(25, 240), g.scale(1e-5, 4e-4), 0.0
		wave, gain, phase := g.wave(pitch), amplitude(g.between(-15, 5)), 0.0
		for at := 0; at < len(sound); at += hop {
			drift += wander*g.NormFloat64() - 0.02*drift
			pitch *= 1 + drift
			phase = wave.add(sound[at:][:hop], phase, pitch, gain)
		}
	}
	return normalise(sound)
}

// music is chimes, beeps or a tune from a distant loudspeaker, over a murmur.
func (g *generator) music() []float32 {
	sound := make([]float32, noiseLength)
	for range 2 + g.IntN(4) {
		key, beat, fade := g.scale(55, 1500), int(g.scale(12, 80))*hop, float32(1-g.scale(0.002, 0.1))
		wave := g.wave(2 * key)
		for start := g.IntN(beat); start+beat < len(sound); start += beat * (1 + g.IntN(2)) {
			pitch, gain, phase := key*math.Exp2(float64(g.IntN(12))/12), amplitude(g.between(-8, 0)), 0.0
			for at := start; at < start+beat; at += hop {
				phase, gain = wave.add(sound[at:][:hop], phase, pitch, gain), gain*fade
			}
		}
	}
	synth.NewRoom(rate, g.seconds(0.3, 1.5), frame.Decibels(g.between(-6, 10)), g.Uint64()).Reverberate(sound)
	synth.NewHall(synth.Ambience{Air: 1, Clatter: g.scale(0.1, 5)}, rate, g.Uint64()).Add(normalise(sound), frame.Decibels(g.between(-20, 3)))
	return normalise(sound)
}

// wave is one period of a note, with a power of 1.
type wave [2048]float32

// wave draws anything from a sine to a buzz.
func (g *generator) wave(pitch float64) *wave {
	var w wave
	slope, uneven, highest := g.between(0, 2), g.between(0, 8), min(g.scale(1, 60), 7000/pitch)
	for h := 1.0; h <= highest; h++ {
		height, phase := float64(amplitude(uneven*g.between(-1, 1)))*math.Pow(h, -slope), uneven*g.Float64()
		for i := range w {
			w[i] += float32(height * math.Sin(2*math.Pi*h*float64(i)/float64(len(w))+phase))
		}
	}
	normalise(w[:])
	return &w
}

// add plays the wave into dst from a phase, and returns the phase it reaches.
func (w *wave) add(dst []float32, phase, pitch float64, gain float32) float64 {
	for i := range dst {
		dst[i] += gain * w[int(phase*float64(len(w)))]
		if phase += pitch / rate; phase >= 1 {
			phase--
		}
	}
	return phase
}
