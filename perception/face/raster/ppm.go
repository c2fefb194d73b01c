package raster

import (
	"fmt"
	"math"
	"slices"
)

// PPM returns the stored pixels, upright, as a binary Netpbm file.
func (im *Image) PPM() []byte {
	base, m := &im.levels[0], im.toStored
	width, height := base.width, base.height
	// Each step is to a neighbouring pixel, from the corner that they lead away from.
	step := func(p Point) int {
		return int(math.Round(real(p)/m.Scale())) + base.width*int(math.Round(imag(p)/m.Scale()))
	}
	across, down := step(m.X), step(m.Y)
	if math.Abs(imag(m.X)) > math.Abs(real(m.X)) {
		width, height = height, width
	}
	start := max(-across, 0)*(width-1) + max(-down, 0)*(height-1)
	file := slices.Grow(fmt.Appendf(nil, "P6\n%d %d\n255\n", width, height), 3*width*height)
	for y := range height {
		for x := range width {
			p := base.pixels[start+y*down+x*across]
			file = append(file, byte(p), byte(p>>8), byte(p>>16))
		}
	}
	return file
}
