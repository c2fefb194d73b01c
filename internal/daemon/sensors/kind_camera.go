package sensors

import (
	"cmp"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/camera"
	"example.org/edge-agent/drivers/camera/rpicam"
	"example.org/edge-agent/drivers/camera/v4l2"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/face"
)

// CameraConfig describes the camera.
type CameraConfig struct {
	Driver Driver         `yaml:"driver"`
	Path   string         `yaml:"path,omitempty"`
	Device string         `yaml:"device,omitempty"`
	Format string         `yaml:"format,omitempty"`
	Index  int            `yaml:"index,omitempty"`
	Width  int            `yaml:"width,omitempty"`
	Height int            `yaml:"height,omitempty"`
	FPS    frame.Hertz    `yaml:"fps,omitempty"`
	Rotate frame.Rotation `yaml:"rotate,omitempty"`
	Zone   face.Zone      `yaml:"zone,omitempty"`
}

func (c *CameraConfig) resolve(s section) {
	usual, zone := face.DefaultZone(), &c.Zone
	zone.FieldOfView, zone.Right, zone.Far = cmp.Or(zone.FieldOfView, usual.FieldOfView), cmp.Or(zone.Right, usual.Right), cmp.Or(zone.Far, usual.Far)
	s.check("zone", zone.Validate())
}

var cameraKind = &kind[frame.Picture]{
	Kind: Kind{
		Sensor: frame.CameraSensor, Example: "v4l2:/dev/video0", Keys: []drivers.AnyKey{drivers.RotateKey, camera.FPSKey},
		slots:       3, // Pictures are large: one is filled, one waits and one is looked at.
		frozenAfter: frozenAfter,
		newestOnly:  true, // Finding a face takes several pictures' time.
	},
	drivers: []drivers.Descriptor[frame.Picture]{v4l2.Driver, rpicam.Driver, {Spec: fileSpec, Open: openPictures}},
	parts:   func(f *frame.Picture) (*frame.Time, []byte) { return &f.Time, f.Data },
	flaw:    pictureFlaw,
	deliver: Sink.Picture,
}

func openPictures(_ drivers.Host, s drivers.Settings) (drivers.Source[frame.Picture], error) {
	return camera.OpenFile(pathKey.In(s), camera.FileOptions{FPS: camera.FPSKey.In(s), Rotate: drivers.RotateKey.In(s)})
}

func pictureFlaw(f *frame.Picture) string {
	if len(f.Data) == 0 {
		return "the picture is empty"
	}
	return ""
}
