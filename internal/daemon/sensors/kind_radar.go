package sensors

import (
	"path/filepath"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/drivers/uwb/xethru"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/radar"
)

// UWBConfig describes the radar.
type UWBConfig struct {
	Driver Driver       `yaml:"driver"`
	Path   string       `yaml:"path,omitempty"`
	Port   string       `yaml:"port,omitempty"`
	Baud   int          `yaml:"baud,omitempty"`
	FPS    int          `yaml:"fps,omitempty"`
	From   frame.Metres `yaml:"from_m,omitempty"`
	To     frame.Metres `yaml:"to_m,omitempty"`

	Zone radar.Zone `yaml:"zone,omitempty"`
	// Detector is a file that takes the built-in object detector's place.
	Detector string `yaml:"detector,omitempty"`
}

func (c *UWBConfig) resolve(s section) {
	s.check("zone", c.Zone.Validate())
	if c.Detector != "" && !filepath.IsAbs(c.Detector) {
		c.Detector = filepath.Join(s.dir, c.Detector)
	}
}

var radarKind = &kind[frame.Radar]{
	Kind: Kind{
		Sensor: frame.RadarSensor, Example: "xethru:/dev/ttyACM0",
		slots:       64, // a few seconds, since breathing is read from an unbroken series
		frozenAfter: frozenAfter,
	},
	drivers: []drivers.Descriptor[frame.Radar]{xethru.Driver, fileDriver(uwb.OpenFile)},
	parts:   func(f *frame.Radar) (*frame.Time, []byte) { return &f.Time, bytesOf(f.Bins) },
	flaw:    radarFlaw,
	deliver: Sink.Radar,
}

func radarFlaw(f *frame.Radar) string {
	var sum complex64
	for _, bin := range f.Bins {
		sum += bin
	}
	if len(f.Bins) == 0 || !finite(real(sum)+imag(sum)) {
		return "the echoes are not numbers"
	}
	return ""
}
