package judge

import "example.org/edge-agent/uplink/message"

// hazard is all that the judge knows of one hazard. The model has a node of the
// same name.
type hazard struct {
	name message.Hazard
	node Node
	// impact is its harm unless the site sets another. The numbers are assumptions.
	impact float64
	// chanceOf completes "The chance ... is not low enough."
	chanceOf string
	// evidence is the findings that bear on it. A check that brings one of them is
	// worth making while the hazard is over its limit.
	evidence Probe
	// assessed reports whether anything has measured it.
	assessed func(*Findings) bool
	// followUp is what to measure when the advisory cues raise it.
	followUp Probe
}

var hazards = declareHazards([]hazard{{
	name: message.InvalidDocument, impact: 100, chanceOf: "of an invalid document",
	evidence: ProbeDocument,
	assessed: func(f *Findings) bool { return f.Document.Scans > 0 },
}, {
	name: message.Impostor, impact: 100, chanceOf: "that the document is someone else's",
	evidence: Probe{faceSeenNode, livenessNode},
	assessed: func(f *Findings) bool { return f.Face.Match.Known() },
}, {
	name: message.ListedPerson, impact: 500, chanceOf: "of a listed person",
	evidence: Probe{listSeenNode},
	assessed: func(f *Findings) bool { return f.Face.Listed.Known() },
}, {
	name: message.ConcealedItem, impact: 100, chanceOf: "of a concealed item",
	evidence: Probe{objectNode, implantNode}, followUp: Probe{objectNode, implantNode},
	assessed: func(f *Findings) bool { return f.Object.Evidence.Known() },
}, {
	name: message.Tailgating, impact: 20, chanceOf: "that someone is slipping through",
	evidence: ProbeCrowd,
	assessed: func(f *Findings) bool { return f.Crowd.counted() },
}, {
	name: message.Impairment, impact: 2, chanceOf: "of impairment",
	followUp: Probe{slurringNode, swayNode},
	assessed: func(f *Findings) bool { return f.Cues.Slurring.Known() || f.Cues.Sway.Known() },
}})

func declareHazards(all []hazard) []hazard {
	for i := range all {
		all[i].node = hazardNode(all[i].name)
	}
	return all
}

func hazardNode(name message.Hazard) Node { return yesNoNode(string(name)) }

var impostorNode = hazardNode(message.Impostor)

func (h *hazard) overLimit() message.Reason {
	return reason(string(h.name)+"_over_limit", "The chance "+h.chanceOf+" is not low enough.")
}
