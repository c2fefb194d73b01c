package voice

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/voice/synth"
)

const testRate = 16000

// play feeds sound in blocks of the given size, as if it began at a time.
func play(a *Analyser, sound []float32, rate frame.Hertz, size int, start frame.Time) {
	for at := 0; at < len(sound); at += size {
		a.Analyse(&frame.Audio{Time: start + frame.Seconds(float64(at)/float64(rate)), Rate: rate, Samples: sound[at:min(at+size, len(sound))]})
	}
}

// recorder returns an analyser that hears everyone, and its reports so far.
func recorder() (*Analyser, *[]perception.Voice) {
	var reports []perception.Voice
	return New(Options{Everyone: true, Each: func(v perception.Voice) { reports = append(reports, v) }}), &reports
}

func analyse(sound []float32, rate frame.Hertz) (perception.Speech, []perception.Voice) {
	a, reports := recorder()
	play(a, sound, rate, 320, 0)
	a.Flush()
	return a.Speech(), *reports
}

// sentence is three seconds of a quiet hall, with speech from 0.5 s.
func sentence(seed uint64, rate frame.Hertz) []float32 {
	sound, speaker := make([]float32, 3*int(rate)), synth.NewSpeaker(synth.RandomVoice(seed), rate, seed)
	speaker.Say(2*time.Second, synth.Manner{})
	speaker.Add(sound[int(rate)/2:])
	synth.NewHall(synth.Ambience{Air: 1}, rate, seed).Add(sound, synth.QuietHall-10)
	return sound
}

func generate(seconds float64, sample func(t float64) float64) []float32 {
	sound := make([]float32, int(seconds*testRate))
	for i := range sound {
		sound[i] = float32(sample(float64(i) / testRate))
	}
	return sound
}

// buzz has harmonics that fall with a slope, up to 3 kHz.
func buzz(pitch, slope float64) func(t float64) float64 {
	return func(t float64) (x float64) {
		for h := 1.0; h*pitch < 3000; h++ {
			x += 0.1 * math.Sin(2*math.Pi*h*pitch*t) / math.Pow(h, slope)
		}
		return x
	}
}

func TestPitchOfTonesAcrossTheRange(t *testing.T) {
	for _, pitch := range []float64{70, 100, 155, 240, 390, 600} {
		for _, slope := range []float64{1, 50} { // a sawtooth and a sine
			s, _ := analyse(generate(1, buzz(pitch, slope)), testRate)
			if math.Abs(float64(s.Pitch.Value)/pitch-1) > 0.001 || s.Jitter.Value > 0.001 || s.Harmonicity.Value < 35 {
				t.Errorf("%g Hz, slope %g: pitch %v, jitter %v, HNR %v", pitch, slope, s.Pitch, s.Jitter, s.Harmonicity)
			}
		}
	}
}

func TestPitchOfSpeechInALoudHall(t *testing.T) {
	var wrong, frames int
	for i, rate := range []frame.Hertz{8000, 16000, 44100, 48000} {
		seed, hop := uint64(i), int(rate)/100
		speaker := synth.NewSpeaker(synth.VoiceAt(frame.Hertz(100+100*i), seed), rate, seed)
		speaker.Say(2500*time.Millisecond, synth.Manner{})
		sound, truths := make([]float32, 300*hop), make([]frame.Hertz, 300)
		for k := 50; k < len(truths); k++ {
			truths[k] = speaker.Truth().Pitch
			speaker.Add(sound[k*hop:][:hop])
		}
		synth.NewHall(synth.Terminal, rate, seed).Add(sound, synth.LoudHall)
		_, reports := analyse(sound, rate)
		for k := range (len(reports) + 1) / 2 {
			report := reports[2*k]
			if frames++; math.Abs(float64(report.Pitch.Value-truths[k])) > 0.2*float64(truths[k]) {
				wrong++
			}
		}
	}
	if frames < 1190 || wrong > frames/10 {
		t.Errorf("%d of %d frames are wrong", wrong, frames)
	}
}

func TestVoiceQualityOfKnownPulses(t *testing.T) {
	// The mean size of the difference of two normal draws, in standard deviations.
	const step = 2 / math.SqrtPi
	random := rand.New(rand.NewPCG(5, 6))
	for _, deviation := range []float64{0.004, 0.015} {
		sound := make([]float32, 3*testRate)
		for at := 100.0; at < float64(len(sound)-400); at += 133 * (1 + deviation*random.NormFloat64()) {
			height := 0.3 * (1 + 4*deviation*random.NormFloat64())
			for i := int(at) + 1; i < int(at)+300; i++ {
				age := (float64(i) - at) / testRate
				sound[i] += float32(height * 1000 * age * math.Exp(-900*age) * math.Sin(2*math.Pi*700*age))
			}
		}
		s, _ := analyse(sound, testRate)
		if math.Abs(s.Jitter.Value/(step*deviation)-1) > 0.15 || math.Abs(s.Shimmer.Value/(step*4*deviation)-1) > 0.15 {
			t.Errorf("jitter %v and shimmer %v, want %.4f and 4 times that", s.Jitter, s.Shimmer, step*deviation)
		}
	}
	for _, hnr := range []float64{10, 25} {
		spread := 0.1 / math.Sqrt2 * math.Pow(10, -hnr/20)
		s, _ := analyse(generate(1, func(t float64) float64 { return buzz(200, 50)(t) + spread*random.NormFloat64() }), testRate)
		if math.Abs(float64(s.Harmonicity.Value)-hnr) > 1 {
			t.Errorf("HNR %v, want %g", s.Harmonicity, hnr)
		}
	}
}

