//go:build !race

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/internal/technician/perceive"
	"example.org/edge-agent/internal/technician/recording"
)

// recordStanding saves five seconds of a radar much louder than the built-in
// detector's.
func recordStanding(t *testing.T, path string, people ...body.Person) {
	sensor, err := render.NewRadar(render.RadarOptions{Far: 1.6, Gain: 40}), os.MkdirAll(filepath.Dir(path), 0o700)
	draw := func(dst *frame.Radar, at frame.Time) { sensor.Render(dst, at, people) }
	if err = errors.Join(err, recording.Render(uwb.NewWriter(path), 17, 5*time.Second, draw)); err != nil {
		t.Fatal(err)
	}
}

func TestRefitThenPerceive(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 24 {
		p := body.Adult(rng, body.Kiosk)
		recordStanding(t, fmt.Sprintf("without/%d/radar.npz", i), p)
		p.Object = body.Concealed(rng)
		recordStanding(t, fmt.Sprintf("with/%d/radar.npz", i), p)
	}
	recordStanding(t, "with/nobody.npz")
	answer := func(result any, args ...string) {
		t.Helper()
		var stdout, stderr bytes.Buffer
		root := rootCommand()
		root.SetArgs(append(args, "--json"))
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		if err := errors.Join(root.ExecuteContext(t.Context()), json.Unmarshal(stdout.Bytes(), result)); err != nil {
			t.Fatal(err, stderr.String())
		}
	}

	var fit perceive.Refit
	answer(&fit, "refit", "--carrying", "with", "--clear", "without", "--out", "site.json", "--plot", "roc.svg")
	if _, err := os.Stat("roc.svg"); err != nil || fit.Carrying+fit.Clear+fit.Skipped != 49 || fit.Skipped < 1 || fit.AUC <= 0 {
		t.Errorf("%+v, %v", fit, err)
	}
	var builtIn, refitted struct {
		Object *float64 `json:"object_log_ratio"`
	}
	answer(&builtIn, "perceive", "radar", "with/0/radar.npz")
	answer(&refitted, "perceive", "radar", "with/0/radar.npz", "--detector", "site.json")
	if builtIn.Object != nil || refitted.Object == nil {
		t.Errorf("verdicts %v and %v, want one only from the site's own detector", builtIn.Object, refitted.Object)
	}
}
