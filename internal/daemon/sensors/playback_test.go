package sensors

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.org/edge-agent/frame"
)

func TestFilesGiveOneStreamAtAnySpeed(t *testing.T) {
	const want = "[0s audio working 0s audio 0s uwb working 0s uwb 0s tick 50ms thermal working 50ms thermal " +
		"100ms audio 100ms thermal 100ms uwb 100ms tick 200ms audio absent 200ms thermal absent 200ms uwb 200ms tick 300ms uwb absent"
	for _, replay := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(Options{Replay: replay})
			addFile[frame.Audio](t, r, io.EOF, 0, 0.1)
			addFile[frame.Thermal](t, r, io.EOF, 0.05, 0.1)
			addFile[frame.Radar](t, r, io.EOF, 0, 0.1, 0.2)
			began := time.Now()
			events, err := play(t, r, time.Second, func(e event) {
				if !replay && time.Since(began) != e.at.Sub(0) {
					t.Errorf("%v came at %v", e, time.Since(began))
				}
			})
			if got := fmt.Sprint(events); !strings.HasPrefix(got, want) || (err == nil) != replay {
				t.Errorf("replay %v: got %s, %v", replay, got, err)
			}
			if !replay && count(events, "tick") < 10 {
				t.Error("the ticks ended with the files")
			}
		})
	}
}

func evenly(count int, period float64) []float64 {
	seconds := make([]float64, count)
	for i := range seconds {
		seconds[i] = float64(i) * period
	}
	return seconds
}

func TestReplayDropsNothingAndNeverVaries(t *testing.T) {
	var first []event
	for run := range 5 {
		r := newRig(Options{Replay: true})
		addFile[frame.Audio](t, r, io.EOF, evenly(500, 0.02)...)
		addFile[frame.Thermal](t, r, io.EOF, append(evenly(20, 0.1), 9, 9.1)...)
		addFile[frame.Radar](t, r, io.EOF, evenly(200, 0.05)...)
		events, err := play(t, r, time.Minute, func(event) {
			for range run {
				runtime.Gosched()
			}
		})
		if first == nil {
			first = events
		}
		if err != nil || !slices.Equal(events, first) || count(events, "audio") != 500 || count(events, "uwb") != 200 {
			t.Fatalf("run %d differs: %v", run, err)
		}
	}
	if got := fmt.Sprint(only(first, "thermal ")); got != "[0s thermal working 6.9s thermal failed 9s thermal working 9.2s thermal absent]" {
		t.Errorf("a gap gave %s", got)
	}
}

func TestReplayKeepsEveryChangeOfASensorThatComesAndGoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(Options{Replay: true})
		addFile[frame.Radar](t, r, io.EOF, evenly(70, 6)...)
		events, err := play(t, r, time.Minute, func(e event) {
			if e.at == 0 {
				synctest.Wait() // until the file is as far ahead as it can get
			}
		})
		if failures := count(events, "uwb failed"); err != nil || failures != 69 {
			t.Errorf("%d failures, %v", failures, err)
		}
	})
}

func TestBadFilesEndAReplayAndFailALiveSensor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := errors.New("heat.npz: cut short")
		for _, replay := range []bool{true, false} {
			r := newRig(Options{Replay: replay})
			addFile[frame.Thermal](t, r, broken, 0, 0.1)
			_, err := play(t, r, time.Second, nil)
			if h := r.Health()[frame.ThermalSensor]; errors.Is(err, broken) != replay || !replay && h.Fault.Text != broken.Error() {
				t.Errorf("replay %v: got %v, %+v", replay, err, h)
			}
		}
		r := newRig(Options{Replay: true})
		addFile[frame.Radar](t, r, io.EOF, 0, 1e9)
		if _, err := play(t, r, time.Second, nil); !strings.Contains(fmt.Sprint(err), "longest gap") {
			t.Errorf("got %v", err)
		}
	})
	_, err := Open(Config{Audio: &AudioConfig{Driver: File, Path: "testdata/none.wav"}, UWB: &UWBConfig{Driver: XeThru}}, Options{Replay: true})
	if text := fmt.Sprint(err); !strings.Contains(text, "none.wav") || !strings.Contains(text, "sensors.uwb.driver: xethru is hardware") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkReplay(b *testing.B) {
	for _, seconds := range []int{30, 300} {
		b.Run(fmt.Sprint(seconds, "s"), func(b *testing.B) {
			for b.Loop() {
				r := newRig(Options{Replay: true})
				addFile[frame.Audio](b, r, io.EOF, evenly(50*seconds, 0.02)...)
				addFile[frame.Thermal](b, r, io.EOF, evenly(10*seconds, 0.1)...)
				addFile[frame.Radar](b, r, io.EOF, evenly(20*seconds, 0.05)...)
				if err := r.Run(b.Context(), Discard{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
