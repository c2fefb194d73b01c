package sensors

import (
	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/document"
	"example.org/edge-agent/frame"
)

// DocumentConfig describes the document reader.
type DocumentConfig struct {
	Driver  Driver `yaml:"driver"`
	Path    string `yaml:"path,omitempty"`
	Port    string `yaml:"port,omitempty"`
	Baud    int    `yaml:"baud,omitempty"`
	Framing string `yaml:"framing,omitempty"`
}

var documentKind = &kind[frame.Document]{
	Kind:    Kind{Sensor: frame.DocumentSensor, Example: "serial:/dev/ttyUSB0", OnDemand: true, slots: 4, stampedOnArrival: true},
	drivers: []drivers.Descriptor[frame.Document]{document.Driver, fileDriver(document.OpenFile)},
	parts:   func(f *frame.Document) (*frame.Time, []byte) { return &f.Time, nil },
	flaw:    func(*frame.Document) string { return "" }, // The driver has parsed it.
	deliver: Sink.Document,
}
