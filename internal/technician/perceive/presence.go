package perceive

import (
	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

// presence sums up who came in a recording.
type presence struct {
	File    string  `json:"file"`
	Frames  int     `json:"frames"`
	Seconds float64 `json:"seconds"`
	Present bool    `json:"present"`
	// Quality is that of Present. At 0 the recording supports no answer.
	Quality perception.Quality `json:"quality"`
	// Visits counts the unbroken runs of presence.
	Visits        int `json:"visits"`
	PresentFrames int `json:"present_frames"`

	here    bool
	absence float64 // the sum of the qualities of "nobody is there"
	detail  Detail
	track   []bool // each frame's presence, if the detail asks for it
}

// add takes a frame's presence, and returns the moment for its other readings.
func (p *presence) add(at frame.Time, present perception.Observation[bool]) moment {
	if p.detail.Track {
		p.track = append(p.track, present.Value)
	}
	p.Frames, p.Seconds = p.Frames+1, rounded(at.Seconds())
	switch {
	case present.Value:
		if !p.Present {
			p.Quality = 0
		}
		if !p.here {
			p.Visits++
		}
		p.Present, p.PresentFrames, p.Quality = true, p.PresentFrames+1, max(p.Quality, present.Quality)
	case !p.Present:
		// "Nobody came" is a claim about every frame, so its quality is their mean.
		p.absence += float64(present.Quality)
		p.Quality = perception.Quality(p.absence / float64(p.Frames))
	}
	if p.Quality = perception.Quality(rounded(float64(p.Quality))); present.Known() {
		p.here = present.Value
	}
	return moment{at, p.detail.Track || p.detail.Charts}
}

func (p *presence) verdict() string {
	switch {
	case p.Quality == 0:
		return "unknown"
	case p.Present:
		return "yes"
	}
	return "no"
}
