package testenv

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// PlugIn makes a pseudo-terminal appear at path, as udev links a USB serial
// device, and returns the device's end of it. Closing that hangs the line up.
func PlugIn(t testing.TB, path string) *os.File {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		Missing(t, "pseudo-terminals")
	}
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil { // Raw, so that nothing is echoed before the port is opened.
		err = unix.IoctlSetTermios(fd, unix.TCSETS, &unix.Termios{Cflag: unix.CS8 | unix.CREAD | unix.B9600})
	}
	if err == nil {
		_ = os.Remove(path) // The link of an earlier device, if there was one.
		err = os.Symlink(fmt.Sprintf("/dev/pts/%d", number), path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return os.NewFile(uintptr(fd), "device behind "+path)
}
