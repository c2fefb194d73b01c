package xethru

import (
	"regexp"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
)

var (
	baudKey = drivers.OneOf("baud", 0, []int{115200, 230400, 460800, 921600, 1000000, 2000000, 3000000, 4000000},
		"For a UART, where the default ranges need 230400; 0 is for USB.")
	fpsKey  = drivers.Between("fps", 17, 5, 200, "Frames a second, a whole number.")
	fromKey = drivers.Between[frame.Metres]("from_m", 0.2, 0, 9, "The nearest range covered.")
	toKey   = drivers.Between[frame.Metres]("to_m", 5, 0.5, 9.5, "The furthest range covered.")
)

// Driver describes this driver to the agent.
var Driver = drivers.Descriptor[frame.Radar]{
	Spec: drivers.Spec{
		Name: "xethru", Part: "Novelda XeThru X4M03, X4M200 or X4M300", Bus: "USB, UART", Gives: "Baseband echoes by range; no angle",
		FoundBy:  "Its USB id; one on the header's UART must be named",
		Keys:     []drivers.AnyKey{drivers.PortKey, baudKey, fpsKey, fromKey, toKey},
		Validate: validate,
		Find:     find,
		At:       at,
		Check:    drivers.CheckPortKey,
	},
	Open: open,
}

func validate(s drivers.Settings, mistake func(key, format string, args ...any)) {
	if from, to := fromKey.In(s), toKey.In(s); from >= to {
		mistake("to_m", "%v is not beyond from_m, %v", to, from)
	}
}

func open(host drivers.Host, s drivers.Settings) (drivers.Source[frame.Radar], error) {
	port, err := host.Port(drivers.PortKey.In(s), max(baudKey.In(s), StartBaud))
	if err != nil {
		return nil, err
	}
	return New(port, host.Clock(), Options{FPS: frame.Hertz(fpsKey.In(s)), From: fromKey.In(s), To: toKey.In(s), Baud: baudKey.In(s), Closer: host.CloserLook})
}

// uartBaud is fast enough for the default ranges.
var uartBaud = drivers.Entry{Name: "baud", Value: "230400"}

// find offers a port that it cannot identify as an adapter to the module's UART.
func find(b drivers.Board) []drivers.Found {
	const usbID = "03eb:2404" // as the firmware gives it
	var radars, others []drivers.Found
	for _, port := range b.SerialPorts() {
		if key := drivers.TextEntry("port", port.Link); port.USBID == usbID {
			radars = append(radars, drivers.Found{Label: "XeThru radar", Keys: []drivers.Entry{key}})
		} else {
			others = append(others, drivers.Found{Label: port.Label, Keys: []drivers.Entry{key, uartBaud}, Unsure: true})
		}
	}
	return append(radars, others...)
}

var uartName = regexp.MustCompile(`^/dev/(serial0|ttyAMA|ttyS|ttyUSB)`)

func at(port string) ([]drivers.Entry, error) {
	keys := []drivers.Entry{drivers.TextEntry("port", port)}
	if uartName.MatchString(port) {
		keys = append(keys, uartBaud)
	}
	return keys, nil
}
