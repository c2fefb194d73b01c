package face_test

import (
	"image"
	"testing"

	"golang.org/x/image/draw"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
)

func dimmed(m *image.RGBA, gain float64) *image.RGBA {
	for i := range m.Pix {
		if i%4 != 3 {
			m.Pix[i] = uint8(min(float64(m.Pix[i])*gain, 255))
		}
	}
	return m
}

// smeared blurs across, as a moving head does.
func smeared(m *image.RGBA, length int) *image.RGBA {
	narrow := image.NewRGBA(image.Rect(0, 0, m.Rect.Dx()/length, m.Rect.Dy()))
	draw.BiLinear.Scale(narrow, narrow.Rect, m, m.Rect, draw.Src, nil)
	draw.BiLinear.Scale(m, m.Rect, narrow, narrow.Rect, draw.Src, nil)
	return m
}

func TestEachFlawEarnsItsPrompt(t *testing.T) {
	reader, person := newReader(t), pixels(t, "london/neutral/001.jpg")
	at := func(x, y, side int) *image.RGBA { return place(scene(), person, x, y, side) }
	for name, c := range map[string]struct {
		picture *image.RGBA
		want    perception.CaptureFault
	}{
		"good":     {at(320, 240, 480), ""},
		"half lit": {dimmed(at(320, 240, 480), 0.45), ""},
		"far":      {at(320, 240, 150), perception.TooSmall},
		"near":     {at(320, 330, 1150), perception.TooLarge},
		"dark":     {dimmed(at(320, 240, 480), 0.08), perception.BadLight},
		"glaring":  {dimmed(at(320, 240, 480), 1.9), perception.BadLight},
		"moving":   {smeared(at(320, 240, 480), 8), perception.Blurred},
		"grinning": {pixels(t, "london/smiling/002.jpg"), perception.NotNeutral},
	} {
		if got, _ := readOne(t, reader, yuyv(c.picture)); got.Fault != c.want {
			t.Errorf("%s: fault %q, want %q; %+v", name, got.Fault, c.want, got.Grades)
		}
	}
}

func TestATurnedHeadLowersItsGrade(t *testing.T) {
	reader := newReader(t)
	grade := func(name string) face.Grades {
		f, _ := readOne(t, reader, &frame.Picture{Data: photo(t, name)})
		return f.Grades
	}
	if turned, straight := grade("orl/s3/7.pgm"), grade("orl/s19/4.pgm"); turned.Pose > 0.9 || straight.Pose < 1 {
		t.Errorf("a turned head gets %.2f and a straight one %.2f", turned.Pose, straight.Pose)
	}
}
