package face_test

import (
	"bytes"
	"encoding/csv"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/identity"
)

func readOne(t *testing.T, reader *face.Reader, p *frame.Picture) (face.Face, identity.Template) {
	t.Helper()
	faces, err := reader.Read(p)
	if err != nil || len(faces) != 1 {
		t.Fatalf("found %d faces, error %v; want one", len(faces), err)
	}
	return faces[0], reader.Template(nil, &faces[0])
}

func TestLondonIsFoundAndVerifiedInEveryGroup(t *testing.T) {
	reader, groups := newReader(t), map[string][]string{}
	for _, row := range must(csv.NewReader(bytes.NewReader(photo(t, "london/groups.csv"))).ReadAll()) {
		groups[row[0]+".jpg"] = row[2:]
	}
	var samples []identity.Sample
	for _, name := range photos(t, "london/*/*.jpg") {
		f, template := readOne(t, reader, &frame.Picture{Data: photo(t, name)})
		if !f.Usable() || strings.Contains(name, "neutral") && f.Fault != "" {
			t.Errorf("%s: quality %.2f, fault %q", name, f.Quality, f.Fault)
		}
		samples = append(samples, identity.Sample{Template: template, Person: filepath.Base(name), Groups: groups[filepath.Base(name)]})
	}
	for _, g := range identity.Compare(samples).Errors(identity.DefaultCalibration().Threshold) {
		if 1000*g.FalseMatches > g.ImpostorPairs || g.FalseNonMatches > 0 && 50*g.FalseNonMatches >= g.GenuinePairs {
			t.Errorf("%+v", g)
		}
	}
}

func TestNoFaceIsFoundInOtherThings(t *testing.T) {
	reader := newReader(t)
	for _, name := range photos(t, "noface/*") {
		if faces := must(reader.Read(&frame.Picture{Data: photo(t, name)})); len(faces) != 0 {
			t.Errorf("%s: %d faces", name, len(faces))
		}
	}
}

// withSmallFace draws a London photograph so that its face is about so wide.
func withSmallFace(m, photograph *image.RGBA, x, y, width int) *image.RGBA {
	const faceShare = 0.42 // of the photograph's side, on average
	return place(m, photograph, x, y, int(math.Round(float64(width)/faceShare)))
}

func holds(f face.Face, x, y int) bool {
	return f.Box.Left*640 < float64(x) && float64(x) < f.Box.Right*640 && f.Box.Top*480 < float64(y) && float64(y) < f.Box.Bottom*480
}

func TestASecondFaceOf32PixelsIsFound(t *testing.T) {
	reader, random := newReader(t), rand.New(rand.NewPCG(6, 6))
	var scenes []*image.RGBA
	for _, name := range photos(t, "noface/*") {
		m, clutter := scene(), pixels(t, name)
		draw.ApproxBiLinear.Scale(m, m.Rect, clutter, clutter.Rect, draw.Src, nil)
		scenes = append(scenes, place(m, pixels(t, "london/smiling/001.jpg"), 220, 240, 440))
	}
	names, found := photos(t, "london/neutral/*[0-3].jpg"), 0
	for i, name := range names {
		x, y, m := 480+random.IntN(120), 40+random.IntN(400), scene()
		copy(m.Pix, scenes[i%len(scenes)].Pix)
		if faces := must(reader.Read(yuyv(withSmallFace(m, pixels(t, name), x, y, 32)))); len(faces) == 2 && holds(faces[1], x, y) {
			found++
		}
	}
	if t.Logf("found %d of %d", found, len(names)); 10*found < 9*len(names) {
		t.Error("that is under 9 in 10")
	}
}

func TestAQueueOfSmallFacesIsCounted(t *testing.T) {
	m, names := scene(), photos(t, "london/neutral/0[0-1]?.jpg")
	for i, name := range names {
		withSmallFace(m, pixels(t, name), 80+i%4*160, 80+i/4*110, 32+i)
	}
	if faces := must(newReader(t).Read(yuyv(m))); len(faces) != len(names) {
		t.Errorf("found %d of %d", len(faces), len(names))
	}
}

func TestPortraitsThatWillNotDoSayWhy(t *testing.T) {
	reader, person := newReader(t), pixels(t, "london/neutral/001.jpg")
	for want, encoded := range map[string][]byte{
		"no face":       encodePNG(scene()),
		"more than one": encodePNG(place(place(scene(), person, 160, 240, 320), person, 480, 240, 320)),
		"too blurred":   encodePNG(smeared(place(scene(), person, 320, 240, 480), 14)),
		"not a JPEG":    []byte("BM6"),
		"too thin":      encodePNG(image.NewGray(image.Rect(0, 0, 1, 50))),
	} {
		if _, _, err := reader.Portrait(nil, encoded); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	withGhost := place(place(scene(), person, 200, 240, 400), person, 520, 240, 200)
	for _, encoded := range [][]byte{encodePNG(withGhost), photo(t, "orl/s1/1.pgm")} {
		if _, _, err := reader.Portrait(nil, encoded); err != nil {
			t.Error(err)
		}
	}
}

func TestAPhotographMayBeMoreTurnedOrBlurredThanALook(t *testing.T) {
	for c, want := range map[face.Capture]bool{
		{Quality: 0.15, Fault: perception.Blurred}:    true,
		{Quality: 0.15, Fault: perception.TurnedAway}: true,
		{Quality: 0.05, Fault: perception.Blurred}:    false,
		{Quality: 0.15, Fault: perception.TooSmall}:   false,
	} {
		if c.Usable() || c.Comparable() != want {
			t.Errorf("%s at %.2f: usable %v, comparable %v", c.Fault, c.Quality, c.Usable(), c.Comparable())
		}
	}
}

func TestNoiseOfAnyShapeHoldsNoFace(t *testing.T) {
	reader, noise := newReader(t), rand.NewChaCha8([32]byte{})
	for _, size := range []image.Point{{2, 2}, {3, 1500}, {1599, 2}, {7, 5}, {4801, 9}} {
		p := &frame.Picture{Format: frame.Grey, Width: size.X, Height: size.Y, Stride: size.X, Data: make([]byte, size.X*size.Y)}
		_, _ = noise.Read(p.Data)
		if faces, err := reader.Read(p); err != nil || len(faces) > 0 {
			t.Errorf("%v: %d faces, error %v", size, len(faces), err)
		}
	}
}
