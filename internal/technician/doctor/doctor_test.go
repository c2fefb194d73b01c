package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/drivers/audio"
	"example.org/edge-agent/drivers/thermal"
	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
)

const (
	named      = "site: yyc\nbooth: lane-1\nconsole: {listen: off}\n"
	recordings = `sensors:
  audio: {driver: file, path: voice.wav}
  thermal: {driver: file, path: thermal.npz}
  camera: {driver: file, path: grey.pgm}
  uwb: {driver: file, path: radar.npz}
`
)

// booth is a folder with a config and a second of each recording.
type booth struct {
	*testing.T
	dir     string
	options Options
}

type boardClock struct{ set bool }

func (boardClock) Wall() time.Time        { return time.Now() }
func (boardClock) Elapsed() time.Duration { return 0 }
func (boardClock) Synchronised() bool     { return false }
func (c boardClock) KeepsTime() bool      { return c.set }

func newBooth(t *testing.T) *booth {
	t.Parallel()
	b := &booth{T: t, dir: t.TempDir()}
	b.options = Options{Config: b.path("config.yaml"), Version: "test", System: boardClock{set: true}}
	sound, heat, echoes := audio.NewWriter(b.path("voice.wav")), thermal.NewWriter(b.path("thermal.npz")), uwb.NewWriter(b.path("radar.npz"))
	for i := range 10 {
		at, drift := frame.Seconds(float64(i)/10), float32(i)/100
		b.must(sound.Write(&frame.Audio{Time: at, Rate: 16000, Samples: slices.Repeat([]float32{0.1, -0.1}, 800)}))
		b.must(heat.Write(&frame.Thermal{Time: at, Width: 8, Height: 8, Pixels: slices.Repeat([]frame.Celsius{20, frame.Celsius(21 + drift)}, 32)}))
		bins := slices.Repeat([]complex64{complex(0.1, drift)}, 40)
		bins[20] = 1
		b.must(echoes.Write(&frame.Radar{Time: at, Bins: bins, Baseband: true, BinSize: 0.05, Carrier: 7.29e9}))
	}
	b.must(errors.Join(sound.Close(), heat.Close(), echoes.Close()))
	b.write("grey.pgm", "P5 64 64 255\n"+strings.Repeat("\x80", 64*64))
	return b
}

func (b *booth) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *booth) path(name string) string { return filepath.Join(b.dir, name) }

func (b *booth) write(name, text string) {
	b.must(os.MkdirAll(filepath.Dir(b.path(name)), 0o700))
	b.must(os.WriteFile(b.path(name), []byte(text), 0o600))
}

// examine demands that exactly these checks fail, apart from those that they
// block, and that each failure has a fix.
func (b *booth) examine(config string, failures ...string) findings {
	b.Helper()
	b.write("config.yaml", config)
	report := Examine(b.Context(), b.options)
	var got []string
	for _, c := range report.Checks {
		if !c.OK && c.Detail != "not tried" {
			got = append(got, c.Name)
		}
		if c.Detail == "" || !c.OK && c.Fix == "" {
			b.Errorf("incomplete: %+v", c)
		}
	}
	if !slices.Equal(got, failures) || len(failures) == 0 && len(report.Failed()) > 0 {
		b.Errorf("%v failed, want %v: %+v", got, failures, report.Checks)
	}
	return findings{b.T, report}
}

type findings struct {
	t *testing.T
	*Report
}

func (f findings) says(name, words string) findings {
	f.t.Helper()
	if !slices.ContainsFunc(f.Checks, func(c Check) bool { return c.Name == name && strings.Contains(c.Detail+" "+c.Fix, words) }) {
		f.t.Errorf("%s does not say %q: %+v", name, words, f.Checks)
	}
	return f
}

func TestOneFaultHidesNoOther(t *testing.T) {
	b := newBooth(t)
	b.write("state", "a file")
	b.options.System = boardClock{}
	defer testenv.PlugIn(t, b.path("reader")).Close()
	b.examine(named+`model: gone.yaml
face: {weights: nowhere}
sensors:
  audio: {driver: file, path: gone.wav}
  thermal: {driver: mlx90640, i2c: nonsense}
  camera: {driver: file, path: grey.pgm}
  uwb: {driver: xethru, port: unplugged}
  document: {driver: serial, port: reader}
`, "config", "sensor.audio", "sensor.uwb", "weights", "model", "clock", "disk").
		says("config", "config.yaml:8").says("sensor.audio", "gone.wav").says("sensor.thermal", "Mend config first").
		says("signal.camera", "50%").says("sensor.uwb", "Check the cable").says("sensor.document", "the port opens")

	b.options.System = boardClock{set: true}
	b.examine("\tsite: yyc", "config").says("config", "tab").says("clock", "from the system")
}

// prepare returns a checker of a board whose files are in the booth's folder.
func (b *booth) prepare(config string) *checker {
	b.write("config.yaml", config)
	e := &checker{Options: b.options}
	e.Root = b.dir
	if c := e.readConfig(); !c.OK {
		b.Fatal(c)
	}
	return e
}
