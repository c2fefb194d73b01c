// Package footprint measures a whole booth's memory, CPU time and latency, for
// "doctor --bench" and the booth's benchmark.
//
// A [Trial] writes a [Scene] as recordings of four sensors at full rate, and starts
// "edge-agent run" on them as a separate [Process]. It then acts as the kiosk's host in
// real time, through the phases of a [Plan], and returns the [Figures] that the kernel
// kept for that process.
//
// The measured booth has its own state folder, console and broker, and opens no
// device, so it can run beside the real one.
package footprint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.org/edge-agent/uplink/message"
)

// Plan is how long each part of a trial lasts.
type Plan struct {
	Settle   time.Duration // the analysers learn the room; only memory counts
	Empty    time.Duration
	Crossing time.Duration // whole crossings, one after another
	Rush     time.Duration // many very short crossings, to measure the summary's delay
}

// Length returns how long a trial takes.
func (p Plan) Length() time.Duration { return p.Settle + p.Empty + p.Crossing + p.Rush }

// Trial is one measurement.
type Trial struct {
	Plan
	Program string // the path of edge-agent
	Scene   Scene
	// Settings is more lines for the config, such as its "face" section.
	Settings string
	// Radar, if set, is that sensor's config, in place of the scene's recording.
	Radar string
	// Broker is the "broker" section. Summaries yields each one that its
	// subscriber gets. Without them a stand-in on loopback is both.
	Broker    string
	Summaries <-chan Arrival
	// Yield gives the booth on trial a low priority.
	Yield bool
}

// Arrival is a summary at a subscriber.
type Arrival struct {
	At      time.Time
	Payload []byte
}

// Megabytes are of a million bytes.
type Megabytes float64

// Percent is a share of one core.
type Percent float64

// Figures are what a trial found.
type Figures struct {
	Ready           time.Duration
	Memory          Megabytes // resident, at its peak
	Empty, Crossing Percent
	// Delays are from the host's last call to the summary at the subscriber, in
	// rising order. The journal is in memory, so they hold no sync.
	Delays []time.Duration
	// Matched counts the whole crossings in which the face matched its portrait.
	Matched int
	// Sensors is their health after the whole crossings.
	Sensors map[string]message.SensorHealth
}

// Delay returns a percentile of the delays.
func (f *Figures) Delay(percentile int) time.Duration {
	return f.Delays[(len(f.Delays)*percentile+99)/100-1]
}

// Run carries out the trial, and leaves nothing behind.
func (t Trial) Run(ctx context.Context) (f Figures, err error) {
	dir, err := os.MkdirTemp("/dev/shm", "edge-agent-bench-")
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if t.Broker == "" {
		broker, err := listen()
		if err != nil {
			return f, err
		}
		defer broker.Close()
		t.Broker, t.Summaries = broker.config(), broker.summaries
	}
	config, err := t.Prepare(dir)
	if err != nil {
		return f, err
	}
	booth, err := Start(ctx, t.Program, config, t.Yield)
	if err != nil {
		return f, err
	}
	f, err = t.measure(ctx, booth)
	return f, errors.Join(err, booth.Stop())
}

// Prepare writes the recordings and their config into a folder, and returns the
// config's path.
func (t Trial) Prepare(dir string) (string, error) {
	if t.Radar == "" {
		t.Radar = "{driver: file, path: " + radarFile + "}"
	}
	// Everyone is interviewed, so that the voice is analysed too.
	text := fmt.Sprintf(`site: bench
booth: bench
console: {listen: "127.0.0.1:0"}
screening: {always: [question]}
broker: %s
sensors:
  audio: {driver: file, path: %s}
  thermal: {driver: file, path: %s}
  camera: {driver: file, path: %s}
  uwb: %s
%s`, t.Broker, audioFile, thermalFile, cameraFolder, t.Radar, t.Settings)
	const spare = 3 * time.Second // for the last calls of a slow board
	path := filepath.Join(dir, "config.yaml")
	return path, errors.Join(os.WriteFile(path, []byte(text), 0o600), t.Scene.record(dir, t.Settle+t.Empty, t.Length()+spare))
}

func (t Trial) measure(ctx context.Context, booth *Process) (f Figures, err error) {
	h := &host{address: booth.console, portrait: t.Scene.Portrait, summaries: t.Summaries}
	arrival := time.Now().Add(t.Settle + t.Empty)
	f.Ready = booth.Ready
	if err := sleep(ctx, t.Settle); err != nil {
		return f, err
	}
	if f.Empty, err = booth.load(func() error { return sleep(ctx, time.Until(arrival)) }); err != nil {
		return f, err
	}
	if f.Crossing, err = booth.load(func() error { return h.screen(ctx, t.Crossing) }); err != nil {
		return f, err
	}
	health, err := h.health(ctx)
	if err != nil {
		return f, err
	}
	f.Matched, f.Sensors = h.matched, health.Sensors
	if f.Delays, err = h.rush(ctx, t.Rush); err != nil {
		return f, err
	}
	slices.Sort(f.Delays)
	f.Memory, err = booth.peakMemory()
	return f, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
