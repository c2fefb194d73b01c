// Package drivers defines the shape that every sensor driver shares. The
// drivers themselves, for hardware and for recordings, are in its subpackages.
//
// A driver is a [Source] of one kind of frame. A hardware driver is handed its bus
// and its [Clock] and never opens a device path, so the same code runs against a
// chip and against its emulator. Its errors wrap [ErrUnplugged] and the like,
// which decide the fix that a technician is given.
//
// Each hardware driver also exports a [Descriptor], which is how the agent knows
// it: its config keys ([Key]), how to open it on a [Host], and how to find it and
// check it on a [Board]. CONTRIBUTING.md shows how to add one.
package drivers

import (
	"time"

	"example.org/edge-agent/frame"
)

// Source delivers one sensor's frames, in order of time.
type Source[F frame.Frame] interface {
	// Read waits for the next frame and fills dst, reusing its slices. A
	// recording returns io.EOF at its end.
	Read(dst *F) error
	// Close releases the source. It is safe to repeat.
	Close() error
	// String names the source in logs and errors.
	String() string
}

// Clock is a driver's only view of time.
type Clock interface {
	Now() frame.Time
	Sleep(time.Duration)
}
