package sensors

import (
	"errors"
	"io/fs"
	"syscall"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
)

// Health is how one sensor is doing.
type Health struct {
	Sensor    frame.Sensor
	Driver    Driver // empty when the sensor is not configured
	Condition frame.Condition
	Rate      frame.Hertz // good frames a second, lately
	Frames    uint64      // good frames so far
	Dropped   uint64      // frames lost by the device, spoilt, late, or not taken in time
	Settling  bool        // it is warming up, and its temperatures still drift
	Fault     Fault       // the last one, kept after the sensor has recovered
}

// The statuses of a configured sensor whose condition is frame.Absent.
const (
	Starting = "starting" // it has yet to deliver or to fail
	Ended    = "ended"    // its recording has, which is no fault
)

// Fault is something that went wrong with a device.
type Fault struct {
	Code FaultCode // empty when nothing has
	Text string
}

// FaultCode is a stable name for a kind of fault.
type FaultCode string

// The kinds of fault.
const (
	Missing    FaultCode = "missing"
	Denied     FaultCode = "denied"
	Busy       FaultCode = "busy"
	Unsuitable FaultCode = "unsuitable"
	Silent     FaultCode = "silent"
	Frozen     FaultCode = "frozen"
	Rubbish    FaultCode = "rubbish"
	Losing     FaultCode = "losing_frames"
	Broken     FaultCode = "error"
)

const cutPower = "Check that the sensor is not muted or covered, then cut its power for ten seconds."

// Fixes tells a technician what to try for each kind of fault.
var Fixes = map[FaultCode]string{
	Missing:    "Check the cable and the power, that the bus is enabled at boot, and the device's name in the config.",
	Denied:     "Add the agent's user to the group that owns the device: audio, video, dialout, i2c, spi or gpio.",
	Busy:       "Stop the other program that holds the device, such as a sound server or a running agent.",
	Unsuitable: "Check that the config names the part that is fitted, with settings that it supports.",
	Silent:     cutPower,
	Frozen:     cutPower,
	Rubbish:    "Check the wiring, the ground and the baud rate; shorten the cable or lower the bus clock.",
	Losing:     "Check the cable, the bus clock and the board's load, or lower the frame rate.",
	Broken:     "Read the error, and the kernel's log (dmesg).",
}

// Fix returns the fault's entry in Fixes.
func (c FaultCode) Fix() string { return Fixes[c] }

var errFrozen = errors.New("device repeats one frame")

func faultOf(err error) Fault {
	for _, kind := range []struct {
		cause error
		code  FaultCode
	}{
		{fs.ErrPermission, Denied}, {syscall.EBUSY, Busy},
		{syscall.EOPNOTSUPP, Unsuitable}, {drivers.ErrUnplugged, Missing}, {fs.ErrNotExist, Missing}, {syscall.ENODEV, Missing}, {syscall.ENXIO, Missing},
		{drivers.ErrWrongDevice, Unsuitable}, {drivers.ErrSilent, Silent}, {errFrozen, Frozen}, {drivers.ErrGarbled, Rubbish},
	} {
		if errors.Is(err, kind.cause) {
			return Fault{kind.code, err.Error()}
		}
	}
	return Fault{Broken, err.Error()}
}