func TestLevelsAndTimbre(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	note := func(slope float64) perception.Speech {
		s, _ := analyse(generate(3, func(t float64) float64 {
			noise := 0.001 * random.NormFloat64()
			if t < 1 || t > 2.5 {
				return noise
			}
			return noise + buzz(300, slope)(t)
		}), testRate)
		return s
	}
	sine, saw := note(50), note(1)
	if math.Abs(float64(sine.Loudness.Value)+23) > 0.5 || math.Abs(float64(sine.SNR.Value)-37) > 1.5 || math.Abs(float64(sine.Centroid.Value)-300) > 5 {
		t.Errorf("a sine of 300 Hz at -23 dB, over noise at -60: %v, SNR %v, centroid %v", sine.Loudness, sine.SNR, sine.Centroid)
	}
	if saw.Tilt.Value < sine.Tilt.Value+20 || saw.Cepstrum.Value == sine.Cepstrum.Value {
		t.Errorf("a sawtooth is no brighter than a sine: tilts %v and %v", saw.Tilt, sine.Tilt)
	}
}

func TestRhythm(t *testing.T) {
	// Two phrases of five syllables in 1.25 s, with 0.5 s between.
	vowel := synth.NewSpeaker(synth.RandomVoice(2), testRate, 2)
	vowel.Sustain(4 * time.Second)
	sound := make([]float32, 4*testRate)
	vowel.Add(sound)
	for i := range sound {
		at, envelope := float64(i)/testRate-0.5, 0.0
		if at > 0 && at < 1.25 || at > 1.75 && at < 3 {
			envelope = 0.55 - 0.45*math.Cos(2*math.Pi*4*at)
		}
		sound[i] *= float32(envelope)
	}
	synth.NewHall(synth.Ambience{Air: 1}, testRate, 2).Add(sound, synth.QuietHall-10)
	if s, _ := analyse(sound, testRate); math.Abs(s.Rate.Value-4) > 0.3 || s.Pauses.Value != 1 || math.Abs(s.Pausing.Value-1.0/6) > 0.04 {
		t.Errorf("rate %v, pauses %v, pausing %v", s.Rate, s.Pauses, s.Pausing)
	}
}

func TestNoVoiceIsUnknown(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	constant := func(x float64) []float32 { return generate(1, func(float64) float64 { return x }) }
	for name, test := range map[string]struct {
		sound []float32
		dead  bool // so that not even the level is known
	}{
		"silence": {constant(0), true}, "offset": {constant(0.4), true}, "stuck": {constant(-1), true},
		"NaN": {constant(math.NaN()), true}, "infinite": {constant(math.Inf(1)), true},
		"5 ms":  {generate(0.005, buzz(200, 1)), true},
		"30 ms": {generate(0.03, buzz(200, 1)), false},
		"hiss":  {generate(2, func(float64) float64 { return 0.1 * random.NormFloat64() }), false},
	} {
		for _, rate := range []frame.Hertz{testRate, 44100} {
			s, reports := analyse(test.sound, rate)
			if s.Pitch.Known() || s.Jitter.Known() || s.Loudness.Known() || Slurring(&s).Known() {
				t.Errorf("%s at %v Hz: %+v", name, rate, s)
			}
			if i := slices.IndexFunc(reports, func(v perception.Voice) bool {
				return v.Loudness.Known() || v.Speaking.Known() || v.Pitch.Known()
			}); test.dead && i >= 0 {
				t.Errorf("%s at %v Hz: %+v", name, rate, reports[i])
			}
		}
	}
	for _, rate := range []frame.Hertz{0, -1, 100, 1e9, frame.Hertz(math.NaN())} {
		if v := New(Options{}).Analyse(&frame.Audio{Rate: rate, Samples: constant(0.1)}); v != (perception.Voice{}) {
			t.Errorf("at %v Hz: %+v", rate, v)
		}
	}
}

