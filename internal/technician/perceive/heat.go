package perceive

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"example.org/edge-agent/drivers/thermal"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/heat"
)

// HeatHeader names the cells of a thermal recording's row.
var HeatHeader = []string{"FILE", "PRESENT", "VISITS", "BODIES", "RANGE", "SKIN", "CANTHUS", "WARMING", "BREATHS", "FEVER"}

type thermalSummary struct {
	presence
	Bodies     int          `json:"bodies"`
	Range      readings     `json:"range_m"`
	Skin       readings     `json:"skin_c"`
	Canthus    readings     `json:"canthus_c"`
	Warming    finalReading `json:"warming_c"`
	Breathing  readings     `json:"breaths_per_min"`
	Correction readings     `json:"correction_c"`
	// Fever is left out unless a reference source supported it.
	Fever *bool         `json:"fever,omitempty"`
	Track *thermalTrack `json:"track,omitempty"`

	bodies        readings
	fever, normal int // frames
	// The clearest look at a face, or else the last image.
	image   frame.Thermal
	report  perception.Heat
	clarity perception.Quality
}

type thermalTrack struct {
	Time    []float64  `json:"time"`
	Present []bool     `json:"present"`
	Bodies  []*float64 `json:"bodies"`
	Skin    []*float64 `json:"skin_c"`
}

// Heat sums up a thermal recording, whose images are first turned upright.
func Heat(ctx context.Context, path string, turn frame.Rotation, options heat.Options, detail Detail) (Summary, error) {
	file, err := thermal.OpenFile(path)
	if err != nil {
		return nil, err
	}
	source, err := thermal.Rotate(file, turn)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	analyser, s := heat.New(options), &thermalSummary{presence: presence{File: path, detail: detail}}
	err = eachFrame(ctx, source, func(image *frame.Thermal) { s.addReport(image, analyser.Analyse(image)) })
	if s.fever+s.normal > 0 {
		s.Fever = new(s.fever > s.normal)
	}
	if detail.Track {
		s.Track = &thermalTrack{s.bodies.X, s.track, s.bodies.each(), s.Skin.each()}
	}
	return s, err
}

func (s *thermalSummary) addReport(image *frame.Thermal, r perception.Heat) {
	when := s.add(r.Time, r.Present)
	s.Bodies = max(s.Bodies, r.Bodies.Value)
	addReading(&s.bodies, when, r.Bodies)
	addReading(&s.Range, when, r.Range)
	addReading(&s.Skin, when, r.Skin)
	addReading(&s.Canthus, when, r.Canthus)
	addReading(&s.Warming.readings, when, r.Warming)
	addReading(&s.Breathing, when, r.Breathing)
	addReading(&s.Correction, when, r.Correction)
	if r.Fever.Value {
		s.fever++
	} else if r.Fever.Known() {
		s.normal++
	}
	if clarity := r.Face.Quality + r.Eyes.Quality; s.detail.Charts && (clarity > s.clarity || s.clarity == 0) {
		s.image = frame.Thermal{Time: image.Time, Width: image.Width, Height: image.Height, Pixels: append(s.image.Pixels[:0], image.Pixels...)}
		s.report, s.clarity = r, clarity
	}
}

func (s *thermalSummary) Rows() [][]string {
	fever := "-"
	if s.Fever != nil {
		fever = map[bool]string{true: "likely", false: "unlikely"}[*s.Fever]
	}
	return [][]string{{
		s.File, s.verdict(), strconv.Itoa(s.Visits), strconv.Itoa(s.Bodies), cellOf("%.1f m", s.Range.typical()), cellOf("%.1f C", s.Skin.typical()),
		cellOf("%.1f C", s.Canthus.typical()), cellOf("%+.1f C", s.Warming.last()), cellOf("%.1f/min", s.Breathing.typical()), fever,
	}}
}

func (s *thermalSummary) Charts() []plot.Chart {
	name := filepath.Base(s.File)
	width, height := float64(s.image.Width), float64(s.image.Height)
	image := &plot.Map{Columns: s.image.Width, XMax: width, YMax: height, Scale: plot.Axis{Label: "Reading (C)"}}
	for _, pixel := range s.image.Pixels {
		image.Values = append(image.Values, float64(pixel))
	}
	var boxes []plot.Series
	draw := func(name, colour string, box perception.Observation[perception.Box]) {
		if b := box.Value; box.Known() {
			series := outline(name, b.Left*width, b.Top*height, b.Right*width, b.Bottom*height)
			series.Colour = colour
			boxes = append(boxes, series)
		}
	}
	draw("face", "#00c8a0", s.report.Face)
	draw("eyes", "#2f9bff", s.report.Eyes)
	time := plot.Axis{Label: "Time (s)"}
	return []plot.Chart{
		{
			Title: name + " at " + strconv.FormatFloat(s.image.Time.Seconds(), 'f', 1, 64) + " s", Map: image, Series: boxes,
			X: plot.Axis{Label: "Column"}, Y: plot.Axis{Label: "Row", Reversed: true}, Height: 360, Aspect: width / height,
		},
		{Title: "Face", X: time, Y: plot.Axis{Label: "Temperature (C)"}, Height: 140, Series: []plot.Series{s.Skin.named("skin"), s.Canthus.named("canthus")}},
		{Title: "In the zone", X: time, Y: plot.Axis{Label: "Bodies", Max: 3}, Height: 100, Series: []plot.Series{s.bodies.Series}},
	}
}
