package face_test

import (
	"errors"
	"image"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/identity"
)

// kiosk shows pictures to an analyser at 15 frames a second.
type kiosk struct {
	*face.Analyser
	t      *testing.T
	frames int
}

func newKiosk(t *testing.T, options face.Options) *kiosk {
	k := &kiosk{Analyser: must(face.New(options)), t: t}
	k.Begin()
	return k
}

func (k *kiosk) show(p *frame.Picture, frames int) perception.Face {
	for range frames {
		p.Time, k.frames = frame.Seconds(float64(k.frames)/15), k.frames+1
		if _, _, err := k.Analyse(p); err != nil {
			k.t.Fatal(err)
		}
	}
	return k.Report()
}

func (k *kiosk) handIn(name string) perception.Face {
	if err := k.SetPortrait(photo(k.t, name), 0); err != nil {
		k.t.Fatal(err)
	}
	return k.Report()
}

func (k *kiosk) matches(r perception.Face) bool {
	return r.Match.Known() && r.Match.Value >= k.MatchThreshold()
}

func standing(t *testing.T, name string) *frame.Picture {
	return yuyv(place(scene(), pixels(t, name), 320, 240, 400))
}

func TestThePortraitMayComeAtAnyTime(t *testing.T) {
	k, owner := newKiosk(t, face.Options{Networks: networks(t)}), standing(t, "london/smiling/001.jpg")
	if r := k.show(owner, 8); r.Match.Known() || r.Faces.Value != 1 || r.Looks < 2 || !r.Tension.Known() {
		t.Errorf("before any portrait: %+v", r)
	}
	if r := k.handIn("london/neutral/002.jpg"); !r.Match.Known() || r.Match.Value > -3 {
		t.Errorf("someone else's portrait: %+v", r.Match)
	}
	if r := k.handIn("london/neutral/001.jpg"); !k.matches(r) {
		t.Errorf("their own portrait: %+v", r.Match)
	}
	if err := k.SetPortrait([]byte("GIF89a"), 0); err == nil || !k.matches(k.show(owner, 4)) {
		t.Errorf("a refused portrait gave %v and left %+v", err, k.Report().Match)
	}
	k.Reset()
	if k.Report() != (perception.Face{}) {
		t.Errorf("after the crossing: %+v", k.Report())
	}
	k.Begin()
	if r := k.show(owner, 1); r.Match.Known() || r.Looks != 1 {
		t.Errorf("the next crossing inherited %+v", r)
	}
}

func TestAChangeOfPersonIsNoticedAndKeepsItsHit(t *testing.T) {
	list := listOf(t, networks(t), "025", "001")
	k := newKiosk(t, face.Options{Networks: networks(t), Watchlist: list})
	k.handIn("london/neutral/001.jpg")
	if r := k.show(standing(t, "london/smiling/001.jpg"), 8); !k.matches(r) || r.Changed || !r.Hit || r.Entry != 2 || r.Listed.Value < 3 {
		t.Errorf("the listed owner: %+v", r)
	}
	other := standing(t, "london/neutral/002.jpg")
	if r := k.show(other, 10); k.matches(r) || !r.Changed || !r.Hit {
		t.Errorf("after the swap: %+v", r)
	}
	k.Reset()
	k.Begin()
	if r := k.show(other, 1); r.Changed || r.Hit || !r.Listed.Known() || r.Listed.Value > -2 {
		t.Errorf("an unlisted person: %+v", r)
	}
}

