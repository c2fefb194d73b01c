package perceive

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"example.org/edge-agent/drivers/thermal"
	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/internal/technician/recording"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/heat"
	"example.org/edge-agent/perception/radar"
	"example.org/edge-agent/perception/voice/synth"
)

func TestTheTypicalReadingLeavesOutTheWildAndTheUnknown(t *testing.T) {
	var r readings
	if r.typical() != nil || r.last() != nil {
		t.Error("no readings gave a number")
	}
	for _, o := range []perception.Observation[float64]{{Value: 90, Quality: 1}, {Value: 4, Quality: 1}, {Value: -50, Quality: 1}, {Value: 6, Quality: 1}, {Value: 7}} {
		addReading(&r, moment{kept: true}, o)
	}
	if each := r.each(); *r.typical() != 5 || *r.last() != 6 || *each[0] != 90 || each[4] != nil {
		t.Errorf("typical %v, last %v, each %v", *r.typical(), *r.last(), each)
	}
}

func TestALongRecordingIsSummedUpInBoundedMemory(t *testing.T) {
	const frames = 20 * mostSampled
	var log radarSummary
	for i := range frames {
		rising := frame.Metres(i+1) / frames
		log.addReport(perception.Radar{Present: perception.Observe(true, 1), Range: perception.Observe(rising, 1)})
	}
	r := &log.Range
	if held := len(r.sample) + len(r.X) + len(log.track); held > mostSampled {
		t.Errorf("%d numbers are held for %d frames", held, frames)
	}
	if typical, last := *r.typical(), *r.last(); typical != 0.5 || last != 1 {
		t.Errorf("an even rise from 0 to 1 is typically %v, and ends at %v", typical, last)
	}
}

func TestPresence(t *testing.T) {
	frames := map[rune]perception.Observation[bool]{'y': {Value: true, Quality: 0.8}, 'n': {Quality: 1}}
	for history, want := range map[string]string{"??": "unknown 0 0", "?nnn": "no 0.75 0", "ny?yn": "yes 0.8 1", "yny": "yes 0.8 2"} {
		var a presence
		for _, seen := range history {
			a.add(0, frames[seen])
		}
		if got := fmt.Sprint(a.verdict(), " ", a.Quality, " ", a.Visits); got != want {
			t.Errorf("%s: got %s, want %s", history, got, want)
		}
	}
}

// BenchmarkRecording sums up a traveller's usual time at the kiosk, and ten times it.
func BenchmarkRecording(b *testing.B) {
	people := []body.Person{body.Adult(rand.New(rand.NewPCG(1, 1)), body.Kiosk)}
	for _, seconds := range []int{10, 100} {
		path, length := filepath.Join(b.TempDir(), "recording"), time.Duration(seconds)*time.Second
		run := func(name string, prepare func() error, summarise func() (Summary, error)) {
			b.Run(fmt.Sprintf("%s/%ds", name, seconds), func(b *testing.B) {
				if err := prepare(); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if _, err := summarise(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("voice", func() error {
			const rate = 48000
			speaker := synth.NewSpeaker(synth.RandomVoice(1), rate, 1)
			speaker.Say(length, synth.Manner{})
			return recording.RenderSound(path, rate, length, func(f *frame.Audio) { speaker.Add(f.Samples) })
		}, func() (Summary, error) { return new(VoiceOptions).Voice(b.Context(), path, Detail{}) })
		run("heat", func() error {
			camera := render.NewThermal(render.ThermalOptions{Width: 120, Height: 160})
			return recording.Render(thermal.NewWriter(path), 9, length, func(f *frame.Thermal, at frame.Time) { camera.Render(f, at, people) })
		}, func() (Summary, error) { return Heat(b.Context(), path, 0, heat.Options{}, Detail{}) })
		run("radar", func() error {
			sensor := render.NewRadar(render.RadarOptions{})
			return recording.Render(uwb.NewWriter(path), 20, length, func(f *frame.Radar, at frame.Time) { sensor.Render(f, at, people) })
		}, func() (Summary, error) { return Radar(b.Context(), path, radar.Options{}, Detail{}) })
	}
}
