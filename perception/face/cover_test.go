package face_test

import (
	"image"
	"image/color"
	"math"
	"math/cmplx"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
)

// wearer paints on a face. Places are from between the eyes, in distances between them.
type wearer struct {
	*image.RGBA
	origin, eyes complex128
}

func newWearer(m *image.RGBA, f *face.Face) wearer {
	var at []complex128
	for x, y := range f.Landmarks() {
		at = append(at, complex(x, y))
	}
	left, right := (at[33]+at[133])/2, (at[263]+at[362])/2
	return wearer{m, (left + right) / 2, right - left}
}

// ellipse paints the part of an ellipse that lies between two multiples of its size.
func (w wearer) ellipse(middle complex128, across, down, from, to float64, c color.Color) {
	for y := range w.Rect.Dy() {
		for x := range w.Rect.Dx() {
			d := (complex(float64(x), float64(y))-w.origin)/w.eyes - middle
			if r := math.Hypot(real(d)/across, imag(d)/down); from <= r && r <= to {
				w.Set(x, y, c)
			}
		}
	}
}

func (w wearer) lenses(from float64) {
	w.ellipse(-0.5, 0.44, 0.32, from, 1, color.Gray{20})
	w.ellipse(0.5, 0.44, 0.32, from, 1, color.Gray{20})
}

func (w wearer) hand(over complex128) {
	cheek := w.origin + cmplx.Rect(0.7, 0.8)*w.eyes
	w.ellipse(over, 0.7, 0.45, 0, 1, w.At(int(real(cheek)), int(imag(cheek))))
}

func TestOnlyWhatHidesTheFaceIsPromptedWhateverTheSkin(t *testing.T) {
	reader := newReader(t)
	things := map[string]struct {
		paint func(wearer)
		hides bool
	}{
		"nothing":       {func(wearer) {}, false},
		"clear glasses": {func(w wearer) { w.lenses(0.88) }, false},
		"headscarf":     {func(w wearer) { w.ellipse(0.55i, 1.05, 1.3, 1, 2, color.RGBA{40, 30, 90, 255}) }, false},
		"sunglasses":    {func(w wearer) { w.lenses(0) }, true},
		"blue mask":     {func(w wearer) { w.ellipse(1.1i, 1.05, 0.8, 0, 1, color.RGBA{150, 190, 225, 255}) }, true},
		"white mask":    {func(w wearer) { w.ellipse(1.1i, 1.05, 0.8, 0, 1, color.White) }, true},
		"black mask":    {func(w wearer) { w.ellipse(1.1i, 1.05, 0.8, 0, 1, color.Black) }, true},
		"hand on mouth": {func(w wearer) { w.hand(1.2i) }, true},
		"hand on eye":   {func(w wearer) { w.hand(-0.65) }, true},
	}
	for _, name := range photos(t, "london/neutral/0[026][25].jpg") { // among them Black, East Asian and white people
		person := pixels(t, name)
		bare, _ := readOne(t, reader, yuyv(place(scene(), person, 320, 240, 400)))
		for thing, c := range things {
			w := newWearer(place(scene(), person, 320, 240, 400), &bare)
			c.paint(w)
			faces := must(reader.Read(yuyv(w.RGBA)))
			if len(faces) == 0 && c.hides {
				continue // The traveller is asked to look at the camera.
			}
			if f := faces[0]; (f.Fault == perception.Covered) != c.hides || (f.Grades.Uncovered < 0.5) != c.hides {
				t.Errorf("%s with %s: fault %q, %+v", name, thing, f.Fault, f.Grades)
			}
		}
	}
}

func TestBeardsGlassesAndTightCropsAreNotCoverings(t *testing.T) {
	reader := newReader(t)
	for _, name := range append(photos(t, "orl/*/1.pgm"), photos(t, "clips/*.jpg")...) {
		if f, _ := readOne(t, reader, &frame.Picture{Data: photo(t, name)}); f.Grades.Uncovered < 0.5 {
			t.Errorf("%s: %+v", name, f.Grades)
		}
	}
}
