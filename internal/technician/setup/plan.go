package setup

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/uplink"
)

// Plan is what a new config will say. Its paths are as they were typed.
type Plan struct {
	Site, Booth string
	StateDir    string
	Weights     string
	Broker      uplink.Broker
	Sensors     [frame.NumSensors]Device

	found Findings
}

// Adopt gives each sensor the first device that is known to be one.
func (p *Plan) Adopt(found Findings) {
	p.found = found
	for sensor, devices := range found.Devices {
		if len(devices) > 0 && !devices[0].Unsure {
			p.Sensors[sensor] = devices[0]
		}
	}
}

// Config returns the file's text. What was found and not chosen is in comments.
func (p *Plan) Config() []byte {
	var w writer
	w.line("# After a change: edge-agent config check, reload the service, then edge-agent doctor.")
	w.setting("site", p.Site, "yyc")
	w.setting("booth", p.Booth, "lane-1")
	if p.StateDir != "" {
		w.line(drivers.TextEntry("state_dir", absolute(p.StateDir)).String())
	}
	w.line("")
	w.broker(p.Broker)
	w.line("\nconsole:\n  listen: 127.0.0.1:8080  # the local API and the officer's page; \"off\" for none")
	w.line("\n# A sensor left out is absent. The technician's page measures each one's zone.\nsensors:")
	for sensor := range frame.NumSensors {
		w.sensor(sensor, p.Sensors[sensor], p.found.Devices[sensor])
	}
	w.line("  # panel: {proceed: GPIO17, refer: GPIO27, button: GPIO22}")
	w.line("\n# Without weights no face is verified, and everyone is referred.\nface:")
	w.setting("  weights", absolute(p.Weights), PackagedWeights)
	return []byte(w.String())
}

// PackagedWeights is where the Debian package puts the face weights.
const PackagedWeights = "/usr/share/edge-agent/weights"

type writer struct{ strings.Builder }

func (w *writer) line(text string) { w.WriteString(text + "\n") }

// setting writes a key or, if it has no value, an example in a comment.
func (w *writer) setting(key, value, example string) {
	if name := strings.TrimSpace(key); value == "" {
		w.line(strings.TrimSuffix(key, name) + "# " + name + ": " + example)
		return
	}
	w.line(drivers.TextEntry(key, value).String())
}

func (w *writer) broker(b uplink.Broker) {
	if b == (uplink.Broker{}) {
		w.line("# Without a broker, records stay in the board's journal.")
		w.line("# broker: {url: tls://mqtt.example.org, ca_file: ca.pem, cert_file: booth.pem, key_file: booth.key}")
		return
	}
	w.line("broker:")
	for _, key := range [][2]string{
		{"url", b.URL}, {"ca_file", absolute(b.CAFile)}, {"cert_file", absolute(b.CertFile)}, {"key_file", absolute(b.KeyFile)},
		{"username", b.Username}, {"password_file", absolute(b.PasswordFile)},
	} {
		if key[1] != "" {
			w.line("  " + drivers.TextEntry(key[0], key[1]).String())
		}
	}
	if b.AllowPlaintext {
		w.line("  allow_plaintext: true")
	}
	if b.Timeout != 0 {
		w.line("  timeout: " + b.Timeout.String())
	}
}

func (w *writer) sensor(sensor frame.Sensor, chosen Device, found []Device) {
	entry := func(mark string, d Device) {
		line := fmt.Sprintf("  %s%s: %s", mark, sensor, d)
		if d.Label != "" {
			line += "  # " + printable(d.Label)
		}
		w.line(line)
	}
	if chosen.Driver != "" {
		entry("", chosen)
	} else if len(found) == 0 {
		w.line(fmt.Sprintf("  # %s: none was found", sensor))
	}
	for _, d := range found {
		if !slices.Equal(d.Keys, chosen.Keys) || d.Driver != chosen.Driver {
			entry("# ", d)
		}
	}
}

// printable keeps a name that a device gives itself from ending a comment, or
// driving a terminal.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, name)
}
