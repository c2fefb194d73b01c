package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/people"
	"example.org/edge-agent/perception/voice/synth"
)

const (
	audioRate    = 16000
	audioBlock   = 20 * time.Millisecond
	blockSamples = int(audioRate * audioBlock / time.Second)
	loopBlocks   = int(30 * time.Second / audioBlock)

	// The kiosk's loudspeaker is nearer to the microphone than any mouth.
	kioskGain     frame.Decibels = 3
	neighbourGain frame.Decibels = -10
	// fullEffect is the shift, in standard deviations, that the synthesiser's
	// strongest arousal or slurring stands for.
	fullEffect = 2.5
)

// microphone hears the hall, the kiosk's prompts, the traveller and the next
// booth.
type microphone struct {
	world *world
	clock *drivers.VirtualClock
	rand  *rand.Rand
	lost  uint64

	hall                        hallLoop
	kiosk, traveller, neighbour talker
}

// hallLoop records a hall the first time round, and then plays in a loop: a crowd
// costs more to synthesise than all the rest of a lane.
type hallLoop struct {
	hall   *synth.Hall
	blocks []*[blockSamples]float32 // at full scale
	next   int
}

func (t *hallLoop) add(dst []float32, level frame.Decibels) {
	if t.next == len(t.blocks) {
		t.blocks = append(t.blocks, new([blockSamples]float32))
		t.hall.Add(t.blocks[t.next][:], 0)
	}
	gain := float32(math.Pow(10, float64(level)/20))
	for i, sample := range t.blocks[t.next] {
		dst[i] += gain * sample
	}
	t.next = (t.next + 1) % loopBlocks
}

// talker synthesises one voice, which speaks for the length of each new span.
type talker struct {
	speaker *synth.Speaker
	voice   uint64
	spoken  people.Span
}

func (m *talker) add(dst *frame.Audio, voice uint64, span people.Span, manner synth.Manner) {
	if span != m.spoken && span.Holds(dst.Time) {
		if m.speaker == nil || m.voice != voice {
			m.speaker, m.voice = synth.NewSpeaker(synth.RandomVoice(voice), audioRate, voice), voice
		}
		m.speaker.Say(span.To.Sub(dst.Time), manner)
		m.spoken = span
	}
	if m.spoken.Holds(dst.Time) {
		m.speaker.Add(dst.Samples)
	}
}

func (m *microphone) Read(dst *frame.Audio) error {
	fault := m.world.faults[frame.AudioSensor]
	if fault == Dead {
		return drivers.ErrUnplugged
	}
	m.hear(dst)
	for fault == Flaky && m.rand.Float64() < flakyLoss {
		m.lost++
		m.hear(dst)
	}
	if fault == Frozen {
		clear(dst.Samples)
	}
	return nil
}

func (m *microphone) hear(dst *frame.Audio) {
	*dst = frame.Audio{Time: m.clock.Now(), Rate: audioRate, Samples: slices.Grow(dst.Samples[:0], blockSamples)[:blockSamples]}
	m.clock.Sleep(audioBlock)
	clear(dst.Samples)

	level := synth.QuietHall
	if m.world.faults[frame.AudioSensor] == Noisy {
		level = synth.LoudHall
	}
	m.hall.add(dst.Samples, level)
	v := m.world.visit
	m.kiosk.add(dst, 0, m.world.prompt, synth.Manner{Gain: kioskGain})
	m.traveller.add(dst, v.Seed, v.Speech, synth.Manner{Arousal: v.Arousal / fullEffect, Slurring: v.Slurring / fullEffect})
	m.neighbour.add(dst, ^v.Seed, v.NeighbourSpeech, synth.Manner{Gain: neighbourGain})
}

func (m *microphone) Lost() uint64 { return m.lost }
func (*microphone) Close() error   { return nil }
func (*microphone) String() string { return "simulated microphone" }
