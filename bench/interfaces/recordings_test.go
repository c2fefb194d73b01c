package interfaces

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.org/edge-agent/drivers/thermal"
	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/internal/technician/recording"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/voice/synth"
)

// voice writes voice.wav: someone talks in a hall, at 48 kHz.
func (d workdir) voice(seconds int) {
	const rate = 48_000
	hall, talker := synth.NewHall(synth.Terminal, rate, 1), synth.NewSpeaker(synth.RandomVoice(1), rate, 1)
	d.check(recording.RenderSound(d.path("voice.wav"), rate, time.Duration(seconds)*time.Second, func(block *frame.Audio) {
		if block.Time.Sub(0)%(5*time.Second) == time.Second {
			talker.Say(3*time.Second, synth.Manner{})
		}
		hall.Add(block.Samples, synth.QuietHall)
		talker.Add(block.Samples)
	}))
}

// visit writes a recording in which someone walks up and stays.
func visit[F frame.Frame](d workdir, file recording.Writer[F], seconds int, rate frame.Hertz, render func(*F, frame.Time, []body.Person)) {
	people := []body.Person{body.Adult(d.rng, body.Entrance)}
	d.check(recording.Render(file, rate, time.Duration(seconds)*time.Second, func(dst *F, at frame.Time) {
		people[0].WalkTo(body.Kiosk, 1/float64(rate))
		render(dst, at, people)
	}))
}

// heat writes thermal.npz, as from a Lepton 3.5.
func (d workdir) heat(seconds int) {
	visit(d, thermal.NewWriter(d.path("thermal.npz")), seconds, 8.7, render.NewThermal(render.ThermalOptions{}).Render)
}

// radar writes radar.npz, at 20 frames a second.
func (d workdir) radar(seconds int) {
	visit(d, uwb.NewWriter(d.path("radar.npz")), seconds, 20, render.NewRadar(render.RadarOptions{Far: 5}).Render)
}

// radarTrial writes recordings of people who stand, with an object and without.
func (d workdir) radarTrial(people int) {
	for i := range people {
		person, folder := body.Adult(d.rng, body.Kiosk), "clear"
		if i%2 == 0 {
			person.Object, folder = body.Concealed(d.rng), "carrying"
		}
		radar, file := render.NewRadar(render.RadarOptions{Far: 1.6, Seed: uint64(i)}), uwb.NewWriter(d.path(fmt.Sprintf("%s/%d.npz", folder, i)))
		d.check(recording.Render(file, 20, 5*time.Second, func(dst *frame.Radar, at frame.Time) { radar.Render(dst, at, []body.Person{person}) }))
	}
}

// replay writes a recording from each of three sensors, and their config.
func (d workdir) replay(seconds int) {
	d.voice(seconds)
	d.heat(seconds)
	d.radar(seconds)
	d.write("booth.yaml", `console: {listen: "off"}
sensors:
  audio: {driver: file, path: voice.wav}
  thermal: {driver: file, path: thermal.npz}
  uwb: {driver: file, path: radar.npz}
`)
}

// photographs links real portraits into photos/, and the face weights to where
// the commands look for them. No face is ever synthesised.
func (d workdir) photographs(count int) {
	d.check(os.Symlink(testenv.Weights(d), d.path("build/weights")))
	paths, err := filepath.Glob(testenv.RefData(d, "faces", "london", "neutral", "*.jpg"))
	d.check(err)
	for i := range count {
		d.check(os.Symlink(paths[i%len(paths)], d.path(fmt.Sprintf("photos/%d.jpg", i))))
	}
}
