package booth

import (
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/perception"
)

// company is what a crossing remembers of other people besides the findings.
type company struct {
	counts [frame.NumSensors]headCount
	// requests is how often people were asked to step back since the number of
	// companions last changed.
	requests  int
	sawBefore [frame.NumSensors]bool // someone undeclared, after the first request
}

// maxRequests is how often people are asked to step back.
const maxRequests = 2

// headCount is how long a sensor has lately had someone undeclared in view. A
// follower who hides shows only in glimpses, so even one counts for something.
type headCount struct {
	at            frame.Time // of the last report, or when to start counting
	watched, seen float64    // seconds, fading
}

const (
	countMemory  = 15 * time.Second
	longestCount = 250 * time.Millisecond  // that one report can stand for
	toStepBack   = 4500 * time.Millisecond // before people are counted again

	// In seconds.
	leastWatched = 0.4
	glimpse      = 0.1
	plainView    = 1.5
)

func (h *headCount) add(now frame.Time, extra bool, quality perception.Quality) {
	if now <= h.at {
		return
	}
	step := min(now.Sub(h.at), longestCount).Seconds()
	fade, weight := 1-step/countMemory.Seconds(), step*float64(quality)
	h.at, h.watched, h.seen = now, h.watched*fade+weight, h.seen*fade
	if extra {
		h.seen += weight
	}
}

func (h *headCount) result() judge.Count {
	switch {
	case h.seen >= plainView:
		return judge.Extra
	case h.seen >= glimpse:
		return judge.Unclear
	case h.watched >= leastWatched:
		return judge.Alone
	}
	return ""
}

func (c *crossing) count(now frame.Time, sensor frame.Sensor, people perception.Observation[int]) {
	if people.Known() && people.Value > 0 {
		c.counts[sensor].add(now, people.Value > 1+c.declared.Companions, people.Quality)
	}
}

// askToStepBack starts the count that follows a request, and returns how much
// longer than usual it takes. A second request allows twice the time: whoever
// missed the first may yet have a child to declare.
func (c *company) askToStepBack(now frame.Time) (longer time.Duration) {
	again := c.requests > 0
	if again {
		longer = toStepBack
	}
	for sensor := range c.counts {
		c.sawBefore[sensor] = again && c.counts[sensor].result().Doubtful()
		c.counts[sensor] = headCount{at: now.Add(toStepBack + longer)}
	}
	c.requests++
	return longer
}

func (c *crossing) crowd() judge.Crowd {
	crowd := judge.Crowd{
		Camera:  c.counts[frame.CameraSensor].result(),
		Thermal: c.counts[frame.ThermalSensor].result(),
		Radar:   c.counts[frame.RadarSensor].result(),
		Warned:  c.tries(oneAtATime) > 0,
	}
	for sensor, saw := range c.sawBefore {
		// A count ends at its first glimpse, which may be another sensor's this time.
		again := c.counts[sensor].result().Doubtful() || crowd.Doubtful() && crowd.Camera != judge.Alone
		crowd.SeenAgain = crowd.SeenAgain || saw && again
	}
	return crowd
}
