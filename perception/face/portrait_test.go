package face_test

import (
	"image"
	"image/draw"
	"math"
	"testing"

	"example.org/edge-agent/perception/face/identity"
)

func quarterTurned(m *image.RGBA) *image.RGBA {
	turned := image.NewRGBA(image.Rect(0, 0, m.Rect.Dy(), m.Rect.Dx()))
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			turned.SetRGBA(m.Rect.Dy()-1-y, x, m.RGBAAt(x, y))
		}
	}
	return turned
}

func apart(a, b identity.Template) (distance float64) {
	for i := range a {
		distance = math.Hypot(distance, float64(a[i]-b[i]))
	}
	return distance
}

// The clip's portrait and ORL's fill their pictures.
func TestAPortraitGivesOneTemplateWhicheverWayUp(t *testing.T) {
	reader := newReader(t)
	for _, name := range []string{"clips/s17.jpg", "orl/s13/2.pgm", "london/neutral/001.jpg"} {
		var upright identity.Template
		for turns, m := 0, pixels(t, name); turns < 4; turns, m = turns+1, quarterTurned(m) {
			template, _, err := reader.Portrait(nil, encodePNG(m))
			if turns == 0 {
				upright = template
			}
			if err != nil || apart(template, upright) > sameResult {
				t.Fatalf("%s, turned %d times: %v, at %.2f", name, turns, err, apart(template, upright))
			}
		}
	}
}

func TestAPortraitThatFillsItsPictureIsPreferredToABystander(t *testing.T) {
	reader, m := newReader(t), pixels(t, "clips/s17.jpg")
	alone, _, _ := reader.Portrait(nil, encodePNG(m))
	side := m.Rect.Dx() / 4
	template, _, err := reader.Portrait(nil, encodePNG(place(m, pixels(t, "london/neutral/001.jpg"), side/2, side/2, side)))
	if err != nil || apart(template, alone) > 0.4 {
		t.Error(err, apart(template, alone))
	}
}

func TestSomeoneCutOffAtTheEdgeOfAPortraitIsIgnored(t *testing.T) {
	reader, owner, other := newReader(t), pixels(t, "london/neutral/001.jpg"), pixels(t, "london/neutral/002.jpg")
	alone, _, _ := reader.Portrait(nil, encodePNG(place(scene(), owner, 320, 240, 400)))
	for x, taken := range map[int]bool{590: true, 530: false} {
		m := place(scene(), owner, 320, 240, 400)
		draw.Draw(m, image.Rect(x-100, 0, 640, 480), place(scene(), other, x, 240, 400), image.Pt(x-100, 0), draw.Src)
		if template, _, err := reader.Portrait(nil, encodePNG(m)); (err == nil) != taken || taken && apart(template, alone) > 0.3 {
			t.Errorf("at %d: %v", x, err)
		}
	}
}

func TestOnlyADocumentsPortraitMayBeOverexposed(t *testing.T) {
	reader := newReader(t)
	owner, _, _ := reader.Portrait(nil, photo(t, "london/smiling/001.jpg"))
	for name, c := range map[string]struct {
		gain, offset float64
		taken        bool
	}{"overexposed": {1.8, 0, true}, "almost white": {2.2, 0, false}, "pale": {0.06, 200, false}, "dark": {0.05, 0, false}} {
		m := pixels(t, "london/neutral/001.jpg")
		for i, v := range m.Pix {
			if i%4 != 3 {
				m.Pix[i] = byte(min(c.gain*float64(v)+c.offset, 255))
			}
		}
		if _, _, err := reader.Portrait(nil, encodePNG(m)); err == nil {
			t.Errorf("%s: taken for a watchlist", name)
		}
		template, capture, err := reader.DocumentPortrait(nil, encodePNG(m))
		if (err == nil) != c.taken || c.taken && (capture.Quality == 0 || apart(template, owner) > 1) {
			t.Errorf("%s: %v, with %+v", name, err, capture)
		}
	}
}

// washedOut leaves a picture an eighth of its contrast, behind a veil of the given colour.
func washedOut(m *image.RGBA, veil [3]uint8) *image.RGBA {
	for i, v := range m.Pix {
		if i%4 != 3 {
			m.Pix[i] = veil[i%4] + v/8
		}
	}
	return m
}

func TestStrangersDoNotMatchWhenBothPicturesAreWashedOut(t *testing.T) {
	const threshold = 1.10
	reader, people := newReader(t), []string{"083", "091", "097"}
	for name, veil := range map[string][3]uint8{"haze": {200, 200, 200}, "yellowed": {200, 180, 140}} {
		read := func(file string) identity.Template {
			template, _, err := reader.Portrait(nil, encodePNG(washedOut(pixels(t, file), veil)))
			if err != nil {
				t.Fatalf("%s, %s: %v", name, file, err)
			}
			return template
		}
		var portraits []identity.Template
		for _, person := range people {
			portraits = append(portraits, read("london/neutral/"+person+".jpg"))
		}
		for i, person := range people {
			look := read("london/smiling/" + person + ".jpg")
			for j, portrait := range portraits {
				if d := apart(portrait, look); (d <= threshold) != (i == j) {
					t.Errorf("%s: %s is %.2f from the portrait of %s", name, person, d, people[j])
				}
			}
		}
	}
}
