package judge

import "slices"

// Probe is a set of findings, such as those that a check would bring.
type Probe []Node

// The probes.
var (
	ProbeDocument = Probe{scanNode}
	ProbeFace     = Probe{faceSeenNode, listSeenNode, livenessNode, cameraLivenessNode}
	ProbeLiveness = Probe{livenessNode}
	ProbeCrowd    = Probe{cameraCountNode, thermalCountNode, radarCountNode}
	ProbeVoice    = Probe{voiceNode, delayNode, slurringNode}
	ProbeStance   = Probe{objectNode, swayNode}
	ProbeObject   = Probe{objectNode}
	ProbeImplant  = Probe{implantNode}

	probeLeaks = Probe{impostorNode, bookingLeakedNode, documentLeakedNode, portraitLeakedNode}
)

// Meets reports whether two probes share a finding.
func (p Probe) Meets(other Probe) bool {
	return slices.ContainsFunc(p, func(n Node) bool { return slices.Contains(other, n) })
}

// each visits the model's nodes that the probe observes.
func (p Probe) each(m *Model, visit func(node int)) {
	for _, n := range p {
		visit(m.nodes[n])
	}
}

// Gain returns the information about risk, in bits, to be expected from
// measuring the probe's findings afresh.
func (j *Judge) Gain(f *Findings, probe Probe) float64 {
	j.model.Enter(j.evidence, f)
	probe.each(j.model, j.evidence.Retract)
	j.probed = j.probed[:0]
	probe.each(j.model, func(node int) { j.probed = append(j.probed, node) })
	gain, err := j.point.JointInformationGain(j.evidence, j.model.nodes[riskNode], j.probed)
	if err != nil {
		return 0
	}
	return gain
}

// followUp is the factor by which advisory cues must raise a hazard to be worth
// a further check. Signs of stress alone cannot reach it.
const followUp = 1.75

// Suggested returns what to measure in order to follow up the advisory cues. It
// is valid until the next call.
func (j *Judge) Suggested(f *Findings) Probe {
	decisive := f.Decisive()
	if j.believe(&decisive) != nil {
		return nil
	}
	var without [len(j.obstacles.hazards)]float64
	for i := range hazards {
		without[i] = j.p(hazards[i].node)
	}
	if j.believe(f) != nil {
		return nil
	}
	j.suggested = j.suggested[:0]
	for i := range hazards {
		if j.p(hazards[i].node) > followUp*without[i] {
			j.suggested = append(j.suggested, hazards[i].followUp...)
		}
	}
	return j.suggested
}
