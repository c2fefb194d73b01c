package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/sensors"
)

// Device is a sensor's entry in a config. The zero value is no sensor.
type Device struct {
	Driver sensors.Driver
	drivers.Found
}

// String returns the entry in YAML, or "none".
func (d Device) String() string {
	if d.Driver == "" {
		return None
	}
	entry := []string{"driver: " + string(d.Driver)}
	for _, key := range d.Keys {
		entry = append(entry, key.String())
	}
	return "{" + strings.Join(entry, ", ") + "}"
}

// None is the name of no sensor.
const None = "none"

// Name returns the device that a person names as DRIVER, DRIVER:WHERE or "none".
// A driver by itself means the first such device that was found, if any was.
func (f Findings) Name(sensor frame.Sensor, name string) (d Device, err error) {
	word, where, placed := strings.Cut(name, ":")
	d.Driver = sensors.Driver(strings.ToLower(word))
	kind, found := sensors.KindOf(sensor), f.Devices[sensor]
	driver := kind.Driver(d.Driver)
	for other := range frame.NumSensors { // Saving explains that another sensor's driver will not do.
		driver = cmp.Or(driver, sensors.KindOf(other).Driver(d.Driver))
	}
	switch i := slices.IndexFunc(found, func(other Device) bool { return other.Driver == d.Driver }); {
	case d.Driver == None:
		return Device{}, nil
	case driver == nil:
		return Device{}, fmt.Errorf("%q is not a driver; write one such as %s, or none", word, kind.Example)
	case !placed && i >= 0:
		return found[i], nil
	case !placed:
		return d, nil
	}
	place := driver.Keys[0].Info()
	if place.Role == drivers.FilePath || place.Role == drivers.DevicePath {
		where = absolute(where)
	}
	if d.Keys = []drivers.Entry{drivers.TextEntry(place.Name, where)}; driver.At != nil {
		d.Keys, err = driver.At(where)
	}
	return d, err
}

// takenBy reports whether d is only a guess at a port that another device has.
func (d Device) takenBy(others []Device) bool {
	return d.Unsure && slices.ContainsFunc(others, func(other Device) bool { return slices.Contains(other.Keys, d.Keys[0]) })
}

// absolute makes a path that was typed mean the same in a config, where paths
// are relative to the file.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}
