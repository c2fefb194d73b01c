package sensors

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/driver/driverreg"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/host/v3/gpioioctl"

	"example.org/edge-agent/drivers"
)

const firstGPIOChip = "/dev/gpiochip0"

// PrepareBuses starts periph if the sensors need a GPIO line. periph closes a
// file descriptor twice when a chip has two names, so call this before other
// goroutines open files.
func (c *Config) PrepareBuses() {
	if c.usesGPIO() {
		_ = listGPIO() // The driver that needs it meets any error again.
	}
}

// listGPIO loads periph's drivers for the kernel's own interfaces, which serve
// every board. They list the chips only once, so the first must be ready.
func listGPIO() error {
	if err := unix.Access(firstGPIOChip, unix.R_OK|unix.W_OK); err != nil {
		return &fs.PathError{Op: "open", Path: firstGPIOChip, Err: err}
	}
	_, err := driverreg.Init()
	plugStandardInput()
	return err
}

// plugStandardInput keeps descriptor 0 taken. periph closes it when a GPIO chip
// has two names, as on Raspberry Pi OS, and never releases a line that gets it.
func plugStandardInput() {
	if fd, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil && fd != 0 {
		_ = unix.Close(fd)
	}
}

func (a *attempt) Line(name string) (gpio.PinIO, error) {
	if name == "" {
		return nil, nil
	}
	if err := listGPIO(); err != nil {
		return nil, err
	}
	for _, chip := range gpioioctl.Chips {
		for _, line := range chip.Lines() {
			if namesLine(name, chip.Name(), line.Name(), line.Number()) {
				a.buses = append(a.buses, lineCloser{line})
				return line, nil
			}
		}
	}
	return nil, fmt.Errorf("%w: no GPIO line is named %q", drivers.ErrUnplugged, name)
}

// namesLine allows for periph putting the chip's name in front of a line's that
// is taken, as "GPIO17" is where sysfs counts its pins from zero.
func namesLine(name, chip, line string, number int) bool {
	return line == name || line == chip+"-"+name || name == chip+":"+strconv.Itoa(number)
}

type lineCloser struct{ line *gpioioctl.GPIOLine }

func (c lineCloser) Close() error {
	c.line.Close()
	return nil
}
