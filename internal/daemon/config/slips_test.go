package config

import (
	"strings"
	"testing"
)

func TestNumbersAndNamesMeanWhatWasTyped(t *testing.T) {
	c := parse(t, `
broker: {url: "tcp://127.0.0.1", username: me, password: '!007', trust_acks: "true"}
site: yyc
booth: 0123
journal: {max_mib: 0100, keep_days: "30"}
screening: {min_trust: "00.5", impacts: {impostor: 0100, tailgating: }}
sensors: {camera: {driver: v4l2, format: MJPEG, rotate: 090}, thermal: {driver: amg88xx, address: 0x68}}`)
	if camera := c.Sensors.Camera; c.Booth != "0123" || c.Broker.Password != "!007" || !c.Broker.TrustAcks || c.Journal.MaxMiB != 100 || c.Journal.KeepDays != 30 ||
		c.Screening.MinTrust != 0.5 || c.Screening.Impacts["impostor"] != 100 || c.Screening.Impacts["tailgating"] == 0 ||
		camera.Format != "mjpeg" || camera.Rotate != 90 || c.Sensors.Thermal.Address != 0x68 {
		t.Errorf("got %+v", c)
	}
}

func TestASlipIsNamedAndNoPasswordRepeated(t *testing.T) {
	const login = "site: a\nbooth: b\nbroker:\n  url: localhost\n  username: me\n  password: "
	for text, want := range map[string]string{
		"```yaml\nsite: a\n```":                                 ":1: the line is a Markdown fence",
		"site: a\nbooth:\u00a0b\nmodel: c":                      ":2: the line has a no-break space",
		"site:a\nbooth: b":                                      ":1: a space must follow the colon",
		"site: a\n# Caf\xe9 lane\n":                             ":2: the line is not UTF-8",
		"state_dir: ~/state":                                    "only a shell knows",
		"journal: {max_mib: '1.5'}":                             "max_mib: must be a whole number",
		"journal: {max_mib: ''}":                                "max_mib: must be a whole number",
		"console: {listen: '127.0.0.1:80800'}":                  "write an address and port",
		login + "“hunter2”":                                     "curly quotes",
		"sensors: {thermal: {driver: amg88xx, address: 104.5}}": "address: must be a whole number",
		login + "@hunter2":                                      ":6: the value begins with a sign",
		login + "!hunter2":                                      ":6: broker.password: the value begins with a sign",
		login + "&hunter2 more":                                 "single quotes",
		login + "*hunter2":                                      "single quotes",
		login + "#hunter2":                                      "reads as empty",
	} {
		if _, err := Parse("c.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
