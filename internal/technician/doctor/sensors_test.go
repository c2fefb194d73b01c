package doctor

import (
	"math"
	"strings"
	"testing"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/uwb/xethru"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
)

// plugInRadar puts an emulated module behind a pseudo-terminal.
func (b *booth) plugInRadar(name string) {
	module := xethru.NewEmulator(drivers.NewRealClock(), func(dst *frame.Radar) {
		for bin := range dst.Bins {
			dst.Bins[bin] = complex(0.01, float32(dst.Time.Seconds()/1000))
		}
		dst.Bins[int((2-dst.FirstBin)/dst.BinSize)] = 1
	})
	module.Timeout = 0
	testenv.ServeSerial(b, b.path(name), module)
}

func TestALiveRadarIsIdentifiedAndRead(t *testing.T) {
	b := newBooth(t)
	b.plugInRadar("radar")
	e := b.prepare("sensors: {uwb: {driver: xethru, port: radar, fps: 10}}")
	var checks []Check
	// On a loaded machine the doctor is right to complain of late frames.
	testenv.Eventually(t, "the radar passes", func() bool {
		checks = e.checkSensors(t.Context())
		return checks[0].OK
	})
	findings{t, &Report{Checks: checks}}.says("sensor.uwb", "frames a second").says("signal.uwb", "echo is at 1.9")
}

func TestAPortWithNoRadarBehindItFails(t *testing.T) {
	b := newBooth(t)
	defer testenv.PlugIn(t, b.path("mute")).Close()
	b.examine(named+"sensors: {uwb: {driver: xethru, port: mute}}", "sensor.uwb").says("sensor.uwb", "cut its power")
}

func TestPlainlyWrongSignalsAndRatesFail(t *testing.T) {
	b := newBooth(t)
	for words, feed := range map[string]func(*sample) frame.Sensor{
		"Unmute": func(s *sample) frame.Sensor {
			s.Audio(&frame.Audio{Samples: make([]float32, 9)})
			return frame.AudioSensor
		},
		"Lower": func(s *sample) frame.Sensor {
			s.Audio(&frame.Audio{Samples: []float32{-1, 0.5}})
			return frame.AudioSensor
		},
		"No room": func(s *sample) frame.Sensor {
			s.Thermal(&frame.Thermal{Pixels: []frame.Celsius{200, frame.Celsius(math.NaN())}})
			return frame.ThermalSensor
		},
		"Uncover": func(s *sample) frame.Sensor {
			s.Picture(&frame.Picture{Format: frame.Grey, Width: 64, Height: 64, Stride: 64, Data: make([]byte, 64*64)})
			return frame.CameraSensor
		},
	} {
		var s sample
		if c := s.signal("signal", feed(&s)); c.OK || !strings.Contains(c.Fix, words) {
			t.Errorf("%s: %+v", words, c)
		}
	}
	e := b.prepare("sensors: {camera: {driver: v4l2}}")
	rate := func(fps frame.Hertz) Check { return e.checkRate("", frame.CameraSensor, "v4l2", fps) }
	if rate(14).Fix != "" || !rate(10).OK || rate(10).Fix == "" || rate(5).OK {
		t.Errorf("got %+v, %+v, %+v", rate(14), rate(10), rate(5))
	}
}
