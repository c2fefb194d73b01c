package sensors

import (
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"example.org/edge-agent/drivers/panel"
	"example.org/edge-agent/frame"
)

type pin struct{ high atomic.Bool }

func (p *pin) Out(level gpio.Level) error    { p.high.Store(bool(level)); return nil }
func (p *pin) In(gpio.Pull, gpio.Edge) error { return nil }
func (p *pin) Read() gpio.Level              { return gpio.Level(p.high.Load()) }

func TestPanelFollowsTheBoothAndEndsSafe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var proceed, refer, button pin
		button.high.Store(true)
		r, tries := newRig(Options{}), 0
		r.addPanel(func(*attempt) (panel.Wiring, error) {
			if tries++; tries == 1 {
				return panel.Wiring{}, fs.ErrNotExist
			}
			return panel.Wiring{Proceed: &proceed, Refer: &refer, Button: &button}, nil
		})
		var seen []string
		look := func() { seen = append(seen, fmt.Sprint(proceed.Read(), refer.Read(), r.PanelFault().Code)) }
		events, _ := play(t, r, 3*time.Second, func(e event) {
			switch e {
			case event{frame.Seconds(0.1), "tick"}, event{frame.Seconds(2), "tick"}:
				look()
			case event{frame.Seconds(1), "tick"}:
				look()
				r.SetLamp(ProceedLamp)
				button.high.Store(false)
			}
		})
		look()
		if got := strings.Join(seen, ","); got != "Low Lowmissing,Low Low,High Low,Low High" || count(events, "button") != 1 {
			t.Errorf("got %s and %d presses", got, count(events, "button"))
		}
	})
}
