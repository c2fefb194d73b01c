// Package judge turns a crossing's [Findings] into advice. It says what stands in
// the way of proceeding, what is worth measuring next, and how to put the result
// into a summary.
//
// Two things decide. The table of proofs (proofs.go) holds every hard rule: each
// required proof must be established, and a refutation stands until the table
// clears it. The belief network weighs the hazards (hazards.go) and trust against
// the site's limits.
//
// Each answer depends only on the findings, the model and the policy, which is
// what lets a journal record be replayed.
package judge

import (
	"cmp"
	"fmt"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/imprecise"
)

// engineMemory is the most that each of a judge's five engines may take.
const engineMemory = 2 << 20

// Judge is a model compiled for one policy. It serves one caller at a time.
type Judge struct {
	model  *Model
	policy Policy
	net    *reasoner.Network // the model's, with the node for trust
	trust  int

	evidence, scratch *reasoner.Evidence
	point             *reasoner.Engine
	intervals         *imprecise.Intervals
	ds                *imprecise.DS
	dsm               *imprecise.DSm
	fuzzy             *imprecise.Fuzzy
	panel             panel
	probed            []int
	suggested         Probe

	// The last answer of Obstacles: most steps change no decisive finding.
	asked     Findings
	obstacles Obstacles
}

// New compiles a model. It fails if the model needs more memory than a booth
// allows.
func New(model *Model, policy Policy) (*Judge, error) {
	net := model.withTrust(&policy)
	j := &Judge{
		model: model, policy: policy, net: net, trust: len(net.Nodes) - 1,
		evidence: reasoner.NewEvidence(net), scratch: reasoner.NewEvidence(net),
	}
	// Outer bounds are safe to decide on, and cost the same for every traveller.
	bounded := imprecise.Options{MaxMemory: engineMemory, Work: imprecise.NoWork, Workspace: new(imprecise.Workspace)}
	var errs [6]error
	j.point, errs[0] = reasoner.Compile(net, reasoner.Options{MaxMemory: engineMemory})
	j.intervals, errs[1] = imprecise.NewIntervals(net, bounded)
	j.ds, errs[2] = imprecise.NewDS(net, bounded)
	j.dsm, errs[3] = imprecise.NewDSm(net, bounded)
	j.fuzzy, errs[4] = imprecise.NewFuzzy(net, bounded)
	j.panel, errs[5] = newPanel()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("the booth's model: %w", err)
	}
	j.findObstacles()
	return j, nil
}

// Model returns the model that the judge was made from.
func (j *Judge) Model() *Model { return j.model }

// believe brings the point engine up to date with the findings. It fails if the
// model holds them impossible.
func (j *Judge) believe(f *Findings) error {
	j.model.Enter(j.evidence, f)
	return j.point.Update(j.evidence)
}

// p returns the point engine's probability that a node is "yes".
func (j *Judge) p(n Node) float64 { return j.point.Posterior(j.model.nodes[n])[yes] }

// Referral predicts the probability that a crossing with these findings so far
// ends in a referral.
func (j *Judge) Referral(f *Findings) float64 {
	decisive := f.Decisive()
	if j.Obstacles(f).Final || j.believe(&decisive) != nil {
		return 1
	}
	p := j.p(referralNode)
	return round(p + (1-p)*j.policy.RandomReferrals)
}

// Beliefs returns the network, the evidence that the findings make, and an
// engine that holds the posteriors. All are valid until the judge's next call.
func (j *Judge) Beliefs(f *Findings) (*reasoner.Network, *reasoner.Evidence, *reasoner.Engine, error) {
	return j.net, j.evidence, j.point, j.believe(f)
}
