package face_test

import (
	"errors"
	"image"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.org/edge-agent/drivers/camera"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

var live, attack, undecided = perception.Observe(true, 1), perception.Observe(false, 1), perception.Observation[bool]{}

func watchfulKiosk(t *testing.T) *kiosk {
	k := newKiosk(t, face.Options{Networks: networks(t)})
	if !k.DetectsAttacks() {
		testenv.Missing(t, "the attack networks from 'make weights'")
	}
	return k
}

func clip(tb testing.TB, name string) (pictures []*frame.Picture) {
	file := must(camera.OpenFile(testenv.RefData(tb, "faces", name), camera.FileOptions{}))
	defer file.Close()
	for {
		p := new(frame.Picture)
		if err := file.Read(p); errors.Is(err, io.EOF) {
			return pictures
		} else if err != nil {
			tb.Fatal(err)
		}
		pictures = append(pictures, p)
	}
}

// play shows pictures over and over for a time, and returns each verdict that differs from the one before.
func (k *kiosk) play(pictures []*frame.Picture, d time.Duration) (verdicts []perception.Observation[bool]) {
	for i := range int(15 * d.Seconds()) {
		verdicts = append(verdicts, k.show(pictures[i%len(pictures)], 1).Live)
	}
	return slices.Compact(verdicts)
}

func (k *kiosk) expect(what string, got []perception.Observation[bool], want ...perception.Observation[bool]) {
	k.t.Helper()
	if !slices.Equal(got, want) {
		k.t.Errorf("%s: the verdicts were %v, want %v", what, got, want)
	}
}

func (k *kiosk) next() { k.Reset(); k.Begin() }

// heldUp returns a photograph of an attack as if a hand held it unsteadily.
func heldUp(t *testing.T, name string) (pictures []*frame.Picture) {
	stored := pixels(t, name)
	for _, shift := range []int{0, 3, 6, 9, 12, 9, 6, 3} {
		p := yuyv(stored)
		copy(p.Data, p.Data[shift*p.Stride:])
		p.Rotate = 90
		pictures = append(pictures, p)
	}
	return pictures
}

func TestLivePeopleAreFoundLiveWithinTwoSeconds(t *testing.T) {
	k := watchfulKiosk(t)
	for _, name := range photos(t, "clips/x0[1-6]_live.mjpeg") {
		k.next()
		k.expect(name, k.play(clip(t, name), 2*time.Second), undecided, live)
	}
}

func TestAPhotographIsNotLiveWhetherItComesBeforeOrAfterAPerson(t *testing.T) {
	k, person := watchfulKiosk(t), clip(t, "clips/s1_live.mjpeg")
	for _, name := range []string{"attacks/image_F1.jpg", "attacks/image_F2.jpg"} {
		photograph := heldUp(t, name)
		k.next()
		k.expect(name, k.play(photograph, 3*time.Second), undecided, attack)
		k.expect("a person after "+name, k.play(person, 2*time.Second), attack)

		k.next()
		k.expect("the next traveller", k.play(person, 2*time.Second), undecided, live)
		k.play(photograph, 400*time.Millisecond)
		if verdicts := k.play(photograph, 3*time.Second); slices.Contains(verdicts, live) {
			t.Errorf("%s after a person: the verdicts were %v", name, verdicts)
		}
	}
}

// noisy returns one picture with a sensor's noise and an unsteady exposure.
func noisy(m *image.RGBA, deviation float64, quality int) (pictures []*frame.Picture) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		copied, gain := &image.RGBA{Pix: slices.Clone(m.Pix), Stride: m.Stride, Rect: m.Rect}, 1-0.04*random.Float64()
		for pixel := range slices.Chunk(copied.Pix, 4) {
			noise := deviation * random.NormFloat64()
			for c, v := range pixel[:3] {
				pixel[c] = uint8(min(max(gain*float64(v)+noise, 0), 255))
			}
		}
		pictures = append(pictures, &frame.Picture{Data: encodeJPEG(copied, quality)})
	}
	return pictures
}

func TestAFrozenFrameIsRefutedWhateverItsNoise(t *testing.T) {
	k := watchfulKiosk(t)
	for i, name := range photos(t, "london/neutral/00*.jpg") {
		deviation, quality := []float64{0, 2, 5, 10}[i%4], []int{50, 90, 75}[i%3]
		k.next()
		k.expect(name, k.play(noisy(place(scene(), pixels(t, name), 320, 240, 480), deviation, quality), 2500*time.Millisecond), undecided, attack)
	}
	person := clip(t, "clips/s1_live.mjpeg")
	k.next()
	k.play(person, 2*time.Second)
	k.expect("a camera that freezes", k.play(person[30:31], 2500*time.Millisecond), live, undecided, attack)
}

func TestWeightsWithoutTheAttackNetworksGiveNoVerdict(t *testing.T) {
	older := must(face.LoadNetworks(func(file string) (*nn.Network, error) {
		data, err := os.ReadFile(filepath.Join(testenv.Weights(t, weights.MBFFile), file))
		if err != nil || file == weights.AttackWideFile {
			return nil, fs.ErrNotExist
		}
		return nn.Parse(data)
	}, weights.MBFFile))
	k := newKiosk(t, face.Options{Networks: older})
	k.expect("a person", k.play(clip(t, "clips/s1_live.mjpeg"), 2*time.Second), undecided)
	if k.DetectsAttacks() || k.Report().Looks == 0 {
		t.Errorf("it detects attacks: %v, after %d looks", k.DetectsAttacks(), k.Report().Looks)
	}
}

func TestWithoutCuesNoExpressionIsRead(t *testing.T) {
	k := newKiosk(t, face.Options{Networks: networks(t)})
	k.SetCues(false)
	if r := k.show(standing(t, "london/smiling/001.jpg"), 8); r.Tension.Known() || r.Looks == 0 {
		t.Errorf("got %+v", r)
	}
}
