package lane

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/perception"
)

const (
	// A step waits for the analysers and the technician to settle, then measures.
	settlingTime = 5 * time.Second
	stepTime     = 10 * time.Second

	// How far beyond the traveller's place each zone reaches.
	presenceMargin frame.Metres = 0.2
	followerMargin frame.Metres = 0.7
	// leastSpeech is how far speech must rise above the empty booth's noise.
	leastSpeech frame.Decibels = 12
)

// calibration calibrates a booth: first empty, then with someone at the traveller's
// place who says a few words.
type calibration struct {
	step      console.CalibrationStep
	began     frame.Time
	measuring bool
	noise     perception.Observation[frame.Decibels] // from the last empty step

	levels []frame.Decibels
	ranges [frame.NumSensors][]frame.Metres
	seen   [frame.NumSensors]bool
}

func (s *calibration) start(step console.CalibrationStep, now frame.Time) {
	*s = calibration{step: step, began: now, noise: s.noise}
}

func (s *calibration) hear(level frame.Decibels) {
	if s.measuring {
		s.levels = append(s.levels, level)
	}
}

func (s *calibration) sample(now frame.Time, heat *perception.Heat, radar *perception.Radar, face *perception.Face) {
	elapsed := now.Sub(s.began)
	if s.measuring = s.step != "" && elapsed >= settlingTime && elapsed < stepTime; !s.measuring {
		return
	}
	note := func(sensor frame.Sensor, present bool, distance perception.Observation[frame.Metres]) {
		s.seen[sensor] = s.seen[sensor] || present
		if distance.Known() {
			s.ranges[sensor] = append(s.ranges[sensor], distance.Value)
		}
	}
	note(frame.ThermalSensor, heat.Present.Value, heat.Range)
	note(frame.RadarSensor, radar.Present.Value, radar.Range)
	note(frame.CameraSensor, face.Faces.Value > 0, face.Range)
	if s.step == console.EmptyBooth && len(s.levels) > 0 {
		s.noise = perception.Observe(quantile(s.levels, 0.5), 1)
	}
}

func quantile[T ~float64](values []T, q float64) T {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

func (s *calibration) result(now frame.Time, fitted [frame.NumSensors]bool) *console.Calibration {
	if s.step == "" {
		return nil
	}
	c := &console.Calibration{Step: s.step, SecondsLeft: max(stepTime-now.Sub(s.began), 0).Seconds()}
	switch {
	case c.SecondsLeft > 0:
	case s.step == console.EmptyBooth:
		for sensor, seen := range s.seen {
			if seen {
				c.Problems = append(c.Problems, fmt.Sprintf("The %s sensor sees someone. Clear the booth, or narrow that sensor's zone.", frame.Sensor(sensor)))
			}
		}
	default:
		c.Zones, c.Problems = s.zones(fitted)
	}
	return c
}

// zones returns the config's lines for the zones around the measured place.
func (s *calibration) zones(fitted [frame.NumSensors]bool) (string, []string) {
	var lines strings.Builder
	var problems []string
	for _, zone := range []struct {
		sensor frame.Sensor
		key    string
		margin frame.Metres
	}{{frame.ThermalSensor, "reach", presenceMargin}, {frame.CameraSensor, "far", followerMargin}, {frame.RadarSensor, "far", presenceMargin}} {
		if ranges := s.ranges[zone.sensor]; len(ranges) > 0 {
			fmt.Fprintf(&lines, "%s:\n  zone: {%s: %.2f}\n", zone.sensor, zone.key, quantile(ranges, 0.5)+zone.margin)
		} else if fitted[zone.sensor] {
			problems = append(problems, fmt.Sprintf("The %s sensor measured no range. Aim it at the traveller's place.", zone.sensor))
		}
	}
	switch {
	case len(s.levels) == 0:
	case !s.noise.Known():
		problems = append(problems, "Calibrate the empty booth first, for the microphone's sake.")
	case quantile(s.levels, 0.9) < s.noise.Value+leastSpeech:
		problems = append(problems, "The microphone heard no speech above the room's noise. Move it closer, or speak up.")
	default:
		fmt.Fprintf(&lines, "audio:\n  zone: {min_level_db: %.0f}\n", (quantile(s.levels, 0.9)+s.noise.Value)/2)
	}
	return lines.String(), problems
}
