package clock

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// System is what a machine knows of the time.
type System interface {
	Wall() time.Time
	// Elapsed runs steadily from any start, whatever happens to Wall.
	Elapsed() time.Duration
	// Synchronised reports whether NTP or the like is steering Wall.
	Synchronised() bool
	// KeepsTime reports whether the clock ran while the power was off.
	KeepsTime() bool
}

type machine struct {
	started   time.Time
	keepsTime bool
}

func newMachine() machine { return machine{time.Now(), KeepsTime("/")} }

// KeepsTime reports whether the clock of the machine whose /sys is under root
// runs while the power is off. It takes one with a device tree for a small board.
// Unless its real-time clock is running, such a board restores the time at which
// it was switched off, which looks plausible and is not.
func KeepsTime(root string) bool {
	_, noDeviceTree := os.Stat(filepath.Join(root, "sys/firmware/devicetree/base"))
	text, _ := os.ReadFile(filepath.Join(root, "sys/class/rtc/rtc0/since_epoch"))
	rtc, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return noDeviceTree != nil || rtc >= earliest
}

func (machine) Wall() time.Time          { return time.Now().Round(0) }
func (m machine) Elapsed() time.Duration { return time.Since(m.started) }
func (m machine) KeepsTime() bool        { return m.keepsTime }

func (machine) Synchronised() bool {
	state, err := unix.Adjtimex(&unix.Timex{})
	if err != nil {
		// systemd's ProtectClock forbids even reading; its time daemon leaves this file.
		_, err = os.Stat("/run/systemd/timesync/synchronized")
		return err == nil
	}
	return state != unix.TIME_ERROR
}
