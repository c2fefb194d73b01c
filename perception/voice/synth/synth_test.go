package synth

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.org/edge-agent/frame"
)

func levelOf(sound []float32) frame.Decibels {
	power := 0.0
	for _, x := range sound {
		power += float64(x * x)
	}
	return frame.Decibels(10 * math.Log10(power/float64(len(sound))))
}

func Example() {
	speaker := NewSpeaker(RandomVoice(1), 16000, 1)
	hall := NewHall(Terminal, 16000, 1)
	speaker.Say(2*time.Second, Manner{Arousal: 0.5})
	block := make([]float32, 320)
	speaker.Add(block)
	hall.Add(block, QuietHall)
	fmt.Println(speaker.Truth().Speaking)
	// Output: true
}

func TestLevelsAreAsAsked(t *testing.T) {
	for seed := range uint64(9) {
		rate := []frame.Hertz{8000, 16000, 48000}[seed%3]
		speaker := NewSpeaker(RandomVoice(seed), rate, seed)
		sound := make([]float32, int(speaker.Say(5*time.Second, Manner{}).Seconds()*float64(rate)))
		speaker.Add(sound)
		spoken := levelOf(sound)
		clear(sound)
		NewHall(Terminal, rate, seed).Add(sound, LoudHall)
		if hall := levelOf(sound); !(math.Abs(float64(spoken-NormalLevel)) < 4 && math.Abs(float64(hall-LoudHall)) < 3) {
			t.Errorf("seed %d at %v Hz: speech at %.1f dB, hall at %.1f dB", seed, rate, spoken, hall)
		}
	}
}

func TestBlockSizeDoesNotMatter(t *testing.T) {
	render := func(size int) []float32 {
		speaker, hall := NewSpeaker(RandomVoice(3), 16000, 3), NewHall(Terminal, 16000, 3)
		speaker.Say(time.Second, Manner{Slurring: 1})
		sound := make([]float32, 32000)
		for block := range slices.Chunk(sound, size) {
			speaker.Add(block)
			hall.Add(block, QuietHall)
		}
		if speaker.Busy() {
			t.Error("a second of speech is not over after two")
		}
		return sound
	}
	if !slices.Equal(render(7), render(4096)) {
		t.Error("the sound depends on the size of the blocks")
	}
}

func BenchmarkSecondOfSpeechInAHall(b *testing.B) {
	speaker, hall, sound := NewSpeaker(RandomVoice(1), 16000, 1), NewHall(Terminal, 16000, 1), make([]float32, 16000)
	for b.Loop() {
		speaker.Say(time.Second, Manner{})
		speaker.Add(sound)
		hall.Add(sound, QuietHall)
	}
}
