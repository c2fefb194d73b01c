package booth

import (
	"slices"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/uplink/message"
)

// triesLeft returns how many more times a check could be made on the strength
// of these findings.
func (b *Booth) triesLeft(ch *check, f *judge.Findings) int {
	c := b.crossing
	if b.now.Add(ch.cost) > c.began.Add(b.settings.Timeout) {
		return 0
	}
	return ch.tries(b, f) - c.tries(ch.name)
}

// hopeful reports whether the best results of all remaining checks would let
// the traveller proceed. If not, more evidence cannot change the recommendation.
func (b *Booth) hopeful() bool {
	hoped := &b.hoped
	*hoped = b.crossing.findings
	for i := range checks {
		if ch := &checks[i]; ch.hope != nil && b.triesLeft(ch, hoped) > 0 {
			ch.hope(hoped)
		}
	}
	return !b.judge.Obstacles(hoped).Blocked()
}

// Hopeless returns why not even a perfect traveller could proceed at a booth
// with these sensors, or nothing if one could.
func (b *Booth) Hopeless(fitted [frame.NumSensors]bool) []message.Reason {
	f := judge.Findings{Document: judge.Document{Scans: 1}, Face: judge.Face{List: b.equipment.Watchlist}, Stay: judge.Confirmed}
	hopeForScan(&f)
	hopeForSolitude(&f)
	if fitted[frame.CameraSensor] && b.equipment.FaceWeights {
		f.Face.Source = judge.Good
		if b.equipment.AttackWeights {
			f.Face.CameraLiveness = judge.Pending
		}
		hopeForFace(&f)
		if f.Face.HostLiveness = judge.Passed; !fitted[frame.ThermalSensor] {
			f.Face.Liveness = ""
		}
	}
	if fitted[frame.RadarSensor] {
		f.Object.Source, f.Object.Refitted = judge.Good, b.equipment.RadarRefitted
		hopeForNoEcho(&f)
	}
	if b.judge.Obstacles(&f).None() {
		return nil
	}
	return slices.DeleteFunc(b.judge.Assess(&f).Reasons, func(r message.Reason) bool { return r.Weight != 0 })
}

// needs reports whether a good result of a check could remove an obstacle.
func (b *Booth) needs(ch *check, obstacles *judge.Obstacles) bool {
	// A doubtful document raises every hazard, but a face that has matched is not
	// the cause.
	if f := &b.crossing.findings; ch.name == look && f.Face.Matched && !f.Document.Clean() {
		return false
	}
	return obstacles.CallFor(ch.name, ch.probe) || obstacles.LowTrust && ch.raisesTrust
}

// nextNeeded picks a check that bears on an obstacle. Weak cues have no say.
func (b *Booth) nextNeeded(obstacles *judge.Obstacles) *check {
	b.hoped = b.crossing.findings.Decisive()
	return b.best(&b.hoped, func(ch *check) bool { return b.needs(ch, obstacles) })
}

// nextRoutine picks a check that the site gives to everyone.
func (b *Booth) nextRoutine() *check {
	c := b.crossing
	for i := range checks {
		// Each try of a check that listens is another question.
		if ch := &checks[i]; b.isRoutine(ch.name) && b.triesLeft(ch, &c.findings) > 0 && (c.tries(ch.name) == 0 || ch.listens) {
			return ch
		}
	}
	return nil
}

// nextFollowUp picks a check on what the advisory cues suggest.
func (b *Booth) nextFollowUp() *check {
	suggested := b.judge.Suggested(&b.crossing.findings)
	return b.best(&b.crossing.findings, func(ch *check) bool { return ch.probe.Meets(suggested) })
}

// nextLook picks a further look at a face that has passed, if it deserves one.
func (b *Booth) nextLook() *check {
	ch := &checks[slices.IndexFunc(checks, func(ch check) bool { return ch.name == look })]
	if b.crossing.closeCall() && b.triesLeft(ch, &b.crossing.findings) > 0 {
		return ch
	}
	return nil
}

func (b *Booth) isRoutine(name Check) bool { return slices.Contains(b.settings.Always, name) }

// best returns the possible, relevant check with the most information for its
// time, or nil.
func (b *Booth) best(f *judge.Findings, relevant func(*check) bool) (best *check) {
	c := b.crossing
	var bestRate float64
	for i := range checks {
		ch := &checks[i]
		if b.triesLeft(ch, &c.findings) <= 0 || !relevant(ch) {
			continue
		}
		// A repeat tells less: whatever spoilt the last try may last.
		rate := b.judge.Gain(f, ch.probe) / float64(1+c.tries(ch.name)) / ch.cost.Seconds()
		if ch.leaked != nil {
			rate *= 1 - ch.leaked(f.Exposure)
		}
		if best == nil || rate > bestRate {
			best, bestRate = ch, rate
		}
	}
	return best
}
