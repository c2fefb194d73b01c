package lane_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

// browser is Chromium at the size of a seven-inch touch screen.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(800, 480))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) tap(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector), chromedp.NodeVisible))
}

func (b browser) answer(text string) {
	b.t.Helper()
	b.until(`document.querySelector("#ask").open`)
	b.do(chromedp.SendKeys(chromedp.CSS("#ask-value"), text+"\r"))
}

func (b browser) until(condition string) {
	b.t.Helper()
	testenv.Eventually(b.t, condition, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition))
		return err == nil && holds
	})
}

func (b browser) shows(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
}

// look checks that the page fits its screen.
func (b browser) look(name string) {
	b.t.Helper()
	b.until("document.body.scrollWidth <= innerWidth && document.body.scrollHeight <= innerHeight")
	b.screenshot(name)
}

// screenshot saves a picture of the page if EDGE_AGENT_SCREENSHOTS names a folder.
func (b browser) screenshot(name string) {
	if dir := os.Getenv("EDGE_AGENT_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600))
	}
}

func TestAnOfficerWorksAtTheConsole(t *testing.T) {
	const markup = `<img src=x id=injected>`
	b, dir := startBrowser(t), t.TempDir()
	writeFile(t, dir, "token", "0123456789abcdef")
	writeFile(t, dir, "estimator.json", constantEstimator(2))
	k := startKiosk(t, dir, "console: {listen: '127.0.0.1:0', token_file: token}\nestimator: estimator.json", agent.Options{})
	b.do(chromedp.Navigate(k.ConsoleURL()))
	b.answer(k.token)
	b.shows("#headline", "Ready")

	path := k.begin("")
	b.shows("#subline", "Present document")
	b.look("screening")
	call[console.State](k, "POST "+path+"/document", scanOf(ownPortrait))
	b.shows("#headline", "Proceed")
	b.shows("#estimates", "damage 2 · benefit 0.98")
	b.look("proceed")

	path = k.cross(markup, otherPortrait)
	b.shows("#headline", "Refer to officer")
	b.shows("#reasons", "The face did not match the document.")
	b.shows("#subline", markup)
	b.look("refer")
	b.tap("[data-tab=metrics]")
	b.shows("#metrics", "Fuzzy")
	b.shows("#hazards", "not assessed")
	b.look("metrics")
	b.tap("[data-tab=network]")
	b.until(`document.querySelector("#network").naturalWidth > 0`)
	b.look("network")
	b.do(chromedp.MouseClickXY(400, 380))
	b.until(`document.querySelector("#network-frame").scrollLeft > 0`)
	b.look("zoomed")

	b.tap("#decide")
	b.answer(markup)
	b.tap("#findings [value=impostor]")
	b.look("decision")
	b.tap("[data-decision=refused]")
	b.shows("#subline", "Refused by "+markup)
	if outcomes := call[console.Crossing](k, "GET "+path, nothing{}).Outcomes; len(outcomes) != 1 || !outcomes[0].Findings[message.Impostor] {
		t.Errorf("outcomes %+v", outcomes)
	}
	b.tap("[data-tab=recent]")
	b.shows("#recent", "Refused")
	b.look("recent")
	b.tap("#recent li:last-child button")
	b.shows("#headline", "Earlier: proceed")

	k.Condition(k.clock, frame.CameraSensor, frame.Failed)
	k.pass(time.Second)
	b.tap("#manual")
	b.shows("#headline", "Manual")
	b.tap("[data-tab=health]")
	b.shows("#warnings", "camera_failed")
	b.look("health")
	b.until(`!document.querySelector("#injected")`)
	b.tap("[data-tab=advice]")
	b.do(chromedp.EmulateViewport(400, 760))
	b.look("upright")

	k.stop()
	b.shows("#headline", "No contact")

	t.Run("a technician aims the sensors", func(t *testing.T) {
		b, k := browser{t, b.ctx}, startWorkshop(t)
		b.do(chromedp.EmulateViewport(800, 600), chromedp.Navigate(k.ConsoleURL()+"/technician.html"))
		b.shows("#warnings", "Trustworthiness")
		b.tap("#maintenance")
		b.answer("9")
		b.tap("[data-step=zone]")
		b.shows("#outcome", "Stand in the traveller's place")
		k.show(11*time.Second, true)
		b.shows("#outcome", "zone: {reach: ")
		b.shows("#heat-note", "in the zone")
		b.until(`document.querySelector("#picture").width == 64`)
		b.screenshot("technician")
		b.tap("#maintenance")
		b.until(`document.querySelector("#views").hidden`)
	})

	t.Run("a page from another origin cannot drive the booth", func(t *testing.T) {
		b, k := browser{t, b.ctx}, startKiosk(t, t.TempDir(), "", agent.Options{})
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `<script>fetch(%q, {method: "POST", mode: "no-cors"}).finally(() => document.title = "sent")</script>`,
				k.ConsoleURL()+"/v1/crossings")
		}))
		defer other.Close()
		b.do(chromedp.Navigate(other.URL))
		b.until(`document.title == "sent"`)
		if state, _ := k.Watch(); state.Mode != message.Idle {
			t.Errorf("state %+v", state)
		}
	})
}
