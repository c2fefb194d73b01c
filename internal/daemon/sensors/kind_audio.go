package sensors

import (
	"time"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/audio"
	"example.org/edge-agent/drivers/audio/alsa"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice"
)

// AudioConfig describes the microphone.
type AudioConfig struct {
	Driver  Driver      `yaml:"driver"`
	Path    string      `yaml:"path,omitempty"`
	Card    string      `yaml:"card,omitempty"`
	Device  int         `yaml:"device,omitempty"`
	Channel int         `yaml:"channel,omitempty"`
	Rate    frame.Hertz `yaml:"rate,omitempty"`
	Zone    voice.Zone  `yaml:"zone,omitempty"`
}

func (c *AudioConfig) resolve(s section) { s.check("zone", c.Zone.Validate()) }

var audioKind = &kind[frame.Audio]{
	Kind: Kind{
		Sensor: frame.AudioSensor, Example: "alsa:CARD",
		slots:       100,              // two seconds, since sound must have no gaps
		frozenAfter: 10 * time.Second, // A noise gate may turn a pause into exact zeros.
	},
	drivers: []drivers.Descriptor[frame.Audio]{alsa.Driver, fileDriver(audio.OpenFile)},
	parts:   func(f *frame.Audio) (*frame.Time, []byte) { return &f.Time, bytesOf(f.Samples) },
	flaw:    audioFlaw,
	deliver: Sink.Audio,
}

// audioFlaw tells random bits, as from a floating data line, from a shout. Both
// are near full scale, but sound changes little from one sample to the next.
func audioFlaw(f *frame.Audio) string {
	var power, change, previous float32
	for _, sample := range f.Samples {
		power += sample * sample
		change += (sample - previous) * (sample - previous)
		previous = sample
	}
	switch {
	case len(f.Samples) == 0 || !finite(power):
		return "the samples are not numbers"
	case power > 0.2*float32(len(f.Samples)) && change > 1.5*power:
		return "the samples are random bits"
	}
	return ""
}
