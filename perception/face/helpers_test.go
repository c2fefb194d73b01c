package face_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/image/draw"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/frame/imagefile"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var parsed sync.Map // networks, by file

// networksWith returns the networks with the given embedders.
func networksWith(tb testing.TB, embedder string, others ...string) *face.Networks {
	folder := testenv.Weights(tb, embedder)
	return must(face.LoadNetworks(func(file string) (*nn.Network, error) {
		load, _ := parsed.LoadOrStore(file, sync.OnceValues(func() (*nn.Network, error) {
			data, err := os.ReadFile(filepath.Join(folder, file))
			if err != nil {
				return nil, err
			}
			return nn.Parse(data)
		}))
		return load.(func() (*nn.Network, error))()
	}, embedder, others...))
}

func networks(tb testing.TB) *face.Networks { return networksWith(tb, weights.MBFFile) }

func newReader(tb testing.TB) *face.Reader { return must(face.NewReader(networks(tb))) }

// photo returns a file of the reference faces.
func photo(tb testing.TB, name string) []byte {
	return must(os.ReadFile(testenv.RefData(tb, "faces", name)))
}

// photos returns the names that match a pattern: all, or a few for the race detector.
func photos(tb testing.TB, pattern string) (names []string) {
	root := testenv.RefData(tb, "faces")
	for _, path := range must(filepath.Glob(filepath.Join(root, pattern))) {
		names = append(names, must(filepath.Rel(root, path)))
	}
	if len(names) == 0 {
		tb.Fatal("no pictures match " + pattern)
	}
	if testenv.Race {
		return names[:min(2, len(names))]
	}
	return names
}

func pixels(tb testing.TB, name string) *image.RGBA {
	decoded, _, err := imagefile.Decode(photo(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	m := image.NewRGBA(decoded.Bounds())
	draw.Draw(m, m.Rect, decoded, image.Point{}, draw.Src)
	return m
}

func encodePNG(m image.Image) []byte {
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, m)
	return file.Bytes()
}

func encodeJPEG(m image.Image, quality int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, m, &jpeg.Options{Quality: quality})
	return file.Bytes()
}

// scene returns an empty camera picture.
func scene() *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, 640, 480))
	draw.Draw(m, m.Rect, image.NewUniform(color.Gray{170}), image.Point{}, draw.Src)
	return m
}

// place draws a square photograph into a scene, with its middle at x, y.
func place(dst, src *image.RGBA, x, y, side int) *image.RGBA {
	draw.BiLinear.Scale(dst, image.Rect(0, 0, side, side).Add(image.Pt(x-side/2, y-side/2)), src, src.Rect, draw.Src, nil)
	return dst
}

// yuyv returns a picture as a camera would send it.
func yuyv(m *image.RGBA) *frame.Picture {
	p := &frame.Picture{Format: frame.YUYV, Width: m.Rect.Dx() &^ 1, Height: m.Rect.Dy() &^ 1}
	p.Stride = 2 * p.Width
	for i := range p.Width * p.Height {
		c := m.RGBAAt(i%p.Width, i/p.Width)
		y, chroma, v := color.RGBToYCbCr(c.R, c.G, c.B)
		if i%2 == 1 {
			chroma = v
		}
		p.Data = append(p.Data, byte(16+int(y)*219/255), byte(128+(int(chroma)-128)*224/255))
	}
	return p
}
