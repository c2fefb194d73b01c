package voice

import (
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/voice/synth"
)

// kiosk is an analyser in a hall, with a traveller and one other speaker.
type kiosk struct {
	*Analyser
	traveller, other *synth.Speaker
	hall             *synth.Hall
	noise            frame.Decibels
	block            frame.Audio
}

func newKiosk(seed uint64) *kiosk {
	return &kiosk{
		Analyser:  New(Options{}),
		traveller: synth.NewSpeaker(synth.RandomVoice(seed), testRate, seed),
		other:     synth.NewSpeaker(synth.RandomVoice(seed+100), testRate, seed),
		hall:      synth.NewHall(synth.Terminal, testRate, seed),
		noise:     synth.QuietHall,
		block:     frame.Audio{Rate: testRate, Samples: make([]float32, testRate/50)},
	}
}

func (k *kiosk) wait(d time.Duration) (answers []perception.Answer) {
	for end := k.block.Time.Add(d); k.block.Time < end; k.block.Time = k.block.Time.Add(20 * time.Millisecond) {
		clear(k.block.Samples)
		k.traveller.Add(k.block.Samples)
		k.other.Add(k.block.Samples)
		k.hall.Add(k.block.Samples, k.noise)
		k.Analyse(&k.block)
		if answer, ok := k.Answer(); ok {
			answers = append(answers, answer)
		}
	}
	return answers
}

// ask has the traveller answer after 0.7 s.
func (k *kiosk) ask(t *testing.T, length time.Duration, manner synth.Manner) perception.Answer {
	t.Helper()
	k.Listen(k.block.Time)
	answers := k.wait(700 * time.Millisecond)
	answers = append(answers, k.wait(k.traveller.Say(length, manner)+1600*time.Millisecond)...)
	if len(answers) != 1 {
		t.Fatalf("%d answers, want 1", len(answers))
	}
	return answers[0]
}

func TestOneAnswerForEachQuestion(t *testing.T) {
	k := newKiosk(1)
	k.Listen(0)
	if answers := k.wait(5 * time.Second); len(answers) > 0 {
		t.Fatalf("the hall answered: %+v", answers)
	}
	first := k.ask(t, 2*time.Second, synth.Manner{})
	if (first.Delay.Value-700*time.Millisecond).Abs() > 150*time.Millisecond || first.Arousal.Known() || first.Change != (perception.SpeechChange{}) {
		t.Errorf("first: %+v", first)
	}
	if answers := k.wait(k.traveller.Say(time.Second, synth.Manner{}) + 2*time.Second); len(answers) > 0 {
		t.Errorf("an answer to no question: %+v", answers)
	}
	if short := k.ask(t, 300*time.Millisecond, synth.Manner{}); !short.Arousal.Known() || !short.Change.Delay.Known() || short.Slurring.Known() {
		t.Errorf("one word: %+v", short)
	}
	k.Reset()
	if next := k.ask(t, time.Second, synth.Manner{Arousal: 1}); next.Arousal.Known() {
		t.Errorf("compared with the last traveller: %+v", next)
	}
}

func TestEndlessReplyIsCut(t *testing.T) {
	k := newKiosk(2)
	k.Listen(0)
	k.traveller.Say(time.Minute, synth.Manner{})
	if answers := k.wait(longestReply + time.Second); len(answers) != 1 {
		t.Errorf("%d answers", len(answers))
	}
}

func TestKioskDoesNotHearItself(t *testing.T) {
	k := newKiosk(3)
	k.wait(time.Second)
	k.Listen(k.block.Time)
	k.Ignore(k.block.Time)
	if answers := k.wait(k.other.Say(3*time.Second, synth.Manner{Gain: 12})); len(answers) > 0 || k.Speech().Duration > 0 {
		t.Fatalf("heard %v of the prompt: %+v", k.Speech().Duration, answers)
	}
	if answer := k.ask(t, 2*time.Second, synth.Manner{}); answer.Delay.Value < 600*time.Millisecond || answer.Speech.Loudness.Value > synth.NormalLevel+4 {
		t.Errorf("%+v", answer)
	}
}

func TestNextBoothIsLeftOut(t *testing.T) {
	k := newKiosk(4)
	k.Listen(0)
	if answers := k.wait(k.other.Say(4*time.Second, synth.Manner{Gain: -20}) + 2*time.Second); len(answers) > 0 {
		t.Fatalf("from outside the zone: %+v", answers)
	}
	k.ask(t, 2*time.Second, synth.Manner{Gain: 8})
	k.Listen(k.block.Time)
	if answers := k.wait(k.other.Say(4*time.Second, synth.Manner{Gain: -8}) + 2*time.Second); len(answers) > 0 {
		t.Errorf("far fainter than the traveller: %+v", answers)
	}
}

func TestBeepIsNoAnswer(t *testing.T) {
	a := New(Options{})
	a.Listen(0)
	play(a, generate(3, func(t float64) float64 {
		if t < 0.5 || t > 1.5 {
			return 0
		}
		return buzz(440, 50)(t)
	}), testRate, 320, 0)
	if answer, ok := a.Answer(); ok || a.Speech().Duration == 0 {
		t.Errorf("heard %v, answer %+v", a.Speech().Duration, answer)
	}
}

func TestCuesFollowTheMannerAndNotTheNoise(t *testing.T) {
	speakers := uint64(12)
	if testenv.Race {
		speakers = 3
	}
	var calm, aroused, noisy, sober, slurred []float64
	for seed := range speakers {
		k := newKiosk(10 + seed)
		ask := func(manner synth.Manner) perception.Answer { return k.ask(t, 3*time.Second, manner) }
		sober = append(sober, float64(ask(synth.Manner{}).Slurring.Value))
		calm = append(calm, float64(ask(synth.Manner{}).Arousal.Value))
		aroused = append(aroused, float64(ask(synth.Manner{Arousal: 1}).Arousal.Value))
		slurred = append(slurred, float64(ask(synth.Manner{Slurring: 0.8}).Slurring.Value))
		k.noise = synth.LoudHall
		k.wait(3 * time.Second)
		answer := ask(synth.Manner{})
		if noisy = append(noisy, float64(answer.Arousal.Value)); answer.Change.Jitter.Known() && answer.Speech.SNR.Value < 19 {
			t.Errorf("jitter was compared at an SNR of %v", answer.Speech.SNR)
		}
	}
	mean := func(values []float64) float64 { return stat.Mean(values, nil) }
	t.Logf("arousal: calm %.2f, aroused %.2f, in noise %.2f; slurring: sober %.2f, slurred %.2f", calm, aroused, noisy, sober, slurred)
	if math.Abs(mean(calm)) > 0.7 || mean(aroused) < 1.5 || mean(noisy) > 0.3 || math.Abs(mean(sober)) > 0.7 || mean(slurred) < mean(sober)+0.8 {
		t.Fail()
	}
}

func TestZoneValidation(t *testing.T) {
	for zone, key := range map[Zone]string{
		{}: "", {MinLevel: -50, MinSNR: 3}: "",
		{MinLevel: 40}: "min_level_db", {MinLevel: -200}: "min_level_db", {MinSNR: -1}: "min_snr_db", {MinSNR: frame.Decibels(math.NaN())}: "min_snr_db",
	} {
		if err := zone.Validate(); (err == nil) != (key == "") || err != nil && !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%+v: %v", zone, err)
		}
	}
}
