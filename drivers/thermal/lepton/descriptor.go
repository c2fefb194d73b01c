package lepton

import (
	"fmt"
	"strconv"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/thermal"
	"example.org/edge-agent/frame"
)

var resetKey = drivers.Text("reset_pin", drivers.GPIOLine, "A GPIO line that is pulsed whenever the camera is opened.")

// Driver describes this driver to the agent.
var Driver = drivers.Descriptor[frame.Thermal]{
	Spec: drivers.Spec{
		Name: "lepton", Part: "FLIR Lepton 3.5 or 2.5 (the 3.0 gives no temperatures)", Bus: "SPI and I2C",
		Gives: "160 x 120 or 80 x 60, 8.8 a second, within 5 C", FoundBy: "Any answer at 0x2A",
		Keys:  []drivers.AnyKey{drivers.I2CKey, drivers.SPIKey, resetKey, thermal.EmissivityKey},
		Find:  find,
		Check: check,
	},
	Open: open,
}

func open(host drivers.Host, s drivers.Settings) (drivers.Source[frame.Thermal], error) {
	control, err := host.I2C(drivers.I2CKey.In(s), Address)
	if err != nil {
		return nil, err
	}
	options := Options{Emissivity: thermal.EmissivityKey.In(s), InUse: host.InCrossing}
	if options.Reset, err = host.Line(resetKey.In(s)); err != nil {
		return nil, err
	}
	video, err := host.SPI(drivers.SPIKey.In(s), SPIClock, SPIMode)
	if err != nil {
		return nil, err
	}
	host.DedicateThread() // The video must never go unread for more than a few milliseconds.
	return New(control, video, host.Clock(), options)
}

func find(b drivers.Board) []drivers.Found {
	found := b.FindI2C("FLIR Lepton", Address)
	switch spi := b.Glob("/dev/spidev*"); {
	case found == nil:
	case len(spi) > 0:
		found[0].Keys = append(found[0].Keys, drivers.TextEntry("spi", spi[0]))
	default:
		found[0].Note = "A Lepton answers, but there is no SPI for its video. On a Raspberry Pi, add dtparam=spi=on to config.txt."
	}
	return found
}

func check(b drivers.Board, s drivers.Settings) []drivers.Check {
	const segmentBytes = 10_004 // 61 packets of 164 bytes, with telemetry
	control, _ := b.CheckI2C(drivers.I2CKey.In(s))
	video := b.CheckSPI(drivers.SPIKey.In(s))
	if size, err := strconv.Atoi(b.Attribute("/sys/module/spidev/parameters/bufsiz")); video.OK && err == nil && size < segmentBytes {
		video.Detail += fmt.Sprintf(" moves %d bytes at a time, so a Lepton loses sync easily", size)
		video.Fix = "Add spidev.bufsiz=65536 to cmdline.txt" + drivers.ThenReboot
	}
	return []drivers.Check{control, video}
}
