package raster

// Colours are worked on four at a time, in the 16-bit lanes of a uint64.
const (
	lanes = 0x0001_0001_0001_0001
	low   = 0xff * lanes
)

// two returns two neighbouring pixels in one number.
func two(p []pixel) uint64 { return uint64(p[0]) | uint64(p[1])<<32 }

// mix leaves in each lane's low byte what lies the share t/256 of the way from a to b.
func mix(a, b, t uint64) uint64 { return (a<<8 + (b-a)*t + 128*lanes) >> 8 }

// mean returns the mean of two pairs of pixels.
func mean(upper, lower uint64) pixel {
	redBlue, green := upper&low+lower&low+lanes, upper>>8&low+lower>>8&low+lanes
	return pixel((redBlue+redBlue>>32)>>2&0xff00ff | (green+green>>32)<<6&0xff00)
}

// Cut fills a square of rgb, which has three bytes a pixel and pitch pixels a row,
// from the places in the upright image that toImage gives for it. What lies
// outside the image is black. When it shrinks, it reads from a copy that was
// averaged down first.
func (im *Image) Cut(rgb []byte, side, pitch int, toImage Affine) {
	m, n := toImage.Then(im.toStored), 0
	for ; m.Scale() >= 2 && n+1 < len(im.levels); n++ {
		m = m.Then(scaling(0.5))
	}
	im.level(n).cut(rgb, side, pitch, m)
}

// Sample is Cut without the averaging, for a network that goes by fine texture.
func (im *Image) Sample(rgb []byte, side int, toImage Affine) {
	im.levels[0].cut(rgb, side, side, toImage.Then(im.toStored))
}

func (l *level) cut(rgb []byte, side, pitch int, m Affine) {
	const one = 1 << 24
	dx, dy := int64(real(m.X)*one), int64(imag(m.X)*one)
	for row := range side {
		start := m.Apply(complex(0.5, float64(row)+0.5)) - (0.5 + 0.5i)
		l.cutLine(rgb[3*pitch*row:][:3*side], int64(real(start)*one)+one/512, int64(imag(start)*one)+one/512, dx, dy)
	}
}

// cutLine samples along a line whose positions have 24 fractional bits.
func (l *level) cutLine(rgb []byte, x, y, dx, dy int64) {
	for len(rgb) > 0 {
		// Inside the image whole runs need no care; at its edges each pixel does.
		count := min(len(rgb)/3, stepsWithin(x, dx, l.width-1), stepsWithin(y, dy, l.height-1))
		if count > 0 {
			sample(rgb[:3*count], l.pixels, l.width, x, y, dx, dy)
		} else {
			left, top := x>>24, y>>24
			four := [4]pixel{l.at(left, top), l.at(left+1, top), l.at(left, top+1), l.at(left+1, top+1)}
			if count = 1; four == [4]pixel{} {
				clear(rgb[:3])
			} else {
				sample(rgb[:3], four[:], 2, x-left<<24, y-top<<24, 0, 0)
			}
		}
		rgb, x, y = rgb[3*count:], x+int64(count)*dx, y+int64(count)*dy
	}
}

// stepsWithin returns how many positions from start lie from 0 to under limit.
func stepsWithin(start, step int64, limit int) int {
	const plenty = 1 << 20
	room := int64(limit)<<24 - 1 - start
	switch {
	case start < 0 || room < 0:
		return 0
	case step == 0:
		return plenty
	case step < 0:
		room, step = start, -step
	}
	return int(min(room/step+1, plenty))
}

// sample interpolates between four pixels for each position.
func sample(rgb []byte, pixels []pixel, width int, x, y, dx, dy int64) {
	for i := 0; i < len(rgb)-2; i, x, y = i+3, x+dx, y+dy {
		at := int(y>>24)*width + int(x>>24)
		upper, lower, down := two(pixels[at:at+2]), two(pixels[at+width:at+width+2]), uint64(uint8(y>>16))
		redBlue, green := mix(upper&low, lower&low, down)&low, mix(upper>>8&low, lower>>8&low, down)&low
		v := mix(uint64(uint32(redBlue))|green<<32, redBlue>>32|green>>32<<32, uint64(uint8(x>>16)))
		rgb[i], rgb[i+1], rgb[i+2] = byte(v), byte(v>>32), byte(v>>16)
	}
}

func (l *level) at(x, y int64) pixel {
	if uint64(x) >= uint64(l.width) || uint64(y) >= uint64(l.height) {
		return 0
	}
	return l.pixels[int(y)*l.width+int(x)]
}
