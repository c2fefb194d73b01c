package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/service"
	"example.org/edge-agent/internal/technician/doctor"
	"example.org/edge-agent/internal/technician/footprint"
	"example.org/edge-agent/internal/testenv"
)

func TestTheBenchLeavesARunningBoothAlone(t *testing.T) {
	broker, dir := testenv.StartMosquitto(t), t.TempDir()
	traffic := testenv.Subscribe(t, broker.URL(), "#")
	p := newBoothProcess(t, dir, "broker: {url: '"+broker.URL()+"'}")
	p.start()
	p.awaitReady()
	config, state := filepath.Join(dir, "config.yaml"), filepath.Join(dir, "state")
	t.Setenv("STATE_DIRECTORY", state) // as in a shell that the service has started

	plan := footprint.Plan{Empty: 200 * time.Millisecond, Crossing: 500 * time.Millisecond, Rush: 100 * time.Millisecond}
	checks := doctor.Bench(t.Context(), doctor.Options{Config: config}, testenv.Program(t, "edge-agent"), plan).Checks
	// So short a trial, on a busy machine, may end in either verdict.
	if len(checks) != 6 || !strings.HasPrefix(checks[5].Detail, "this board") || strings.HasPrefix(checks[1].Detail, "0.0") {
		t.Fatalf("%+v", checks)
	}

	id, err := p.cross()
	p.check(err)
	if first := traffic.Await("/summary"); !bytes.Contains(first.Payload, []byte(id)) {
		t.Errorf("the first summary is %s", first.Payload)
	}
	if kept, _ := os.ReadFile(service.LastGood(state)); !bytes.Contains(kept, []byte("lane-1")) {
		t.Errorf("the last good config is now %s", kept)
	}
}
