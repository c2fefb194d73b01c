package sensors

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
)

var update = flag.Bool("update", false, "write the manual's tables from the drivers' descriptors")

func partsTable() string {
	text := "| Sensor | `driver` | Part | Bus | Gives | `init` finds it by |\n|---|---|---|---|---|---|\n"
	for sensor := range frame.NumSensors {
		for _, d := range KindOf(sensor).Drivers {
			if d.Name != string(File) {
				text += fmt.Sprintf("| `%s` | `%s` | %s | %s | %s | %s |\n", sensor, d.Name, d.Part, d.Bus, d.Gives, d.FoundBy)
			}
		}
	}
	return text
}

// keysTable gives a key that several drivers of a sensor share only once.
func keysTable() string {
	text := "| Driver | Key | Default | Values | Meaning |\n|---|---|---|---|---|\n"
	for sensor := range frame.NumSensors {
		var keys []drivers.KeyInfo
		takers := map[drivers.KeyInfo][]string{}
		note := func(taker string, taken []drivers.AnyKey) {
			for _, key := range taken {
				if takers[key.Info()] == nil {
					keys = append(keys, key.Info())
				}
				takers[key.Info()] = append(takers[key.Info()], taker)
			}
		}
		for _, d := range KindOf(sensor).Drivers {
			if d.Name != string(File) {
				note("`"+d.Name+"`", d.Keys)
			}
		}
		note("any `"+sensor.String()+"`", KindOf(sensor).Keys)
		for _, key := range keys {
			text += fmt.Sprintf("| %s | `%s` | %s | %s | %s |\n", strings.Join(takers[key], ", "), key.Name, cmp.Or(key.Default, "none"), key.Allowed, key.Help)
		}
	}
	return text
}

func TestTheManualHasEachDriverAndKey(t *testing.T) {
	testenv.ManualTables(t, "../../../docs/hardware.md", *update, "go test ./internal/daemon/sensors -run Manual -update", partsTable(), keysTable())
}

func TestEveryDescriptorIsWhole(t *testing.T) {
	for sensor := range frame.NumSensors {
		kind := KindOf(sensor)
		c, _ := resolve(t, sensor.String()+": {}")
		if kind.Sensor != sensor || c.field(sensor).IsNil() || kind.slots < 2 {
			t.Fatalf("%s is out of order in kinds or in Config, or has no pool", sensor)
		}
		for i, d := range kind.Drivers {
			if kind.Driver(Driver(d.Name)) != &kind.Drivers[i] || d.Name != strings.ToLower(d.Name) || len(d.Keys) == 0 || d.Part == "" && d.Name != string(File) {
				t.Errorf("the driver %q is named twice or in capitals, or lacks its keys or its part", d.Name)
			}
			for _, key := range slices.Concat(kind.Keys, d.Keys) {
				if info := key.Info(); c.Settings(sensor)[info.Name] == nil || info.Help == "" {
					t.Fatalf("%s: the key %s lacks its help, or its field in %s", d.Name, info.Name, c.field(sensor).Type())
				}
				_ = key.Resolve(c.Settings(sensor), "") // It panics if the field has another type.
			}
		}
	}
}
