package drivers

import (
	"time"

	"example.org/edge-agent/frame"
)

// Timeline stamps frames that a device makes at an even pace but that arrive
// unevenly. It advances by the device's period, and moves a small part of the way
// towards each late arrival, which cancels the drift between the two clocks
// without copying the jitter. The zero value is ready to use.
type Timeline struct {
	last    frame.Time
	running bool
}

// Stamp returns the time of a frame that was made step after the one before,
// and no later than arrival.
func (t *Timeline) Stamp(arrival frame.Time, step time.Duration) frame.Time {
	const smoothing = 64 // frames over which a lag is taken up
	at := arrival
	if expected := t.last.Add(step); t.running && expected < arrival {
		at = expected.Add(arrival.Sub(expected) / smoothing)
	}
	t.last, t.running = max(at, t.last.Add(time.Microsecond)), true
	return t.last
}

// Break starts the pace afresh, after a gap of unknown length.
func (t *Timeline) Break() { t.running = false }
