// Package setup writes a booth's first config from what is plugged in.
package setup

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"periph.io/x/host/v3/sysfs"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/thermal/amg88xx"
	"example.org/edge-agent/drivers/thermal/lepton"
	"example.org/edge-agent/drivers/thermal/mlx90640"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/sensors"
)

// Bus is an open I2C bus.
type Bus interface {
	drivers.I2C
	io.Closer
}

// OpenI2C opens one of this machine's buses.
func OpenI2C(number int) (Bus, error) { return sysfs.NewI2C(number) }

// Board is where to look for devices.
type Board struct {
	Root string // holds dev and sys
	// I2C is the number of the one bus to look at. The others serve displays and
	// power supplies.
	I2C     int
	OpenI2C func(number int) (Bus, error)
}

// Findings is what is plugged in.
type Findings struct {
	Devices  [frame.NumSensors][]Device // the likeliest first
	Notes    []string                   // what could not be looked at, and why
	Warnings []string                   // what the board lacks
}

// Probe lists the kernel's devices, and reads from the I2C addresses of the
// thermal sensors. It opens nothing else, and changes no chip's state.
func (b Board) Probe() Findings {
	var f Findings
	f.Devices[frame.AudioSensor] = b.microphones()
	f.Devices[frame.CameraSensor] = b.cameras()
	f.Devices[frame.RadarSensor], f.Devices[frame.DocumentSensor] = b.serialPorts()
	f.Devices[frame.ThermalSensor], f.Notes = b.thermals()
	if !clock.KeepsTime(b.Root) {
		f.Warnings = append(f.Warnings, "This board has no running real-time clock. After each start every traveller is referred until NTP, "+
			"the host program or a tap on the console gives it the time. Fit a clock with a battery, or make sure of one of those.")
	}
	return f
}

// glob returns paths as the board itself names them.
func (b Board) glob(pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(b.Root), pattern[1:]) // The patterns are sound.
	for i := range paths {
		paths[i] = "/" + paths[i]
	}
	return paths
}

// attribute returns one of the kernel's small files, or "" if there is none. The
// name is not cleaned, since ".." must follow links.
func (b Board) attribute(name string) string {
	text, _ := os.ReadFile(b.Root + name)
	return strings.TrimSpace(string(text))
}

// node returns the name of the device behind a link.
func (b Board) node(link string) string {
	target, _ := os.Readlink(filepath.Join(b.Root, link))
	return path.Base(target)
}

func (b Board) microphones() (found []Device) {
	for _, node := range b.glob("/dev/snd/pcmC*D*c") {
		var card, device int
		if _, err := fmt.Sscanf(node, "/dev/snd/pcmC%dD%dc", &card, &device); err != nil {
			continue
		}
		id := b.attribute(fmt.Sprintf("/sys/class/sound/card%d/id", card))
		d := Device{Driver: sensors.ALSA, Label: "sound card " + id, Keys: []Key{text("card", id)}}
		if device != 0 {
			d.Keys = append(d.Keys, Key{"device", fmt.Sprint(device)})
		}
		if strings.HasPrefix(id, "sndrpigooglevoi") {
			d.Label, d.Keys = "I2S microphone; channel 2 if its L/R pin is high", append(d.Keys, Key{"channel", "1"})
		}
		found = append(found, d)
	}
	return found
}

func (b Board) cameras() (found []Device) {
	// A camera's later nodes carry metadata, and a board's codecs have no id.
	for _, link := range b.glob("/dev/v4l/by-id/*-video-index0") {
		name := b.attribute("/sys/class/video4linux/" + b.node(link) + "/name")
		found = append(found, Device{Driver: sensors.V4L2, Label: name, Keys: []Key{text("device", link)}})
	}
	// The CSI receivers of a Raspberry Pi 4 and 5, which appear with a camera.
	index := 0
	for _, file := range b.glob("/sys/class/video4linux/video*/name") {
		if name := b.attribute(file); name == "unicam-image" || name == "rp1-cfe-csi2_ch0" {
			found = append(found, Device{Driver: sensors.RPiCam, Label: "CSI camera; needs the package rpicam-apps", Keys: []Key{{"index", fmt.Sprint(index)}}})
			index++
		}
	}
	return found
}

// xethruUSB is the vendor and product that the radar's firmware gives.
const xethruUSB = "03eb:2404"

// serialPorts offers a port that it cannot identify as either device.
func (b Board) serialPorts() (radars, readers []Device) {
	var seen []string
	var unknown []Device
	for _, link := range b.glob("/dev/serial/by-path/*") {
		node := b.node(link)
		if slices.Contains(seen, node) { // Newer udev makes two links.
			continue
		}
		seen = append(seen, node)
		usb := "/sys/class/tty/" + node + "/device/../"
		if strings.HasPrefix(node, "ttyUSB") { // An adapter's port lies one level deeper.
			usb += "../"
		}
		d := Device{Driver: sensors.XeThru, Label: "XeThru radar", Keys: []Key{text("port", link)}}
		if b.attribute(usb+"idVendor")+":"+b.attribute(usb+"idProduct") == xethruUSB {
			radars = append(radars, d)
			continue
		}
		d.Label, d.Unsure = strings.TrimSpace("serial port "+node+" "+b.attribute(usb+"product")), true
		readers = append(readers, Device{sensors.Serial, d.Keys, d.Label, true})
		d.Keys = append(d.Keys, uartBaud)
		unknown = append(unknown, d)
	}
	return append(radars, unknown...), readers
}

// uartBaud carries the radar's default ranges.
var uartBaud = Key{"baud", "230400"}

func (b Board) thermals() (found []Device, notes []string) {
	node := fmt.Sprintf("/dev/i2c-%d", b.I2C)
	if len(b.glob(node)) == 0 {
		return nil, []string{"There is no " + node + ", so no thermal sensor was looked for. On a Raspberry Pi, add dtparam=i2c_arm=on to config.txt."}
	}
	bus, err := b.OpenI2C(b.I2C)
	if err != nil {
		return nil, []string{fmt.Sprintf("No thermal sensor was looked for: %v.", err)}
	}
	defer bus.Close()

	// A plain read is harmless to any chip. Naming a 16-bit register is not: a
	// chip with 8-bit ones would store the second byte.
	answers := func(address uint16) bool {
		claimed := len(b.glob(fmt.Sprintf("/sys/bus/i2c/devices/%d-%04x", b.I2C, address))) > 0
		return !claimed && bus.Tx(address, nil, make([]byte, 2)) == nil
	}
	if answers(lepton.Address) {
		d := Device{Driver: sensors.Lepton, Label: "FLIR Lepton", Keys: []Key{text("i2c", node)}}
		if spi := b.glob("/dev/spidev*"); len(spi) > 0 {
			d.Keys = append(d.Keys, text("spi", spi[0]))
		} else {
			notes = append(notes, "A Lepton answers, but there is no SPI for its video. On a Raspberry Pi, add dtparam=spi=on to config.txt.")
		}
		found = append(found, d)
	}
	if answers(mlx90640.DefaultAddress) {
		found = append(found, Device{Driver: sensors.MLX90640, Label: "Melexis MLX90640", Keys: []Key{text("i2c", node)}})
	}
	for _, address := range []uint16{amg88xx.DefaultAddress, 0x68} {
		if answers(address) && amg88xx.Identify(bus, address) == nil {
			found = append(found, Device{Driver: sensors.AMG88xx, Label: "Panasonic AMG88xx", Keys: []Key{text("i2c", node), {"address", fmt.Sprintf("%#x", address)}}})
		}
	}
	return found, notes
}
