package sensors

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func resolve(t *testing.T, text string) (Config, []Problem) {
	t.Helper()
	var c Config
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&c); err != nil {
		t.Fatal(err)
	}
	return c, c.Resolve("/etc/booth")
}

func TestDefaultsAndPaths(t *testing.T) {
	c, problems := resolve(t, `
audio: {driver: file, path: voice.wav}
thermal: {driver: lepton, zone: {left: 0.2}}
camera: {driver: v4l2, zone: {left: 0.1}}
uwb: {driver: xethru, port: /dev/ttyACM0, detector: d.json}
document: {driver: serial, port: /dev/ttyUSB0}`)
	got := fmt.Sprintln(c.Audio.Path, c.Thermal.I2C, c.Thermal.SPI, c.Thermal.Emissivity, c.Camera.Device, c.Camera.FPS,
		c.Camera.Zone.Right, c.UWB.Port, c.UWB.FPS, c.UWB.Detector, c.Document.Baud, problems)
	if want := "/etc/booth/voice.wav /dev/i2c-1 /dev/spidev0.0 0.98 /dev/video0 15 1 /dev/ttyACM0 17 /etc/booth/d.json 9600 []\n"; got != want {
		t.Errorf("got %s", got)
	}
	text, err := yaml.Marshal(c)
	if again, problems := resolve(t, string(text)); err != nil || problems != nil || !reflect.DeepEqual(again, c) {
		t.Errorf("it does not survive being saved: %v, %v\n%s", err, problems, text)
	}
}

func TestMistakesAreNamedByKey(t *testing.T) {
	for text, want := range map[string]string{
		`audio: {}`:                                                    "sensors.audio.driver: is missing; choose from alsa, file",
		`audio: {driver: lepton}`:                                      `sensors.audio.driver: "lepton" is not one of alsa, file`,
		`audio: {driver: file}`:                                        "sensors.audio.path: is missing",
		`audio: {driver: alsa, path: x}`:                               "sensors.audio.path: the alsa driver does not take this key",
		`audio: {driver: alsa, rate: .nan}`:                            "sensors.audio.rate: NaN is not between",
		`thermal: {driver: mlx90640, fps: 3}`:                          "sensors.thermal.fps: 3 is not one of",
		`thermal: {driver: lepton, i2c: /dev/i2c-1x}`:                  `sensors.thermal.i2c: "/dev/i2c-1x" is not a bus such as /dev/i2c-1`,
		`thermal: {driver: amg88xx, rotate: 45}`:                       "sensors.thermal.rotate: 45",
		`thermal: {driver: amg88xx, zone: {left: 2}}`:                  "sensors.thermal.zone: left",
		`thermal: {driver: lepton, reference: {x: 0.5}}`:               "sensors.thermal.reference: y",
		`camera: {driver: rpicam, width: 2028}`:                        "sensors.camera.width: 2028 is not a multiple of 128",
		`camera: {driver: v4l2, format: h264}`:                         "sensors.camera.format: h264",
		`uwb: {driver: xethru, port: p, baud: 256000}`:                 "sensors.uwb.baud: 256000",
		`uwb: {driver: xethru, port: p, from_m: 6}`:                    "sensors.uwb.to_m: 5 is not beyond from_m",
		`document: {driver: serial}`:                                   "sensors.document.port: is missing",
		`document: {driver: serial, port: p, framing: crc}`:            "sensors.document.framing: crc is not one of lines, bcc, length",
		`{thermal: {driver: lepton, reset_pin: A}, panel: {refer: A}}`: "sensors.thermal.reset_pin",
		`panel: {proceed: GPIO17, button: GPIO17}`:                     "sensors.panel.button",
	} {
		if _, problems := resolve(t, text); len(problems) == 0 || !strings.HasPrefix(problems[0].Error(), want) {
			t.Errorf("%s: got %v", text, problems)
		}
	}
}
