package lane_test

import (
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/technician/footprint"
	"example.org/edge-agent/internal/testenv"
)

func TestAPictureOfOneCrossingNeverCountsInTheNext(t *testing.T) {
	k := startKiosk(t, t.TempDir(), fmt.Sprintf("face: {weights: %q}", testenv.Weights(t)), agent.Options{})
	scene := footprint.Sketch()
	call[console.State](k, "POST "+k.begin("first")+"/document", scanOf(scene.Portrait))
	scene.Picture.Time = k.clock

	var camera sync.WaitGroup
	k.Mutex().Lock()
	camera.Go(func() { k.Picture(&scene.Picture) })
	testenv.Eventually(t, "the picture is analysed without the agent's lock", func() bool { return k.FaceReport().Match.Known() })
	k.Step(k.clock, booth.End{Crossing: k.Core().Status().Crossing})
	k.Step(k.clock, booth.Begin{Transaction: "next"})
	before, open := k.Core().Findings(), k.Core().Status().Transaction
	k.Mutex().Unlock()
	camera.Wait()
	k.Tick(k.clock)

	k.Mutex().Lock()
	defer k.Mutex().Unlock()
	if after := k.Core().Findings(); open != "next" || !reflect.DeepEqual(before, after) {
		t.Errorf("crossing %q went from %+v to %+v", open, before, after)
	}
}

func TestMaintenanceShowsEachPictureAndWipesTheLast(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "face: {}", agent.Options{})
	must(t, k.SetMaintenance(true, "7"))
	show := func(side int) []byte {
		k.clock = k.clock.Add(time.Millisecond)
		picture := frame.Picture{Time: k.clock, Format: frame.Grey, Width: side, Height: side, Stride: side, Data: make([]byte, side*side)}
		picture.Data[0] = 1
		k.Picture(&picture)
		return k.ShownPicture()
	}
	if small, large := show(64), show(128); small[0] != 0 || len(large) != 128*128 || large[0] != 1 {
		t.Errorf("the old picture begins with %d, and the new one has %d bytes", small[0], len(large))
	}
}
