package footprint

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"time"

	"example.org/edge-agent/drivers/camera"
	"example.org/edge-agent/drivers/thermal"
	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/recording"
)

// The sensors at full rate.
const (
	audioRate   frame.Hertz = 48000
	thermalRate frame.Hertz = 8.7 // a Lepton's
	radarRate   frame.Hertz = 20

	thermalWidth, thermalHeight = 160, 120
	pictureWidth, pictureHeight = 640, 480
)

const audioFile, thermalFile, radarFile, cameraFolder = "audio.wav", "thermal.npz", "radar.npz", "camera"

// Scene is what the sensors pick up, with and without a traveller at the kiosk.
// Each function fills in a frame that has its time.
type Scene struct {
	Sound func(dst *frame.Audio, occupied bool) // adds to silence
	Heat  func(dst *frame.Thermal, occupied bool)
	Echo  func(dst *frame.Radar, occupied bool)
	// Picture is the camera's, of the traveller. It serves the empty booth too,
	// where no picture is looked at.
	Picture frame.Picture
	// Portrait is the image file in their document.
	Portrait []byte
}

// record writes the sensors' files, in which the traveller comes at arrival.
func (s *Scene) record(dir string, arrival, length time.Duration) error {
	// The pictures are links to one.
	folder, picture, kind := filepath.Join(dir, cameraFolder), filepath.Join(dir, "picture"), ".jpg"
	if p := &s.Picture; p.Format == frame.YUYV {
		kind = fmt.Sprintf("_%dx%d.yuyv", p.Width, p.Height)
	}
	err := errors.Join(os.WriteFile(picture, s.Picture.Data, 0o600), os.Mkdir(folder, 0o700))
	for i := 0.0; i < length.Seconds()*float64(camera.DefaultFPS) && err == nil; i++ {
		at := frame.Seconds(i / float64(camera.DefaultFPS))
		err = os.Link(picture, filepath.Join(folder, fmt.Sprint(at.Sub(0).Milliseconds(), kind)))
	}
	return errors.Join(err,
		recording.RenderSound(filepath.Join(dir, audioFile), audioRate, length, func(dst *frame.Audio) { s.Sound(dst, dst.Time.Sub(0) >= arrival) }),
		recording.Render(thermal.NewWriter(filepath.Join(dir, thermalFile)), thermalRate, length, func(dst *frame.Thermal, at frame.Time) {
			dst.Time = at
			s.Heat(dst, at.Sub(0) >= arrival)
		}),
		recording.Render(uwb.NewWriter(filepath.Join(dir, radarFile)), radarRate, length, func(dst *frame.Radar, at frame.Time) {
			dst.Time = at
			s.Echo(dst, at.Sub(0) >= arrival)
		}),
	)
}

// toYUYV returns an image as a camera sends it.
func toYUYV(m *image.RGBA) frame.Picture {
	p := frame.Picture{Format: frame.YUYV, Width: m.Rect.Dx(), Height: m.Rect.Dy(), Stride: 2 * m.Rect.Dx()}
	for i := 0; i < len(m.Pix); i += 4 {
		y, u, v := color.RGBToYCbCr(m.Pix[i], m.Pix[i+1], m.Pix[i+2])
		chroma := [...]uint8{u, v}[i/4%2]
		p.Data = append(p.Data, uint8(16+int(y)*219/255), uint8(16+int(chroma)*224/255))
	}
	return p
}
