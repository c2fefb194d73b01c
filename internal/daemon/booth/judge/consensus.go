package judge

import (
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
	"example.org/edge-agent/uplink/message"
)

// panel is the stages as voters on one question: is there a hazard?
type panel struct {
	frame    *fusion.Frame
	combiner *fusion.Combiner
	votes    [numStages][3]reasoner.Focal
}

const (
	noHazard   reasoner.Set = 1 << no
	someHazard reasoner.Set = 1 << yes
)

func newPanel() (panel, error) {
	frame, err := fusion.NewFrame(noYes)
	return panel{frame: frame, combiner: fusion.NewCombiner(9)}, err
}

// consensus lets each stage that has a result judge from its own findings,
// discounts it by its trust, and fuses the votes by PCR6. The judge's evidence
// must hold all the findings.
func (j *Judge) consensus(results []message.StageResult) message.Consensus {
	votes := make([]reasoner.Mass, 0, numStages)
	for i, stage := range results {
		j.scratch.Clear()
		stages[i].findings.each(j.model, func(node int) { j.scratch.CopyFinding(j.evidence, node) })
		found := len(j.scratch.Nodes()) > 0
		// Leaks are no stage's finding: they are what every stage starts from.
		probeLeaks.each(j.model, func(node int) { j.scratch.CopyFinding(j.evidence, node) })
		if stage.Status != message.StageDone || !found || j.point.Update(j.scratch) != nil {
			continue
		}
		risk := j.p(riskNode)
		j.panel.votes[i] = [...]reasoner.Focal{
			{Set: someHazard, Mass: stage.Trust * risk},
			{Set: noHazard, Mass: stage.Trust * (1 - risk)},
			{Set: someHazard | noHazard, Mass: 1 - stage.Trust},
		}
		votes = append(votes, j.panel.votes[i][:])
	}
	fused, err := j.panel.combiner.Combine(j.panel.frame, fusion.PCR6, votes...)
	if len(votes) == 0 || err != nil {
		return message.Consensus{Risk: message.Bounds{0, 1}}
	}
	return message.Consensus{
		Risk:     message.Bounds{round(fused.Mass.Belief(someHazard)), round(fused.Mass.Plausibility(someHazard))},
		Conflict: round(fused.Conflict),
	}
}
