package lane_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/testenv"
)

func TestEitherPageSetsTheTimeInOneTap(t *testing.T) {
	b := startBrowser(t)
	for name, page := range map[string]string{"officer": "/", "technician": "/technician.html"} {
		board := testenv.NewBoardClock()
		board.NoBattery.Store(true)
		k := startKiosk(t, t.TempDir(), "", agent.Options{Clock: board})
		b.do(chromedp.Navigate(k.ConsoleURL() + page))
		b.shows("#set-time", "Set the time to")
		b.shows("#warnings", "clock_unknown")
		b.look(name + "-no-time")
		before := time.Now().Truncate(time.Second)
		b.tap("#set-time")
		b.until(`document.querySelector("#no-time").hidden && !document.querySelector("#warnings").textContent.includes("clock_unknown")`)
		if now := k.Health(); now.Clock.Source != "host" || now.Time.Before(before) || now.Time.After(time.Now()) {
			t.Errorf("%s: %+v at %v", name, now.Clock, now.Time)
		}
	}
}
