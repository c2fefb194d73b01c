package camera

import (
	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
)

// The config keys that cameras share.
var (
	FPSKey    = drivers.Between[frame.Hertz]("fps", DefaultFPS, 0.5, 240, "Pictures a second.")
	WidthKey  = drivers.Between("width", 640, 64, 4096, "v4l2 takes the nearest size on offer; rpicam needs a multiple of 128.")
	HeightKey = drivers.Between("height", 480, 64, 4096, "rpicam needs an even number.")
)
