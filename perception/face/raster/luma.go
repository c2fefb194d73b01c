package raster

// Luma returns the brightness of the first pixel of a cut, by ITU-R BT.601.
func Luma(rgb []byte) uint8 {
	return uint8((77*int32(rgb[0]) + 150*int32(rgb[1]) + 29*int32(rgb[2]) + 128) >> 8)
}
