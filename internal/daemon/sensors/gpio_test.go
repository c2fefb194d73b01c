package sensors

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestLineIsFoundByEachOfItsNames(t *testing.T) {
	for _, known := range []string{"GPIO17", "gpiochip0-GPIO17"} {
		for name, want := range map[string]bool{
			"GPIO17": true, "gpiochip0:17": true, "GPIO1": false, "gpiochip0:1": false, "gpiochip1:17": false,
		} {
			if namesLine(name, "gpiochip0", known, 17) != want {
				t.Errorf("%q for periph's %q: want %v", name, known, want)
			}
		}
	}
}

func TestNoLineCanGetDescriptorZero(t *testing.T) {
	if err := unix.Close(0); err != nil {
		t.Fatal(err)
	}
	plugStandardInput()
	next, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer next.Close()
	if next.Fd() == 0 {
		t.Error("it was left free")
	}
}
