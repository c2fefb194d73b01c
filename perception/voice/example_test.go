package voice_test

import (
	"fmt"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice"
	"example.org/edge-agent/perception/voice/synth"
)

// A traveller answers two questions, the second in some agitation.
func Example() {
	const rate = 16000
	traveller := synth.NewSpeaker(synth.RandomVoice(1), rate, 1)
	hall := synth.NewHall(synth.Terminal, rate, 1)
	block := frame.Audio{Rate: rate, Samples: make([]float32, rate/50)}

	analyser := voice.New(voice.Options{})
	for _, manner := range []synth.Manner{{}, {Arousal: 1}} {
		analyser.Listen(block.Time)
		for i := range 250 {
			if i == 25 {
				traveller.Say(3*time.Second, manner)
			}
			clear(block.Samples)
			traveller.Add(block.Samples)
			hall.Add(block.Samples, synth.QuietHall)

			analyser.Analyse(&block)
			if answer, ok := analyser.Answer(); ok {
				fmt.Println("compared:", answer.Arousal.Known(), "aroused:", answer.Arousal.Value > 1)
			}
			block.Time = block.Time.Add(20 * time.Millisecond)
		}
	}
	analyser.Reset()
	// Output:
	// compared: false aroused: false
	// compared: true aroused: true
}
