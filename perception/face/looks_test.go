package face_test

import (
	"path/filepath"
	"testing"

	"example.org/edge-agent/perception/face/identity"
)

// Each ORL picture serves as a portrait, and each person's other pictures as the
// looks of a crossing. The set's impostors are too far apart to match at the
// default limits, so wider ones are tried too.
func TestACrossingAdmitsNoMoreImpostorsThanOnePicture(t *testing.T) {
	reader, people := newReader(t), map[string][]identity.Sample{}
	var all []identity.Sample
	for _, name := range photos(t, "orl/*/*.pgm") {
		template, capture, err := reader.Portrait(nil, photo(t, name))
		if err != nil {
			t.Fatal(err)
		}
		s := identity.Sample{Template: template, Quality: capture.Quality, Person: filepath.Dir(name)}
		all, people[s.Person] = append(all, s), append(people[s.Person], s)
	}
	pairs, c := identity.Compare(all), identity.DefaultCalibration()
	for _, wider := range []identity.Distance{0, 0.1, 0.05, 0.05} {
		c.Threshold, c.Crossing = c.Threshold+wider, c.Crossing+wider
		one, several := pairs.Errors(c.Threshold)[0], crossingErrors(c, all, people)
		t.Logf("at %.3f\none picture: %+v\nseveral:     %+v", c.Threshold, one, several)
		if several.FalseMatches*one.ImpostorPairs > one.FalseMatches*several.ImpostorPairs {
			t.Error("more impostors match")
		}
		if several.FalseNonMatches*one.GenuinePairs > one.FalseNonMatches*several.GenuinePairs {
			t.Error("more owners are refused")
		}
	}
}

func crossingErrors(c *identity.Calibration, portraits []identity.Sample, people map[string][]identity.Sample) (e identity.Errors) {
	for _, portrait := range portraits {
		for person, pictures := range people {
			var looks identity.Looks
			for _, p := range pictures {
				if p.Template.Distance(portrait.Template) > 0 {
					looks.Add(p.Template, p.Quality)
				}
			}
			matched := c.Match(looks.Compare(portrait.Template), 0).Value >= c.MatchThreshold()
			if person == portrait.Person {
				if e.GenuinePairs++; !matched {
					e.FalseNonMatches++
				}
			} else if e.ImpostorPairs++; matched {
				e.FalseMatches++
			}
		}
	}
	return e
}
