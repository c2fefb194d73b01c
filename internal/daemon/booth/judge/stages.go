package judge

import (
	"cmp"

	"example.org/edge-agent/uplink/message"
)

// stage is one of the four parts of screening. Its proofs decide where it stands.
type stage struct {
	name     message.Stage
	looksFor Node
	credible Node
	findings Probe // that it sees by itself
	// passed returns its sub-state when none of its proofs is lacking.
	passed func(*Findings) string
	// settled reports whether it has a result although a proof is unknown.
	settled func(*Findings) bool
}

const numStages = 4

var stages = [numStages]stage{{
	name: message.PreScreening, looksFor: intentNode, credible: yesNoNode("pre_screening_credible"),
	findings: Probe{advanceNode},
	passed:   func(*Findings) string { return "cleared" },
	settled:  func(f *Findings) bool { return f.Advance == NoAdvance },
}, {
	name: message.IDValidation, looksFor: hazardNode(message.InvalidDocument), credible: yesNoNode("id_validation_credible"),
	findings: Probe{scanNode, reliabilityNode, chipNode, expiryNode},
	passed:   func(*Findings) string { return "verified" },
	settled:  func(f *Findings) bool { return f.Document.Rejected() || f.Document.Clean() },
}, {
	name: message.Authentication, looksFor: impostorNode, credible: yesNoNode("authentication_credible"),
	findings: Probe{faceSeenNode, listSeenNode, livenessNode, hostLivenessNode, cameraLivenessNode},
	passed:   func(*Findings) string { return "matched" },
	settled:  func(f *Findings) bool { return f.Document.Portrait && f.Face.Match.Known() },
}, {
	name: message.ConcealedObjects, looksFor: hazardNode(message.ConcealedItem), credible: yesNoNode("concealed_objects_credible"),
	findings: Probe{objectNode, implantNode},
	passed:   func(f *Findings) string { return choose(f.Object.Evidence.Value > 0, "echo", "clear") },
	settled:  func(f *Findings) bool { return f.Object.looked() },
}}

// standing returns the stage's status and sub-state: that of its first refuted
// proof, or else of its first unknown one.
func (s *stage) standing(f *Findings) (message.StageStatus, string) {
	var lacking *clause
	for i := range proofs {
		p := &proofs[i]
		if p.stage != s.name {
			continue
		}
		switch state, why := p.judge(f); {
		case state == established || why.substate == "":
		case state == refuted:
			return message.StageDone, why.substate
		case p.applies(f):
			lacking = cmp.Or(lacking, why)
		}
	}
	switch {
	case lacking == nil:
		return message.StageDone, s.passed(f)
	case lacking.unavailable:
		return message.StageUnavailable, lacking.substate
	case s.settled(f):
		return message.StageDone, lacking.substate
	}
	return message.StageIncomplete, lacking.substate
}
