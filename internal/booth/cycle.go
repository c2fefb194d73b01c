package booth

import (
	"cmp"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/uplink/message"
)

const (
	// afterScan lets the camera compare the new portrait with what it has
	// already seen, before anyone is asked to look at it.
	afterScan = 400 * time.Millisecond
	// shortestFollowUp is the least time in which a check could tell anything.
	shortestFollowUp = 3 * time.Second
)

// running is the check that the booth is waiting for.
type running struct {
	check     *check // nil if there is none
	motive    motive
	window    time.Duration // from the end of its prompt
	until     frame.Time
	listening bool
}

// motive is why a check was started, which says when it may end early.
type motive int

const (
	// The recommendation hangs on it. It ends once it has told what it can.
	needed motive = iota
	// The site gives it to everyone. It runs its course.
	routine
	// Advisory cues suggest it. It only fills the time that the traveller must
	// stay anyway, and gives way to any obstacle, so the cues cannot change the
	// recommendation even by drawing the crossing out.
	followUp
)

func (r running) is(name Check) bool { return r.check != nil && r.check.name == name }

// screen takes the open crossing one step further. It only chooses when to end
// it: the advice follows from the findings alone.
func (b *Booth) screen() {
	c := b.crossing
	if c.running.check != nil && b.now >= c.running.until {
		c.finish()
	}
	b.refresh()
	outOfTime := b.now.Sub(c.began) >= b.settings.Timeout
	switch {
	case c.changed:
		b.close(message.Abandoned, PersonChanged)
		if !c.claimed() {
			b.zone.spent = false // The newcomer has not had a turn.
		}
	case b.zone.left(b.now, b.settings.LeftAfter):
		b.close(message.Abandoned, "")
	case outOfTime && !b.judge.Obstacles(&c.findings).None():
		b.close(message.TimedOut, "")
	case outOfTime, c.findings.Document.Scans > 0 && b.analyse():
		b.close(message.Decided, "")
	}
}

// stayLeft returns how much longer the zone must be watched.
func (b *Booth) stayLeft() time.Duration {
	return b.crossing.began.Add(b.settings.LeastStay).Sub(b.now)
}

// refresh brings the findings that are derived from other state up to date.
func (b *Booth) refresh() {
	c := b.crossing
	f := &c.findings
	f.Face.Looks, f.Face.List = c.tries(look), b.equipment.Watchlist
	// The end of a recording is no fault, and takes nothing from its result.
	if b.equipment.FaceWeights && (b.sensors[frame.CameraSensor] != frame.Absent || !f.Face.Match.Known()) {
		f.Face.Source = b.source(frame.CameraSensor)
	}
	if b.equipment.AttackWeights {
		f.Face.CameraLiveness = cmp.Or(f.Face.CameraLiveness, judge.Pending)
	}
	f.Face.Excused = f.Exposure.PortraitAtRisk() && (c.declared.Seated || c.declared.CannotTurn)
	if b.settings.Cues == Off {
		f.Cues = judge.Cues{}
	}
	f.Object.Source, f.Object.Refitted = b.source(frame.RadarSensor), b.equipment.RadarRefitted
	f.Crowd, f.Stay = c.crowd(), b.stay()
	f.Hold()
}

func (b *Booth) stay() judge.Stay {
	switch r := b.crossing.running; {
	case b.zone.gone:
		return judge.Away
	case b.stayLeft() > 0:
		return judge.Watching
	case !b.stillThere():
		return judge.Unseen
	case r.check != nil && r.motive == needed:
		return judge.Checking
	}
	return judge.Confirmed
}

func (b *Booth) source(sensor frame.Sensor) judge.Source {
	switch b.sensors[sensor] {
	case frame.Working:
		return judge.Good
	case frame.Degraded:
		return judge.Poor
	default:
		return ""
	}
}

// analyse is the evidence analyser. It starts the next check if one is worth
// making, and reports whether the crossing is decided.
func (b *Booth) analyse() bool {
	c := b.crossing
	obstacles := *b.judge.Obstacles(&c.findings)
	comparing := b.now < c.scannedAt.Add(afterScan) && c.findings.Document.Portrait
	if obstacles.Final {
		// The officer is to hear whether the face matched, not that none was seen.
		return !comparing || c.findings.Face.Match.Known() || c.findings.Face.Hit
	}
	if c.running.check != nil {
		if !b.answered(&obstacles) {
			return false
		}
		c.finish()
		b.refresh()
		obstacles = *b.judge.Obstacles(&c.findings)
	}
	if !obstacles.Blocked() {
		started := b.start(b.nextLook(), needed) || b.start(b.nextRoutine(), routine) ||
			b.stayLeft() >= shortestFollowUp && b.start(b.nextFollowUp(), followUp)
		return !started && obstacles.None()
	}
	// A call that is still arriving may bring what is lacking.
	if comparing || c.findings.Reports.Arriving {
		return false
	}
	started := b.hopeful() && b.start(b.nextNeeded(&obstacles), needed) || b.start(b.nextRoutine(), routine)
	return !started
}

// answered reports whether the running check has told what it was started for.
func (b *Booth) answered(obstacles *judge.Obstacles) bool {
	r := b.crossing.running
	switch {
	case r.motive == routine:
		return false
	case r.motive == followUp:
		return obstacles.Blocked() || b.stayLeft() <= 0 || b.nextLook() != nil
	case r.check.answered != nil:
		return r.check.answered(b, b.needs(r.check, obstacles))
	}
	return !b.needs(r.check, obstacles)
}

// start begins a check, and reports whether there was one.
func (b *Booth) start(ch *check, why motive) bool {
	if ch == nil {
		return false
	}
	c, code, window := b.crossing, ch.prompt, ch.window
	if ch.begin != nil {
		other, longer := ch.begin(b)
		code, window = cmp.Or(other, code), window+longer
	}
	c.prompt = b.newPrompt(code)
	c.running = running{check: ch, motive: why, window: window, until: b.now.Add(window)}
	c.log = append(c.log, CheckRun{ch.name, seconds(b.now.Sub(c.began))})
	return true
}

// finish ends the running check.
func (c *crossing) finish() {
	if end := c.running.check.end; end != nil {
		end(c)
	}
	c.running, c.prompt = running{}, Prompt{}
}

// tries returns how often a check has been started.
func (c *crossing) tries(name Check) (n int) {
	for _, run := range c.log {
		if run.Check == name {
			n++
		}
	}
	return n
}
