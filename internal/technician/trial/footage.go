package trial

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"example.org/edge-agent/drivers/camera"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/face/raster"
)

// maxFootage bounds the memory of one clip. What follows is not used.
const maxFootage = 256 << 20

// footage is a clip that never ends: it plays forwards and then backwards, so
// that the face does not jump.
type footage struct {
	pictures []frame.Picture
	interval time.Duration // after the only picture, if there is one
}

// readFootage reads as much of a clip as a crossing could take.
func readFootage(path string, fps frame.Hertz, longest time.Duration) (f footage, err error) {
	file, err := camera.OpenFile(path, camera.FileOptions{FPS: fps})
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	f.interval = time.Duration(float64(time.Second) / float64(fps))
	for size := 0; size < maxFootage; {
		var p frame.Picture
		if err := file.Read(&p); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return f, err
		}
		if f.pictures, size = append(f.pictures, p), size+cap(p.Data); p.Time.Sub(f.pictures[0].Time) > longest {
			break
		}
	}
	return f, nil
}

// at returns the nth picture that is shown, and how long until the next.
func (f footage) at(n int) (frame.Picture, time.Duration) {
	last := len(f.pictures) - 1
	if last == 0 {
		return f.pictures[0], f.interval
	}
	index := func(n int) int { return min(n%(2*last), 2*last-n%(2*last)) }
	p := f.pictures[index(n)]
	return p, max(f.pictures[index(n+1)].Time.Sub(p.Time).Abs(), time.Millisecond)
}

// freeze returns footage of the first picture alone, with or without a sensor's noise.
func (f footage) freeze(noisy bool) (footage, error) {
	const copies, deviation, quality = 8, 3, 85
	still := footage{interval: f.interval}
	if !noisy {
		still.pictures = f.pictures[:1]
		return still, nil
	}
	var im raster.Image
	if err := im.Load(&f.pictures[0]); err != nil {
		return still, err
	}
	side := max(im.Width, im.Height)
	rgb := make([]byte, 3*side*side)
	im.Cut(rgb, side, side, raster.Similarity(0, 0, 1))
	m, random := image.NewRGBA(image.Rect(0, 0, im.Width, im.Height)), rand.New(rand.NewPCG(1, 1))
	for n := range copies {
		for i := range im.Width * im.Height {
			noise := deviation * random.NormFloat64()
			for c, v := range rgb[3*(i/im.Width*side+i%im.Width):][:3] {
				m.Pix[4*i+c] = uint8(min(max(float64(v)+noise+0.5, 0), 255))
			}
		}
		var file bytes.Buffer
		if err := jpeg.Encode(&file, m, &jpeg.Options{Quality: quality}); err != nil {
			return still, fmt.Errorf("freezing its first picture: %w", err)
		}
		still.pictures = append(still.pictures, frame.Picture{Time: frame.Time(0).Add(time.Duration(n) * f.interval), Data: slices.Clip(file.Bytes())})
	}
	return still, nil
}
