package face_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face/identity"
)

// stored returns the pixels that an EXIF orientation turns into the upright
// picture, going by the specification's words on the first row and column.
func stored(upright *image.RGBA, orientation int) *image.RGBA {
	w, h := upright.Rect.Dx(), upright.Rect.Dy()
	m := image.NewRGBA(upright.Rect)
	if orientation > 4 {
		m = image.NewRGBA(image.Rect(0, 0, h, w))
	}
	for y := range h {
		for x := range w {
			left, right, top, bottom := x, w-1-x, y, h-1-y
			row := []int{top, top, bottom, bottom, left, right, right, left}[orientation-1]
			column := []int{left, right, right, left, top, top, bottom, bottom}[orientation-1]
			m.SetRGBA(column, row, upright.RGBAAt(x, y))
		}
	}
	return m
}

func jpegWithOrientation(m image.Image, orientation int) []byte {
	file := encodeJPEG(m, 98)
	exif := "\xff\xe1\x00\x22Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + string(rune(orientation)) + "\x00\x00\x00\x00\x00\x00\x00"
	return slices.Concat(file[:2], []byte(exif), file[2:])
}

// sameResult is as far as compression and rounding may move a template: about an
// eighth of the way to the threshold.
const sameResult = 0.14

func TestEveryEncodingGivesTheSameResult(t *testing.T) {
	reader := newReader(t)
	plain := pixels(t, "london/neutral/002.jpg").SubImage(image.Rect(0, 0, 560, 640)).(*image.RGBA)
	magick := func(input []byte, args string) *frame.Picture {
		convert := exec.Command(testenv.Program(t, "gm"), strings.Fields("convert "+args+" -quality 98 jpg:-")...)
		convert.Stdin = bytes.NewReader(input)
		return &frame.Picture{Data: must(convert.Output())}
	}
	// GraphicsMagick's own separation darkens a picture by a sixth, so it is given the inks.
	inks := image.NewCMYK(plain.Rect)
	draw.Draw(inks, inks.Rect, plain, image.Point{}, draw.Src)
	faint, deep := image.NewNRGBA(plain.Rect), image.NewRGBA64(plain.Rect)
	draw.Draw(deep, deep.Rect, plain, image.Point{}, draw.Src)
	draw.Draw(faint, faint.Rect, plain, image.Point{}, draw.Src)
	for i := 3; i < len(faint.Pix); i += 4 {
		faint.Pix[i] = uint8(min(i/faint.Stride/40*50, 200)) // wholly clear along the top
	}
	turned := yuyv(stored(plain, 6))
	turned.Rotate = 90
	pictures := map[string]*frame.Picture{
		"progressive": magick(encodePNG(plain), "png:- -interlace Line"),
		"CMYK":        magick(inks.Pix, "-size 560x640 -depth 8 cmyk:- -colorspace CMYK"),
		"alpha":       {Data: encodePNG(faint)},
		"16 bits":     {Data: encodePNG(deep)},
		"camera":      turned,
	}
	for orientation := 2; orientation <= 8 && !testenv.Race; orientation++ {
		pictures["EXIF "+string(rune('0'+orientation))] = &frame.Picture{Data: jpegWithOrientation(stored(plain, orientation), orientation)}
	}
	want, wantTemplate := readOne(t, reader, &frame.Picture{Data: encodePNG(plain)})
	for name, picture := range pictures {
		got, template := readOne(t, reader, picture)
		shift := max(math.Abs(got.Box.Left-want.Box.Left), math.Abs(got.Box.Bottom-want.Box.Bottom))
		if d := template.Distance(wantTemplate); d > sameResult || shift > 0.02 || got.Fault != want.Fault {
			t.Errorf("%s: distance %.3f, box moved by %.3f, fault %q", name, d, shift, got.Fault)
		} else {
			t.Logf("%s: distance %.3f", name, d)
		}
	}
}

func greyCopy(m *image.RGBA) []byte {
	grey := image.NewGray(m.Rect)
	draw.Draw(grey, grey.Rect, m, image.Point{}, draw.Src)
	return encodeJPEG(grey, 98)
}

// The embedder sees colour, so a grey copy has a template of its own. It must be
// that of the same greys stored as RGB, and still tell its owner from others.
func TestAGreyPortraitVerifiesAsAColourOneDoes(t *testing.T) {
	reader := newReader(t)
	var portraits, live []identity.Template
	for _, name := range photos(t, "london/neutral/*[0-3].jpg") {
		_, portrait := readOne(t, reader, &frame.Picture{Data: greyCopy(pixels(t, name))})
		_, look := readOne(t, reader, &frame.Picture{Data: photo(t, strings.Replace(name, "neutral", "smiling", 1))})
		portraits, live = append(portraits, portrait), append(live, look)
	}
	for i, portrait := range portraits {
		for j, look := range live {
			if d := portrait.Distance(look); d <= identity.DefaultCalibration().Threshold != (i == j) {
				t.Errorf("portrait %d lies %.3f from person %d", i, d, j)
			}
		}
	}
	grey, asRGB := greyCopy(pixels(t, "london/neutral/002.jpg")), image.NewRGBA(image.Rect(0, 0, 675, 675))
	draw.Draw(asRGB, asRGB.Rect, must(jpeg.Decode(bytes.NewReader(grey))), image.Point{}, draw.Src)
	_, got := readOne(t, reader, &frame.Picture{Data: grey})
	if _, want := readOne(t, reader, &frame.Picture{Data: encodePNG(asRGB)}); got.Distance(want) != 0 {
		t.Errorf("a grey JPEG lies %.3f from its pixels as RGB", got.Distance(want))
	}
}