func TestAMovingTravellerIsTrackedAndOthersAreCounted(t *testing.T) {
	k := newKiosk(t, face.Options{Networks: networks(t)})
	traveller, other := pixels(t, "london/neutral/001.jpg"), pixels(t, "london/neutral/002.jpg")
	for x := 160; x < 240; x += 16 {
		r := k.show(yuyv(place(place(scene(), other, 560, 100, 80), traveller, x, 240, 300)), 2)
		if middle := 320 * (r.Where.Value.Left + r.Where.Value.Right); middle < float64(x-8) || middle > float64(x+8) {
			t.Errorf("the face at %d is reported at %.0f", x, middle)
		}
		if r.Faces.Value != 1 || r.Beyond.Value != 1 || r.Second.Value < 2 || r.Range.Value > 0.9 || r.Changed {
			t.Errorf("with someone in the queue: %+v", r)
		}
	}
	// A companion who is slightly nearer does not take the traveller's place.
	if r := k.show(yuyv(place(place(scene(), other, 500, 240, 300), traveller, 224, 240, 300)), 10); r.Faces.Value != 2 || r.Where.Value.Left > 0.4 || r.Changed {
		t.Errorf("with a companion: %+v", r)
	}
	if r := k.show(yuyv(scene()), 16); r.Faces.Value != 0 || r.Where.Known() || r.Fault != perception.NoFace {
		t.Errorf("with nobody: %+v", r)
	}
}

func TestACrossingAllocatesNothing(t *testing.T) {
	k, picture := newKiosk(t, face.Options{Networks: networks(t)}), standing(t, "london/neutral/001.jpg")
	k.show(picture, 18)
	if n := testing.AllocsPerRun(1, func() { k.Reset(); k.Begin(); k.show(picture, 6) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

// heapGrowth returns the bytes that stay on the heap after some work.
func heapGrowth(work func()) int64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	work()
	runtime.GC()
	runtime.ReadMemStats(&after)
	return int64(after.HeapAlloc) - int64(before.HeapAlloc)
}

func TestLargePicturesAreNotKept(t *testing.T) {
	const most = 1 << 20
	blind, picture := newKiosk(t, face.Options{}), yuyv(image.NewRGBA(image.Rect(0, 0, 1280, 720)))
	if grown := heapGrowth(func() { blind.show(picture, 1) }); grown > most {
		t.Errorf("without weights, a picture left %d bytes", grown)
	}
	k, page := newKiosk(t, face.Options{Networks: networks(t)}), encodePNG(image.NewGray(image.Rect(0, 0, 1600, 1200)))
	if grown := heapGrowth(func() { _ = k.SetPortrait(page, 0) }); grown > most {
		t.Errorf("a scanned page left %d bytes", grown)
	}
	runtime.KeepAlive([]any{blind, picture, k, page})
}

func TestWithoutWeightsOnlyLightIsMeasured(t *testing.T) {
	a := must(face.New(face.Options{}))
	broken := &frame.Picture{Data: []byte("rubbish")}
	if _, fresh, err := a.Analyse(broken); fresh || err != nil {
		t.Errorf("a picture outside a crossing was looked at: %v", err)
	}
	a.Begin()
	if _, _, err := a.Analyse(broken); err == nil {
		t.Error("a broken picture gave no error")
	}
	grey := yuyv(scene())
	grey.Time = frame.Seconds(1)
	r, fresh, err := a.Analyse(grey)
	if !fresh || err != nil || r.Exposure.Value < 0.65 || r.Exposure.Value > 0.68 || r.Sharpness.Value != 0 || r.Faces.Known() || r.Fault != "" {
		t.Errorf("got %+v, %v", r, err)
	}
	if a.CanVerify() || !errors.Is(a.SetPortrait(nil, 0), face.ErrNoWeights) {
		t.Error("it claims to verify")
	}
}

func TestPartsOfDifferentEmbeddersAreRefused(t *testing.T) {
	foreign := identity.DefaultCalibration()
	foreign.Embedder = "custom-1"
	for _, options := range []face.Options{{Calibration: foreign}, {Watchlist: identity.NewWatchlist("custom-1", time.Time{})}} {
		options.Networks = networks(t)
		if _, err := face.New(options); err == nil || !strings.Contains(err.Error(), "custom-1") {
			t.Errorf("got %v", err)
		}
	}
}
