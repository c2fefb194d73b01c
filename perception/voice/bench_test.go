package voice

import (
	"fmt"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice/synth"
)

// BenchmarkSecond reports the time taken by one second of sound, in 20 ms blocks.
func BenchmarkSecond(b *testing.B) {
	for _, rate := range []frame.Hertz{16000, 44100, 48000} {
		for _, state := range []string{"speech", "hall", "ignored"} {
			b.Run(fmt.Sprint(state, "/", rate), func(b *testing.B) {
				const seconds = 10
				sound, analyser := make([]float32, seconds*int(rate)), New(Options{})
				synth.NewHall(synth.Terminal, rate, 1).Add(sound, synth.QuietHall)
				switch state {
				case "speech":
					speaker := synth.NewSpeaker(synth.RandomVoice(1), rate, 1)
					speaker.Say(seconds*time.Second, synth.Manner{})
					speaker.Add(sound)
				case "ignored":
					analyser.Ignore(0)
				}
				block, size, n := frame.Audio{Rate: rate}, int(rate)/50, 0
				for b.Loop() {
					for range 50 {
						block.Time, block.Samples = frame.Seconds(float64(n)/50), sound[n%(50*seconds)*size:][:size]
						analyser.Analyse(&block)
						n++
					}
				}
			})
		}
	}
}
