//go:build guest

package guest

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/emulation"
)

const i2cPath = "/dev/i2c-0"

// chips is what is wired to an I2C bus, by address.
type chips map[uint16]drivers.I2C

// adapter imitates an i2c-tiny-usb dongle, which the kernel reaches through
// USB/IP. So the kernel's own i2c-dev, I2C core and adapter driver carry every
// transfer between periph and the chips' emulators.
type adapter struct {
	chips   chips
	written []byte // the first message of a combined transfer
	status  byte
}

func loadI2C(t *testing.T) {
	for _, module := range []string{"i2c-dev", "i2c-tiny-usb", "vhci-hcd"} {
		load(t, module, "")
	}
}

func plugInAdapter(t *testing.T, wired chips) (unplug func()) {
	const port, deviceID, fullSpeed = 0, 1, 2
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	check(t, err)
	defer unix.Close(ends[1])
	check(t, unix.SetNonblock(ends[0], true))
	cable := os.NewFile(uintptr(ends[0]), "usb")
	var serving sync.WaitGroup
	serving.Go(func() { (&adapter{chips: wired}).serve(cable) })
	unplug = func() {
		cable.Close()
		serving.Wait()
		eventually(t, "the bus to go", func() bool { return !exists(i2cPath) })
	}
	t.Cleanup(unplug)
	eventually(t, "a free USB port", func() bool {
		return os.WriteFile("/sys/devices/platform/vhci_hcd.0/attach", fmt.Appendln(nil, port, ends[1], deviceID, fullSpeed), 0) == nil
	})
	eventually(t, "the bus", func() bool { return exists(i2cPath) })
	return unplug
}

// serve answers USB/IP submissions, which are all control transfers.
func (a *adapter) serve(cable io.ReadWriter) {
	const submit, submitted, toHost, stall = 1, 3, 1, -int32(unix.EPIPE)
	for {
		var request struct {
			Command, Number, _, Direction, _, _, Length uint32
			_                                           [3]uint32
			Setup                                       [8]byte
		}
		if binary.Read(cable, binary.BigEndian, &request) != nil || request.Command != submit {
			return
		}
		data := make([]byte, request.Length)
		if request.Direction != toHost {
			_, _ = io.ReadFull(cable, data) // The next read meets any error again.
		}
		reply := [12]int32{submitted, int32(request.Number)}
		data, known := a.control(request.Setup, data)
		if reply[6] = int32(len(data)); !known {
			reply[5] = stall
		}
		if request.Direction != toHost {
			data = nil
		}
		header, _ := binary.Append(nil, binary.BigEndian, reply)
		_, _ = cable.Write(append(header, data...))
	}
}

// descriptors holds the device's and its one configuration's.
var descriptors = map[byte][]byte{
	1: {18, 1, 0x10, 1, 0xFF, 0, 0, 64, 0x03, 0x04, 0x31, 0xC6, 0, 1, 0, 0, 0, 1},
	2: {9, 2, 18, 0, 1, 1, 0, 0x80, 50, 9, 4, 0, 0, 0, 0xFF, 0, 0, 0},
}

func (a *adapter) control(setup [8]byte, data []byte) (moved []byte, known bool) {
	const vendor, getDescriptor = 0x40, 6
	const getFunctions, getStatus, message, last, plainI2CAndSMBus = 1, 3, 4, 2, 0x0EFF0009
	switch request := setup[1]; {
	case setup[0]&vendor == 0 && request == getDescriptor:
		return data[:copy(data, descriptors[setup[3]])], descriptors[setup[3]] != nil
	case setup[0]&vendor == 0:
	case request == getFunctions:
		binary.LittleEndian.PutUint32(data, plainI2CAndSMBus)
	case request == getStatus:
		data[0] = a.status
	case request&message != 0:
		a.carry(uint16(setup[4]), setup[2]&1 != 0, request&last != 0, data)
	}
	return data, true
}

func (a *adapter) carry(address uint16, reads, last bool, data []byte) {
	const acknowledged, refused = 1, 2
	var err error
	switch chip := a.chips[address]; {
	case chip == nil:
		err = emulation.ErrNoAnswer
	case reads:
		err, a.written = chip.Tx(address, a.written, data), nil
	case last:
		err = chip.Tx(address, data, nil)
	default:
		a.written = data
	}
	if a.status = acknowledged; err != nil {
		a.status = refused
	}
}
