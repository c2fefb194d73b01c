package sensors

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
)

// Problem is one mistake in a Config.
type Problem struct {
	Key  string // such as "sensors.audio.driver"
	Text string
}

func (p Problem) Error() string { return p.Key + ": " + p.Text }

// Resolve fills in the defaults, makes paths relative to dir, and returns every
// mistake. It touches no file or device.
func (c *Config) Resolve(dir string) []Problem {
	var problems []Problem
	for sensor := range frame.NumSensors {
		if !c.field(sensor).IsNil() {
			c.resolveSensor(sensor, section{"sensors." + sensor.String(), dir, &problems})
		}
	}
	if c.Panel != nil {
		c.Panel.resolve(section{"sensors.panel", dir, &problems})
	}
	return problems
}

func (c *Config) resolveSensor(sensor frame.Sensor, s section) {
	kind, settings := KindOf(sensor), c.Settings(sensor)
	s.resolveKeys(kind.Keys, settings)
	// The keys that are for perception, such as a zone.
	if own, ok := reflect.TypeAssert[interface{ resolve(section) }](c.field(sensor)); ok {
		own.resolve(s)
	}
	driver := s.chooseDriver(kind, c.DriverOf(sensor))
	if driver == nil {
		return
	}
	s.refuseOthersKeys(kind, driver, settings)
	s.resolveKeys(driver.Keys, settings)
	if driver.Validate != nil {
		driver.Validate(settings, s.mistake)
	}
	for _, line := range c.named(sensor, drivers.GPIOLine) {
		if p := c.Panel; p != nil && slices.Contains([]string{p.Proceed, p.Refer, p.Button}, line.Value) {
			s.mistake(line.Name, "%q is already a line of the panel", line.Value)
		}
	}
}

// section collects the problems under one key.
type section struct {
	key, dir string
	problems *[]Problem
}

func (s section) mistake(key, format string, args ...any) {
	*s.problems = append(*s.problems, Problem{s.key + "." + key, fmt.Sprintf(format, args...)})
}

// check adds a problem for each line of an error.
func (s section) check(key string, err error) {
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			s.mistake(key, "%s", strings.TrimPrefix(line, key+" "))
		}
	}
}

func (s section) resolveKeys(keys []drivers.AnyKey, settings drivers.Settings) {
	for _, key := range keys {
		s.check(key.Info().Name, key.Resolve(settings, s.dir))
	}
}

// chooseDriver returns nil for a driver that is not on offer.
func (s section) chooseDriver(kind Kind, chosen Driver) *drivers.Spec {
	var offered []string
	for _, d := range kind.Drivers {
		offered = append(offered, d.Name)
	}
	if chosen == "" {
		s.mistake("driver", "is missing; choose from %s", strings.Join(offered, ", "))
	} else if !slices.Contains(offered, string(chosen)) {
		s.mistake("driver", "%q is not one of %s", chosen, strings.Join(offered, ", "))
	}
	return kind.Driver(chosen)
}

// refuseOthersKeys reports each key that is set and that the driver would ignore.
func (s section) refuseOthersKeys(kind Kind, driver *drivers.Spec, settings drivers.Settings) {
	seen := map[string]bool{}
	for _, key := range driver.Keys {
		seen[key.Info().Name] = true
	}
	for _, other := range kind.Drivers {
		for _, key := range other.Keys {
			name := key.Info().Name
			if !seen[name] && !reflect.ValueOf(settings[name]).Elem().IsZero() {
				s.mistake(name, "the %s driver does not take this key", driver.Name)
			}
			seen[name] = true
		}
	}
}
