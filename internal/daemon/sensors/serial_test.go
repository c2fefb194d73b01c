package sensors

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/document"
	"example.org/edge-agent/drivers/uwb/xethru"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
)

// These tests run the whole way from a pseudo-terminal, through tarm/serial, the
// driver and the supervisor, to the sink.

// live is a running rig, whose events a test can wait for.
type live struct {
	*testing.T
	*Rig
	listener
	events chan event
	stop   func()
}

func goLive(t *testing.T, c Config) *live {
	t.Parallel()
	if problems := c.Resolve(""); problems != nil {
		t.Fatal(problems)
	}
	rig, err := Open(c, Options{})
	if err != nil {
		t.Fatal(err)
	}
	l := &live{T: t, Rig: rig, events: make(chan event, 1<<16)}
	l.listener = func(e event) { l.events <- e }
	return l
}

func (l *live) start() {
	ctx, cancel := context.WithCancel(l.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = l.Rig.Run(ctx, l) })
	l.stop = func() { cancel(); running.Wait() }
	l.Cleanup(l.stop)
}

func (l *live) Radar(f *frame.Radar) {
	for k, bin := range f.Bins {
		if math.Abs(float64(real(bin))-float64(f.Range(float64(k)))) > 1e-5 {
			l.Errorf("bin %d is %v", k, bin)
		}
	}
	l.listener(event{f.Time, fmt.Sprintf("uwb x%.1f", imag(f.Bins[0]))})
}

func (l *live) await(sequence ...string) {
	l.Helper()
	for deadline := time.After(time.Minute); len(sequence) > 0; {
		select {
		case e := <-l.events:
			if e.what == sequence[0] {
				sequence = sequence[1:]
			}
		case <-deadline:
			l.Fatalf("no %q; %+v", sequence[0], l.Health())
		}
	}
}

// module is an emulated radar behind a pseudo-terminal.
type module struct {
	*xethru.Emulator
	line   *os.File
	garble atomic.Bool
	done   sync.WaitGroup
}

// plugInModule starts a module that an earlier program has left streaming.
func plugInModule(t *testing.T, path string) *module {
	m, clock := &module{line: testenv.PlugIn(t, path)}, drivers.NewRealClock()
	m.Emulator = xethru.NewEmulator(clock, func(dst *frame.Radar) {
		for k := range dst.Bins {
			dst.Bins[k] = complex(float32(dst.Range(float64(k))), float32(dst.Time.Seconds()))
		}
		dst.Bins[0] = complex(real(dst.Bins[0]), float32(m.Integration()))
	})
	m.Timeout = 0
	if _, err := m.Open(xethru.Options{FPS: 50}); err != nil {
		t.Fatal(err)
	}
	m.done.Go(m.serve)
	t.Cleanup(m.unplug)
	return m
}

func (m *module) serve() {
	data := make([]byte, 4096)
	for {
		if m.line.SetDeadline(time.Now().Add(5*time.Millisecond)) != nil {
			return
		}
		n, err := m.line.Read(data)
		if err != nil && !os.IsTimeout(err) { // Nobody has the port open.
			time.Sleep(5 * time.Millisecond)
		}
		_, _ = m.Write(data[:n])
		n, _ = m.Read(data)
		sent := data[:n]
		if n > 500 && m.garble.Swap(false) {
			sent = slices.Delete(sent, 101, 103)
			_, _ = io.WriteString(m.line, "\x7D\x10\x00\x7E\x7C\x7C")
		}
		_ = m.line.SetDeadline(time.Now().Add(time.Second))
		for piece := range slices.Chunk(sent, 37) {
			_, _ = m.line.Write(piece)
		}
	}
}

func (m *module) unplug() {
	m.line.Close()
	m.done.Wait()
}

func TestXeThruOnAPseudoTerminal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ttyACM0")
	l := goLive(t, Config{UWB: &UWBConfig{Driver: XeThru, Port: path}})
	l.start()
	l.await("uwb failed")
	if h := l.Health()[frame.RadarSensor]; h.Fault.Code != Missing {
		t.Errorf("before it is plugged in: %+v", h)
	}
	m := plugInModule(t, path)
	l.await("uwb working", "uwb x0.6", "uwb x0.6")

	m.garble.Store(true)
	for l.Health()[frame.RadarSensor].Dropped == 0 {
		l.await("uwb x0.6")
	}
	l.LookCloser(true)
	l.await("uwb x1.1")

	m.unplug()
	l.await("uwb failed")
	if h := l.Health()[frame.RadarSensor]; h.Fault.Code != Missing || m.Violation != nil {
		t.Errorf("after a hang-up: %+v, %v", h, m.Violation)
	}
	m = plugInModule(t, path)
	l.await("uwb working", "uwb x1.1")

	l.stop()
	if m.unplug(); m.Streaming() {
		t.Error("the transmitter was left on")
	}
}

func TestDocumentReaderOnAPseudoTerminal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ttyUSB0")
	l := goLive(t, Config{Document: &DocumentConfig{Driver: Serial, Port: path}})
	reader := testenv.PlugIn(t, path)
	swipe := func(before, number, after string) {
		zone := document.FormatMRZ(frame.Document{Code: "P", Issuer: "UTO", Number: number, Birth: "740812", Expiry: "350415", Checked: true})
		for piece := range slices.Chunk([]byte(before+zone+after), 9) {
			if _, err := reader.Write(piece); err != nil {
				t.Fatal(err)
			}
		}
	}
	swipe("", "STALE", "\r\n") // left by a traveller who has gone
	l.start()
	l.await("document working")
	swipe("", "PLAIN", "\r\n")
	l.await("PLAIN")
	swipe("#", "GARBLED", "\r\n")
	l.await("document degraded")
	swipe("\x02", "FRAMED", "\x03\x55")
	l.await("document working", "FRAMED")

	reader.Close()
	l.await("document failed")
	reader = testenv.PlugIn(t, path)
	defer reader.Close()
	l.await("document working")
	swipe("", "AGAIN", "\n")
	l.await("AGAIN")
	if h := l.Health()[frame.DocumentSensor]; h.Frames != 3 || h.Fault.Code != Missing {
		t.Errorf("got %+v", h)
	}
}
