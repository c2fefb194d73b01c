package amg88xx

import (
	"fmt"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
)

var addressKey = drivers.OneOf("address", DefaultAddress, []uint16{0x68, 0x69}, "Set by the pin AD_SELECT.")

// Driver describes this driver to the agent.
var Driver = drivers.Descriptor[frame.Thermal]{
	Spec: drivers.Spec{
		Name: "amg88xx", Part: "Panasonic AMG88xx", Bus: "I2C", Gives: "8 x 8, 10 a second; presence only",
		FoundBy: "Its registers, at 0x69 or 0x68",
		Keys:    []drivers.AnyKey{drivers.I2CKey, addressKey},
		Find:    find,
		Check:   drivers.CheckI2CKey,
	},
	Open: open,
}

func open(host drivers.Host, s drivers.Settings) (drivers.Source[frame.Thermal], error) {
	bus, err := host.I2C(drivers.I2CKey.In(s), addressKey.In(s))
	if err != nil {
		return nil, err
	}
	return New(bus, host.Clock(), Options{Address: addressKey.In(s)})
}

// find reads the registers too, since real-time clocks also answer at 0x68.
func find(b drivers.Board) (found []drivers.Found) {
	for _, address := range []uint16{DefaultAddress, 0x68} {
		if b.Answers(address) && Identify(b.I2C, address) == nil {
			keys := []drivers.Entry{drivers.TextEntry("i2c", b.I2CPath), {Name: "address", Value: fmt.Sprintf("%#x", address)}}
			found = append(found, drivers.Found{Label: "Panasonic AMG88xx", Keys: keys})
		}
	}
	return found
}
