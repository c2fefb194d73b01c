//go:build guest

package guest

import (
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/sensors"
	"example.org/edge-agent/internal/technician/recording"
)

func TestRecordingOfDevicesReplays(t *testing.T) {
	loadCards(t)
	loadCameras(t)
	booth, err := config.Parse("/booth.yaml", []byte(`sensors:
  audio: {driver: alsa, card: Booth, device: 1}
  camera: {driver: v4l2, width: 320, height: 180, fps: 5}`))
	check(t, err)
	dir := "/recording" + strconv.Itoa(strconv.IntSize)
	tracks, err := recording.Record(t.Context(), booth, dir, time.Second, nil)
	check(t, err)

	saved, err := config.Load(filepath.Join(dir, recording.ConfigName))
	check(t, err)
	rig, err := sensors.Open(saved.Sensors, sensors.Options{Replay: true})
	check(t, err)
	defer rig.Close()
	check(t, rig.Run(t.Context(), sensors.Discard{}))
	sound, pictures := rig.Health()[frame.AudioSensor].Frames, rig.Health()[frame.CameraSensor].Frames
	if sound != tracks[0].Frames || pictures != tracks[1].Frames || sound < 50 || sound > 51 || pictures < 4 || pictures > 6 {
		t.Errorf("recorded %+v, and replayed %d blocks and %d pictures", tracks, sound, pictures)
	}
}
