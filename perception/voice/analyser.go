package voice

import (
	"math"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
)

// Analyser follows one microphone. It is not safe for concurrent use.
type Analyser struct {
	options Options
	framer  framer
	tracker *track.Tracker
	gate    gate
	stamps  [32]stamp // of the hops that await a verdict
	hops    uint

	mutedFrom, mutedUntil frame.Time

	speaking    bool
	spokenUntil frame.Time
	levels      levels
	cycles      cycles
	latest      perception.Voice
	voiced      float32 // the probability behind the latest pitch

	all       totals
	interview interview
}

// moment is all that is known of one frame.
type moment struct {
	stamp
	level    float32 // decibels
	live     bool    // real, unbroken, and from a microphone that works
	speaking bool
	gap      bool    // only noise, or a voice from outside the zone
	pitch    float64 // 0 if unvoiced
	// correlation is that of a spoken frame with the next period.
	correlation float64
	peak        float64 // its sample furthest from zero
	spectrum    *track.Spectrum
	// cycles holds a whole voiced stretch's, on the frame that ends it.
	cycles cycleSums
}

const (
	// centre is how far the frame being judged lies from the end of the sound.
	centre = (track.Lag + 1) * track.Hop
	// deadLevel is under the noise of any working microphone and converter.
	deadLevel = -105
	// faintestTone is the level under which a steady tone is taken for hum.
	faintestTone = -45

	speechBegins, speechEnds = 0.5, 0.3 // probabilities
)

// New returns an analyser. The zone should have passed [Zone.Validate].
func New(options Options) *Analyser {
	a := &Analyser{options: options, tracker: track.New(track.Trained(), centre+cyclesReach)}
	a.Reset()
	return a
}

// Reset forgets the speaker, their baseline and any call to Listen or Ignore,
// and overwrites all the sound that the analyser holds.
func (a *Analyser) Reset() {
	a.framer.wipe()
	a.tracker.Wipe()
	*a = Analyser{
		options: a.options, framer: a.framer, tracker: a.tracker,
		gate: gate{zone: a.options.Zone.withDefaults(), open: a.options.Everyone},
	}
}

// Analyse borrows the next block, and returns the report on the latest moment
// that has been judged. Blocks at under 4 or over 384 kHz give only unknowns.
func (a *Analyser) Analyse(block *frame.Audio) perception.Voice {
	seconds := float64(len(block.Samples)) / float64(block.Rate)
	if a.muted(block.Time) && a.muted(block.Time+frame.Seconds(seconds)) || !a.framer.begin(block) {
		a.latest = perception.Voice{Time: block.Time}
		return a.latest
	}
	for samples := block.Samples; len(samples) > 0; {
		var hop stamp
		if samples, hop = a.framer.take(samples); hop.real && !a.muted(hop.time) {
			a.step(hop)
		}
	}
	return a.latest
}

// Flush judges the last moments of a recording, and ends any reply.
func (a *Analyser) Flush() {
	for i := range a.framer.hop { // Zeros would turn an offset into a click.
		a.framer.hop[i] = a.framer.hop[track.Hop-1]
	}
	for range track.Lag + 1 {
		a.step(stamp{})
	}
	a.endReply(a.latest.Time)
}

// Ignore leaves out all sound from t until the next Resume or Listen, at almost
// no cost. It is for when the kiosk itself speaks, or nobody is there. An
// unfinished reply is abandoned.
func (a *Analyser) Ignore(t frame.Time) {
	if a.mutedUntil != math.MaxInt64 {
		a.mutedFrom, a.mutedUntil = t, math.MaxInt64
	}
	a.interview.listening = false
}

// Resume ends an Ignore, once the echo of what the kiosk said up to t has died.
func (a *Analyser) Resume(t frame.Time) {
	const echo = 100 * time.Millisecond
	a.mutedUntil = min(a.mutedUntil, t.Add(echo))
}

func (a *Analyser) muted(t frame.Time) bool { return t >= a.mutedFrom && t < a.mutedUntil }

// Speech sums up all the speech in the zone since the last Reset.
func (a *Analyser) Speech() perception.Speech { return a.all.summary(a.levels.noise()) }

// step takes one hop, and accounts for the frame that is track.Lag hops older.
func (a *Analyser) step(hop stamp) {
	a.hops++
	a.stamps[a.hops%uint(len(a.stamps))] = hop
	a.gate.hear(a.tracker.Push(&a.framer.hop))
	var verdict track.Verdict
	if a.gate.awake() {
		verdict = a.tracker.Judge()
	}
	m := a.measure(&verdict)
	if m.real {
		a.levels.add(&m)
		a.report(&m, verdict)
	}
	a.all.add(&m)
	a.followReply(&m)
}

// stampOfVerdict gathers the faults of the hops that the judged frame's windows
// overlap.
func (a *Analyser) stampOfVerdict() stamp {
	at := func(back uint) stamp { return a.stamps[(a.hops-back)%uint(len(a.stamps))] }
	s := at(track.Lag)
	s.real = s.real && !a.muted(s.time)
	s.clipped = s.clipped || at(track.Lag+1).clipped
	for back := uint(track.Lag - 1); back <= track.Lag+2; back++ {
		s.broken = s.broken || at(back).broken
	}
	return s
}

// measure refines the tracker's verdict on the wave itself.
func (a *Analyser) measure(verdict *track.Verdict) moment {
	m := moment{stamp: a.stampOfVerdict(), spectrum: a.tracker.Spectrum()}
	m.level = dsp.Level(m.spectrum.Power)
	m.live = m.real && !m.broken && m.level > deadLevel
	admitted := m.real && a.gate.admits()
	sound, pitch := a.tracker.Sound(centre+cyclesReach), 0.0

	dominant := m.level > max(verdict.Peak-6, faintestTone)
	if m.live && admitted && (dominant || verdict.Voiced > 0.5 || verdict.Speech > speechEnds) {
		pitch, m.correlation = refinePitch(sound, cyclesReach, verdict.Pitch)
		window := sound[cyclesReach-correlationWindow/2:][:correlationWindow]
		m.peak = float64(window[strongest(window)])
	}
	// A wave that repeats almost exactly has a pitch, however unlike a voice it is.
	if dominant && m.correlation > 0.95 {
		verdict.Voiced, verdict.Speech = 1, 1
	}
	if verdict.Voiced > 0.5 {
		m.pitch = pitch
	}
	a.speaking = admitted && (verdict.Speech > speechBegins || a.speaking && verdict.Speech > speechEnds)
	m.speaking, m.gap = a.speaking, m.live && (!admitted || verdict.Speech < 0.2)

	// Cycles are marked wherever the wave repeats, which the soft ends of a voiced
	// sound do, and a voice buried in noise does not. As in Praat, the faintest
	// sound is left out.
	if repeats := m.correlation > 0.7 || m.pitch > 0 && m.correlation > 0.35; !repeats || m.level < verdict.Peak-30 {
		pitch = 0
	}
	m.cycles = a.cycles.add(sound, cyclesReach, pitch)
	return m
}
