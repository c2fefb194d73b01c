package perceive

import (
	"context"
	"path/filepath"
	"strconv"

	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/radar"
)

// RadarHeader names the cells of a radar recording's row.
var RadarHeader = []string{"FILE", "PRESENT", "PEOPLE", "RANGE", "SPEED", "STEPS", "SWAY", "BREATHS", "OBJECT"}

type radarSummary struct {
	presence
	People     int          `json:"people"`
	Range      readings     `json:"range_m"`
	Approached bool         `json:"approached"`
	Left       bool         `json:"left"`
	Speed      readings     `json:"speed_m_per_s"`
	Cadence    readings     `json:"steps_per_min"`
	Sway       readings     `json:"sway_m"`
	Breathing  readings     `json:"breaths_per_min"`
	Object     finalReading `json:"object_log_ratio"`
	Looks      int          `json:"looks"`
	Track      *radarTrack  `json:"track,omitempty"`

	// The motion at each range, once every columnTime seconds.
	columnTime  float64
	motion      [][]frame.Decibels
	first, step frame.Metres
}

type radarTrack struct {
	Time      []float64  `json:"time"`
	Present   []bool     `json:"present"`
	Range     []*float64 `json:"range_m"`
	Breathing []*float64 `json:"breaths_per_min"`
}

// Radar sums up a radar recording.
func Radar(ctx context.Context, path string, options radar.Options, detail Detail) (Summary, error) {
	file, err := uwb.OpenFile(path)
	if err != nil {
		return nil, err
	}
	analyser, s := radar.New(options), &radarSummary{presence: presence{File: path, detail: detail}, columnTime: 0.1}
	err = eachFrame(ctx, file, func(f *frame.Radar) {
		if s.addReport(analyser.Analyse(f)); detail.Charts {
			s.addColumns(analyser, f.Time)
		}
	})
	if detail.Track {
		s.Track = &radarTrack{s.Range.X, s.track, s.Range.each(), s.Breathing.each()}
	}
	return s, err
}

func (s *radarSummary) addReport(r perception.Radar) {
	when := s.add(r.Time, r.Present)
	s.People, s.Looks = max(s.People, r.People.Value), r.Looks
	s.Approached = s.Approached || r.Motion.Value == perception.Approaching
	s.Left = s.Left || r.Motion.Value == perception.Leaving
	if !r.Present.Value {
		r.Range.Quality = 0
	}
	addReading(&s.Range, when, r.Range)
	addReading(&s.Speed, when, r.Speed)
	addReading(&s.Cadence, when, r.Cadence)
	addReading(&s.Sway, when, r.Sway)
	addReading(&s.Breathing, when, r.Breathing)
	addReading(&s.Object.readings, when, r.Object)
}

func (s *radarSummary) Rows() [][]string {
	return [][]string{{
		s.File, s.verdict(), strconv.Itoa(s.People), cellOf("%.2f m", s.Range.typical()), cellOf("%.2f m/s", s.Speed.typical()), cellOf("%.0f/min", s.Cadence.typical()),
		cellOf("%.4f m", s.Sway.typical()), cellOf("%.1f/min", s.Breathing.typical()), cellOf("%+.2f", s.Object.last()),
	}}
}

// leastColumns is how many a long recording's picture is thinned to.
const leastColumns = 400

// addColumns fills the columns of the motion's picture up to a time.
func (s *radarSummary) addColumns(analyser *radar.Analyser, now frame.Time) {
	for float64(len(s.motion))*s.columnTime <= now.Seconds() {
		var column []frame.Decibels
		column, s.first, s.step = analyser.Motion(nil)
		if s.motion = append(s.motion, column); len(s.motion) == 2*leastColumns {
			s.motion, s.columnTime = everyOther(s.motion), 2*s.columnTime
		}
	}
}

func (s *radarSummary) Charts() []plot.Chart {
	name := filepath.Base(s.File)
	cells := len(s.motion[0])
	picture := &plot.Map{
		Columns: len(s.motion), XMax: float64(len(s.motion)) * s.columnTime,
		YMin: float64(s.first - s.step/2), YMax: float64(s.first + s.step*(frame.Metres(cells)-0.5)),
		Scale: plot.Axis{Label: "Motion over the floor (dB)", Max: 40},
	}
	for cell := range cells {
		for _, column := range s.motion {
			picture.Values = append(picture.Values, float64(column[cell]))
		}
	}
	person, time := s.Range.named("nearest person"), plot.Axis{Label: "Time (s)", Max: picture.XMax}
	person.Colour = "#00c8a0"
	charts := []plot.Chart{{Title: name, X: time, Y: plot.Axis{Label: "Range (m)"}, Height: 300, Map: picture, Series: []plot.Series{person}}}
	if s.Breathing.last() != nil {
		charts = append(charts, plot.Chart{
			Title: "Breathing", X: time, Y: plot.Axis{Label: "Breaths a minute"}, Height: 120, Series: []plot.Series{s.Breathing.Series},
		})
	}
	return charts
}
