package face_test

import (
	"slices"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/weights"
)

var embedderFiles = []string{weights.MBFFile, weights.MFNFile, weights.EmbedderFile}

func TestALookalikeInheritsNoMatch(t *testing.T) {
	// The two of the London set that MBF confuses most, and the two that dlib does.
	for _, pair := range [][2]string{{"029", "041"}, {"005", "067"}} {
		owner, lookalike := "london/neutral/"+pair[0]+".jpg", standing(t, "london/neutral/"+pair[1]+".jpg")
		for _, file := range embedderFiles {
			k := newKiosk(t, face.Options{Networks: networksWith(t, file)})
			k.handIn(owner)
			if r := k.show(standing(t, owner), 18); !k.matches(r) {
				t.Fatalf("%s: %s does not match: %+v", file, pair[0], r)
			}
			if r := k.show(lookalike, 6); k.matches(r) {
				t.Errorf("%s: %s still matches after 0.4 s: %+v", file, pair[1], r)
			}
			if r := k.show(lookalike, 4); k.matches(r) || !r.Changed {
				t.Errorf("%s: %s is not taken for another person: %+v", file, pair[1], r)
			}
		}
	}
}

func TestAnotherFaceInheritsNoSignOfLife(t *testing.T) {
	k := watchfulKiosk(t)
	k.expect("the first", k.play(clip(t, "clips/s1_live.mjpeg"), 2*time.Second), undecided, live)
	k.expect("the second, in the same place", k.play(clip(t, "clips/s2_live.mjpeg"), 2*time.Second), live, undecided, live)
}

func TestATurnOfTheHeadIsNoChangeOfPerson(t *testing.T) {
	turn := clip(t, "clips/turn_live.mjpeg")
	back := slices.Clone(turn)
	slices.Reverse(back)
	for _, file := range embedderFiles {
		k := newKiosk(t, face.Options{Networks: networksWith(t, file)})
		for _, pictures := range [][]*frame.Picture{turn, back, turn[len(turn)/2:]} {
			k.next()
			if k.play(pictures, 4*time.Second); k.Report().Changed || k.Report().Looks == 0 {
				t.Errorf("%s: %+v", file, k.Report())
			}
		}
	}
}
