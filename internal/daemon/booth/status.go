package booth

import (
	"slices"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/uplink/message"
)

// The prompts that open and close a crossing.
const (
	PromptDocument = "present_document"
	PromptProceed  = "proceed"
	PromptWait     = "wait_for_officer"
)

// Prompt is something for the host to tell or ask the traveller. The zero value
// is silence.
type Prompt struct {
	ID   int
	Code string
}

func (cy *cycle) newPrompt(code string) Prompt {
	cy.prompts++
	return Prompt{cy.prompts, code}
}

// longestPrompt is how long the booth waits for word that a prompt has ended.
const longestPrompt = 15 * time.Second

// speaking is the prompt that the kiosk is playing.
type speaking struct {
	prompt int
	until  frame.Time
}

// playback stops the running check's clock while its prompt plays.
func (b *Booth) playback(in Playback) error {
	c := b.crossing
	if open := c != nil && c.id == in.Crossing; !open && b.last.crossing != in.Crossing {
		return ErrNotOpen
	}
	from := b.now
	if in.Playing {
		from = b.now.Add(longestPrompt)
		b.speaking = speaking{in.Prompt, from}
	} else if b.speaking.prompt == in.Prompt {
		b.speaking = speaking{}
	}
	if c != nil && c.running.check != nil && c.prompt.ID == in.Prompt {
		c.running.until = from.Add(c.running.window)
		c.running.listening = c.running.check.listens && !in.Playing
	}
	return nil
}

// Status is what the booth is doing, and what it wants of its surroundings.
type Status struct {
	message.State
	Transaction string
	Prompt      Prompt
	Muted       bool // the kiosk itself is speaking
	Listening   bool // for the answer to a question that has been played
	LookCloser  bool // the radar should integrate for longer
}

// Status returns the booth's status after the latest step.
func (b *Booth) Status() Status {
	s := Status{Muted: b.now < b.speaking.until}
	switch c := b.crossing; {
	case b.manual != "":
		s.Mode, s.Why = message.Manual, b.manual
	case c != nil:
		s.Mode, s.Crossing, s.Stage = message.Screening, c.id, c.stage()
		s.Transaction, s.Prompt, s.Listening = c.transaction, c.prompt, c.running.listening
		s.LookCloser = c.running.check != nil && c.running.check.looksCloser
	case b.last.prompt.Code == PromptWait:
		s.Mode, s.Crossing, s.Prompt = message.Waiting, b.last.crossing, b.last.prompt
	default:
		s.Mode, s.Prompt = message.Idle, b.last.prompt
	}
	return s
}

func (c *crossing) stage() message.Stage {
	switch {
	case c.running.check != nil:
		return c.running.check.stage
	case c.findings.Document.Clean():
		return message.Authentication
	}
	return message.IDValidation
}

// Findings returns what the open crossing has established so far.
func (b *Booth) Findings() judge.Findings {
	if b.crossing == nil {
		return judge.Findings{}
	}
	return b.crossing.findings
}

// Judge returns the judge in use. Like the booth, it serves one caller at a time.
func (b *Booth) Judge() *judge.Judge { return b.judge }

// Referral predicts the probability that the open crossing ends in a referral.
func (b *Booth) Referral() float64 {
	c := b.crossing
	switch {
	case c == nil:
		return 0
	case c.findings.Document.Scans > 0 && c.running.check == nil && !b.canStillProceed():
		return 1
	}
	return b.judge.Referral(&c.findings)
}

// WhyNobodyProceeds returns why not even a perfect traveller could proceed at a booth
// with these sensors, or nothing if one could.
func (b *Booth) WhyNobodyProceeds(fitted [frame.NumSensors]bool) []message.Reason {
	f := judge.Findings{Document: judge.Document{Scans: 1}, Face: judge.Face{List: b.equipment.Watchlist}, Stay: judge.Confirmed}
	assumeCleanScan(&f)
	assumeAlone(&f)
	if fitted[frame.CameraSensor] && b.equipment.FaceWeights {
		f.Face.Source = judge.Good
		if b.equipment.AttackWeights {
			f.Face.CameraLiveness = judge.Pending
		}
		assumeMatch(&f)
		if f.Face.HostLiveness = judge.Passed; !fitted[frame.ThermalSensor] {
			f.Face.Liveness = ""
		}
	}
	if fitted[frame.RadarSensor] {
		f.Object.Source, f.Object.Refitted = judge.Good, b.equipment.RadarRefitted
		assumeNoEcho(&f)
	}
	if b.judge.Obstacles(&f).None() {
		return nil
	}
	return slices.DeleteFunc(b.judge.Assess(&f).Reasons, func(r message.Reason) bool { return r.Weight != 0 })
}