func TestSpoiltSoundHasLowQuality(t *testing.T) {
	clean, _ := analyse(sentence(1, testRate), testRate)
	if clean.Jitter.Quality < 0.9 || clean.Clipping != perception.Observe(0.0, 1) {
		t.Fatalf("clean: %+v", clean)
	}
	for name, spoil := range map[string]func(i int, x float32) float32{
		"clipped":         func(_ int, x float32) float32 { return min(max(30*x, -1), 1) },
		"clipped earlier": func(_ int, x float32) float32 { return min(max(10*x, -0.3), 0.3) },
		"NaNs":            func(i int, x float32) float32 { return x * float32(min(i%1200, 1)) / float32(min(i%1200, 1)) },
		"zeroed blocks":   func(i int, x float32) float32 { return x * float32(min(i/160%7, 1)) },
	} {
		sound := sentence(1, testRate)
		for i, x := range sound {
			sound[i] = spoil(i, x)
		}
		if s, _ := analyse(sound, testRate); !(s.Jitter.Quality < 0.3 && s.Loudness.Quality < 0.3) || math.Abs(float64(s.Pitch.Value/clean.Pitch.Value)-1) > 0.1 {
			t.Errorf("%s: %+v", name, s)
		}
	}

	a, reports := recorder()
	sound := sentence(1, testRate)
	for at := 0; at < len(sound); at += 4 * 320 {
		play(a, sound[at:min(at+3*320, len(sound))], testRate, 320, frame.Seconds(float64(at)/testRate))
	}
	a.Flush()
	if s, last := a.Speech(), (*reports)[len(*reports)-1]; s.Jitter.Quality > 0.3 || last.Time != frame.Seconds(2.99) {
		t.Errorf("with every fourth block lost: jitter %v, last report at %v", s.Jitter, last.Time)
	}
}

func TestOffsetChangesNothing(t *testing.T) {
	sound := sentence(4, 48000)
	want, _ := analyse(sound, 48000)
	for i := range sound {
		sound[i] += 0.3
	}
	got, _ := analyse(sound, 48000)
	if math.Abs(float64(got.Pitch.Value-want.Pitch.Value)) > 1 || math.Abs(float64(got.SNR.Value-want.SNR.Value)) > 0.5 || got.Clipping != want.Clipping {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestBlockSizeChangesNothing(t *testing.T) {
	sound := sentence(2, 22050)
	_, want := analyse(sound, 22050)
	for _, size := range []int{1, 221, len(sound)} {
		a, got := recorder()
		play(a, sound, 22050, size, 0)
		if a.Flush(); !slices.Equal(*got, want) {
			t.Errorf("blocks of %d give other reports", size)
		}
	}
}

func TestLookAheadIsUnder200ms(t *testing.T) {
	for _, rate := range []frame.Hertz{8000, 48000} {
		a, reports := recorder()
		sound := sentence(3, rate)[:int(rate)]
		for i := range sound {
			now, before := frame.Seconds(float64(i)/float64(rate)), len(*reports)
			a.Analyse(&frame.Audio{Time: now, Rate: rate, Samples: sound[i : i+1]})
			if len(*reports) > before && now.Sub((*reports)[before].Time) > 200*time.Millisecond {
				t.Fatalf("at %v Hz, %v was reported at %v", rate, (*reports)[before].Time, now)
			}
		}
		if len(*reports) < 160 {
			t.Errorf("at %v Hz, %d reports in a second", rate, len(*reports))
		}
	}
}

func TestResetLeavesNothing(t *testing.T) {
	used, fresh := New(Options{}), New(Options{})
	used.Listen(0)
	play(used, sentence(5, 48000), 48000, 1000, 0)
	used.Flush()
	used.Reset()
	fresh.Analyse(&frame.Audio{Rate: 48000})
	if !reflect.DeepEqual(used, fresh) {
		t.Error("something of the speaker is still in memory")
	}
}

func TestNothingAllocates(t *testing.T) {
	a, sound, block := New(Options{}), sentence(6, 48000), frame.Audio{Rate: 48000}
	answers := 0
	allocations := testing.AllocsPerRun(3, func() {
		for range 2 {
			a.Listen(block.Time)
			block.Samples = sound
			a.Analyse(&block)
			a.Flush()
			if _, ok := a.Answer(); ok {
				answers++
			}
			block.Time = block.Time.Add(3 * time.Second)
		}
		a.Reset()
	})
	if allocations > 0 || answers != 8 {
		t.Errorf("%v allocations, %d answers", allocations, answers)
	}
}

func FuzzAnalyse(f *testing.F) {
	f.Add([]byte("\x00\x00\x40\x7f\x80\xc0"), uint32(16000), uint8(7), int8(0))
	f.Add([]byte{255, 1}, uint32(44100), uint8(200), int8(-20))
	f.Fuzz(func(t *testing.T, pattern []byte, rate uint32, hold uint8, exponent int8) {
		if len(pattern) == 0 {
			return
		}
		sound := make([]float32, 12000)
		for i := range sound {
			sound[i] = float32(math.Ldexp(float64(int8(pattern[i/(1+int(hold))%len(pattern)])), int(exponent)-7))
		}
		s, reports := analyse(sound, frame.Hertz(rate%50000))
		for _, v := range reports {
			if v.Pitch.Known() && !(v.Pitch.Value > 60 && v.Pitch.Value < 700) || !(v.Speaking.Quality >= 0 && v.Speaking.Quality <= 1) {
				t.Fatalf("%+v", v)
			}
		}
		if again := s; again != s { // Only NaN differs from itself.
			t.Fatalf("%+v", s)
		}
	})
}
