package perceive

import (
	"math"
	"path/filepath"

	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/voice"
)

// voiceTrack has an element for every 5 ms.
type voiceTrack struct {
	Time     []float64  `json:"time"`
	F0       []float64  `json:"f0"`
	Speech   []bool     `json:"speech"`
	Loudness []*float64 `json:"loudness_db"`
}

func (t *voiceTrack) add(v perception.Voice) {
	t.Time, t.F0 = append(t.Time, rounded(v.Time.Seconds())), append(t.F0, rounded(float64(v.Pitch.Value)))
	t.Speech, t.Loudness = append(t.Speech, v.Speaking.Value), append(t.Loudness, roundedIfKnown(v.Loudness))
}

func (s *voiceSummary) Charts() []plot.Chart {
	const mostPoints = 6000
	t := s.log
	pitch, sound, speech := plot.Series{Style: plot.Points}, plot.Series{Name: "all sound", Colour: "#aaa"}, plot.Series{Name: "speech"}
	for i := 0; i < len(t.Time); i += 1 + len(t.Time)/mostPoints {
		if t.F0[i] > 0 {
			pitch.Add(t.Time[i], t.F0[i])
		}
		level := math.NaN()
		if t.Loudness[i] != nil {
			level = *t.Loudness[i]
		}
		if sound.Add(t.Time[i], level); !t.Speech[i] {
			level = math.NaN()
		}
		speech.Add(t.Time[i], level)
	}
	time := plot.Axis{Label: "Time (s)", Max: float64(len(t.Time)) * voice.Step.Seconds()}
	return []plot.Chart{
		{Title: filepath.Base(s.File), X: time, Y: plot.Axis{Label: "Pitch (Hz)"}, Series: []plot.Series{pitch}},
		{X: time, Y: plot.Axis{Label: "Level (dBFS)"}, Series: []plot.Series{sound, speech}, Height: 140},
	}
}
