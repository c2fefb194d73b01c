package footprint

import (
	"slices"
	"testing"
	"time"

	"example.org/edge-agent/drivers/camera"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/weights"
	"example.org/edge-agent/perception/heat"
	"example.org/edge-agent/perception/radar"
	"example.org/edge-agent/perception/voice"
)

// A trial on a scene that the analysers saw through would measure too little.

func TestTheSketchedFaceMatchesItsPortrait(t *testing.T) {
	options, err := facefiles.Open(facefiles.Paths{Weights: testenv.Weights(t)})
	check(t, err)
	analyser, err := face.New(options)
	check(t, err)
	s := Sketch()
	analyser.Begin()
	check(t, analyser.SetPortrait(s.Portrait, 0))
	for range 2 {
		s.Picture.Time = s.Picture.Time.Add(time.Second)
		_, _, err = analyser.Analyse(&s.Picture)
		check(t, err)
	}
	if report := analyser.Report(); report.Match.Value < analyser.MatchThreshold() || report.Fault != "" {
		t.Errorf("%+v", report)
	}
}

// A face that is taken for a frozen frame or a print ends its crossing early.
func TestTheSketchedFaceStaysLiveThroughACrossing(t *testing.T) {
	options, err := facefiles.Open(facefiles.Paths{Weights: testenv.Weights(t, weights.AttackNearFile, weights.AttackWideFile)})
	check(t, err)
	analyser, err := face.New(options)
	check(t, err)
	s := Sketch()
	analyser.Begin()
	for n := range int(4 * camera.DefaultFPS) {
		picture := [...]frame.Picture{s.Picture, s.Shifted}[poseAt(n)]
		picture.Time = frame.Seconds(float64(n) / float64(camera.DefaultFPS))
		_, _, err = analyser.Analyse(&picture)
		check(t, err)
	}
	if live := analyser.Report().Live; !live.Value {
		t.Errorf("%+v", live)
	}
}

func TestTheSketchedTravellerIsSeenAndHeardOnlyOnceTheyCome(t *testing.T) {
	s, warmth, echoes, ear := Sketch(), heat.New(heat.Options{}), radar.New(radar.Options{}), voice.New(voice.Options{})
	var image frame.Thermal
	var profile frame.Radar
	var at frame.Time
	for _, occupied := range []bool{false, true} {
		var seen, echoed, heard bool
		ear.Listen(at)
		for end := at.Add(4 * time.Second); at < end; at = at.Add(50 * time.Millisecond) {
			sound := frame.Audio{Time: at, Rate: audioRate, Samples: make([]float32, int(audioRate/20))}
			image.Time, profile.Time = at, at
			s.Sound(&sound, occupied)
			s.Heat(&image, occupied)
			s.Echo(&profile, occupied)
			ear.Analyse(&sound)
			_, answered := ear.Answer()
			seen, echoed, heard = warmth.Analyse(&image).Present.Value, echoes.Analyse(&profile).Present.Value, heard || answered
		}
		if found := []bool{seen, echoed, heard}; slices.Contains(found, !occupied) {
			t.Errorf("occupied: %v; heat, radar and voice say %v", occupied, found)
		}
	}
}
