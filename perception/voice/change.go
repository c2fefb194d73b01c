package voice

import (
	"math"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

type deviation = perception.Observation[perception.Deviation]

// How much a calm speaker's measures differ between two answers of two seconds
// each, as standard deviations. That of pitch is about what read sentences show;
// the others are assumptions.
const (
	pitchSpread       = 1.7  // semitones
	pitchRangeSpread  = 1.5  // semitones
	loudnessSpread    = 2.5  // decibels
	centroidSpread    = 0.45 // natural logarithm
	tiltSpread        = 4.0  // decibels
	timbreSpread      = 4.0  // decibels, in each coefficient
	jitterSpread      = 0.3  // natural logarithm
	shimmerSpread     = 0.2  // natural logarithm
	harmonicitySpread = 2.5  // decibels
	rateSpread        = 0.22 // natural logarithm
	pausingSpread     = 0.12 // share of the time
	delaySpread       = 0.5  // seconds
)

// trustedFine is the least quality at which a measure that noise disturbs is
// compared at all. For a long, unclipped answer it means an SNR of 20 dB.
const trustedFine = 0.42

// Compare returns how speech differs from the same person's baseline, and the
// arousal that this suggests: a higher, louder, brighter and faster voice.
func Compare(baseline, now *perception.Speech) (c perception.SpeechChange, arousal perception.Observation[perception.Deviation]) {
	// The shorter the answers, the more they differ by their words alone.
	chance := math.Sqrt((chanceVariance(baseline.Duration) + chanceVariance(now.Duration)) / 2)
	c.Pitch = ratioChange(baseline.Pitch, now.Pitch, chance*pitchSpread*math.Ln2/12)
	c.PitchRange = change(baseline.PitchRange, now.PitchRange, chance*pitchRangeSpread)
	c.Loudness = change(baseline.Loudness, now.Loudness, chance*loudnessSpread)
	c.Rate = ratioChange(baseline.Rate, now.Rate, chance*rateSpread)
	c.Pausing = change(baseline.Pausing, now.Pausing, chance*pausingSpread)
	if fine(baseline) && fine(now) {
		c.Centroid = ratioChange(baseline.Centroid, now.Centroid, chance*centroidSpread)
		c.Tilt = change(baseline.Tilt, now.Tilt, chance*tiltSpread)
		c.Timbre = timbreChange(baseline.Cepstrum, now.Cepstrum, chance*timbreSpread)
		c.Jitter = ratioChange(baseline.Jitter, now.Jitter, chance*jitterSpread)
		c.Shimmer = ratioChange(baseline.Shimmer, now.Shimmer, chance*shimmerSpread)
		c.Harmonicity = change(baseline.Harmonicity, now.Harmonicity, chance*harmonicitySpread)
	}

	// People speak up over noise without any feeling (the Lombard effect), so
	// as much of a rise as the noise explains is not counted.
	const semitonesPerDecibel, decibelsPerDecibel = 0.1, 0.5
	rise := noiseRise(baseline, now)
	return c, combine(c.Pitch.Quality*sameVoice(baseline, now), []weighted{
		{discount(c.Pitch, rise*semitonesPerDecibel/(chance*pitchSpread)), 1},
		{discount(c.Loudness, rise*decibelsPerDecibel/(chance*loudnessSpread)), 0.5},
		{discount(c.Tilt, rise*decibelsPerDecibel/(chance*tiltSpread)), 0.25},
		{c.Rate, 0.15},
	})
}

// Slurring returns how slow and broken speech is, against speakers in general.
// Someone who speaks a foreign language, or stammers, scores high too.
func Slurring(s *perception.Speech) perception.Observation[perception.Deviation] {
	const usualRate, usualPausing = 4.4, 0.08 // as measured here; assumptions
	chance := math.Sqrt(chanceVariance(s.Duration))
	return combine(s.Rate.Quality, []weighted{
		{ratioChange(s.Rate, perception.Observe(usualRate, 1), chance*rateSpread), 1},
		{change(perception.Observe(usualPausing, 1), s.Pausing, chance*pausingSpread), 0.5},
	})
}

// chanceVariance is how much a measure varies with the words alone, relative to
// two seconds of speech.
func chanceVariance(d time.Duration) float64 { return 0.5 + 1/max(d.Seconds(), 0.1) }

// fine reports whether speech is clean enough to compare its timbre and voice quality.
func fine(s *perception.Speech) bool { return s.Harmonicity.Quality >= trustedFine }

// sameVoice is 0 where the pitch may be that of someone in the crowd: in loud
// noise, or after a leap in any noise.
func sameVoice(baseline, now *perception.Speech) perception.Quality {
	const leap = 5 // semitones
	snr := min(baseline.SNR.Value, now.SNR.Value)
	if snr < 20 && semitones(float64(now.Pitch.Value/baseline.Pitch.Value)) > leap {
		return 0
	}
	return ramp(snr, 8, 13)
}

// noiseRise returns the decibels by which the noise has grown, counting only
// noise that is loud enough to make anyone speak up.
func noiseRise(baseline, now *perception.Speech) float64 {
	const unnoticed frame.Decibels = 25 // under the voice
	return float64(max(now.Noise.Value-max(baseline.Noise.Value, baseline.Loudness.Value-unnoticed), 0))
}

// discount lowers a positive deviation by at most an allowance, and never below zero.
func discount(d deviation, allowance float64) deviation {
	d.Value -= min(max(d.Value, 0), perception.Deviation(allowance))
	return d
}

type weighted struct {
	deviation
	weight float64
}

// combine adds the known cues, and scales the sum to a deviation again.
func combine(quality perception.Quality, cues []weighted) deviation {
	const correlation = 0.2 // between any two, in calm speech
	var sum, weights, squares float64
	for _, cue := range cues {
		if cue.Known() {
			sum, weights, squares = sum+cue.weight*float64(cue.Value), weights+cue.weight, squares+cue.weight*cue.weight
		}
	}
	return observe(perception.Deviation(sum/math.Sqrt((1-correlation)*squares+correlation*weights*weights)), quality)
}

func change[T ~float64](from, to perception.Observation[T], spread float64) deviation {
	return observe(perception.Deviation(float64(to.Value-from.Value)/spread), min(from.Quality, to.Quality))
}

func ratioChange[T ~float64](from, to perception.Observation[T], spread float64) deviation {
	const tiny = 1e-6
	return observe(perception.Deviation(math.Log(float64((to.Value+tiny)/(from.Value+tiny)))/spread), min(from.Quality, to.Quality))
}

func timbreChange(from, to perception.Observation[perception.MFCC], spread float64) deviation {
	squares := 0.0
	for k := range from.Value {
		squares += (to.Value[k] - from.Value[k]) * (to.Value[k] - from.Value[k])
	}
	return observe(perception.Deviation(math.Sqrt(squares/float64(len(from.Value)))/spread), min(from.Quality, to.Quality))
}

func delayChange(from, to perception.Observation[time.Duration]) deviation {
	return observe(perception.Deviation((to.Value-from.Value).Seconds()/delaySpread), min(from.Quality, to.Quality))
}
