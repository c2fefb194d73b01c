package camera

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/edge-agent/frame"
)

const longestRawSide = 4096

func isRaw(name string) bool { return strings.EqualFold(filepath.Ext(name), ".yuyv") }

// readRaw reads one YUYV picture. It has no header, so its name ends in its size.
func readRaw(dst *frame.Picture, path string) error {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	var width, height int
	_, err := fmt.Sscanf(name[strings.LastIndexByte(name, '_')+1:], "%dx%d", &width, &height)
	if err != nil || min(width, height) <= 0 || max(width, height) > longestRawSide {
		return fmt.Errorf("%s: name a raw picture by its size, as in 1_640x480.yuyv, with sides of up to %d", path, longestRawSide)
	}
	file, err := os.Open(path)
	if err != nil {
		return withPath(path, err)
	}
	defer file.Close()
	size := 2 * width * height
	data := slices.Grow(dst.Data[:0], size+1)[:size+1] // The last byte shows a file that is too long.
	switch n, err := file.ReadAt(data, 0); {
	case err != nil && err != io.EOF:
		return withPath(path, err)
	case n != size:
		return fmt.Errorf("%s: not one YUYV picture of that size, which has %d bytes", path, size)
	}
	dst.Format, dst.Width, dst.Height, dst.Stride, dst.Data = frame.YUYV, width, height, 2*width, data[:size]
	return nil
}
