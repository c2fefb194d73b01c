// Package voice turns sound into observations: whether the traveller is
// speaking, their pitch, loudness, timbre, voice quality and rhythm, and how
// each answer differs from their first.
//
// An [Analyser] takes blocks of any size and rate. It judges each 10 ms once it
// has heard the next 190, keeps under a second of sound, and allocates nothing
// after its first block. It hears no words.
//
// Sound passes through these types in turn:
//
//   - framer resamples it to 16 kHz, cuts it into hops of 10 ms, and marks faults;
//   - the tracker (package track) gives each frame's pitch, voicing and speech activity;
//   - gate leaves out what is too faint to be the traveller;
//   - cycles marks the glottal cycles, for jitter and shimmer;
//   - totals sums frames up into a [perception.Speech];
//   - interview cuts out each answer, and [Compare] holds it against the first.
//
// These cues say something about arousal or impairment, and next to nothing
// about lying.
package voice

import (
	"cmp"
	"fmt"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
)

// Options configure an [Analyser]. The zero value suits a booth.
type Options struct {
	Zone Zone
	// Everyone lifts the zone: the strongest voice counts, however faint.
	Everyone bool
	// Each, if set, receives a report for every [Step].
	Each func(perception.Voice)
}

// Zone says which speech is the traveller's. One microphone cannot measure
// distance, so it goes by level. A field left at zero takes its default.
type Zone struct {
	// MinLevel is the least loudness of an answer, against full scale. The
	// default is -40 dB.
	MinLevel frame.Decibels `yaml:"min_level_db"`
	// MinSNR is how far it must rise over the hall's noise. The default is 5 dB.
	MinSNR frame.Decibels `yaml:"min_snr_db"`
}

// Validate reports a limit that would leave the booth deaf, or mean nothing.
func (z Zone) Validate() error {
	switch z = z.withDefaults(); {
	case !(z.MinLevel >= -90 && z.MinLevel <= -6):
		return fmt.Errorf("min_level_db is %g, but must be from -90 to -6 (decibels against full scale)", z.MinLevel)
	case !(z.MinSNR > 0 && z.MinSNR <= 40):
		return fmt.Errorf("min_snr_db is %g, but must be over 0 and at most 40", z.MinSNR)
	}
	return nil
}

func (z Zone) withDefaults() Zone { return Zone{cmp.Or(z.MinLevel, -40), cmp.Or(z.MinSNR, 5)} }
