package judge

import (
	"slices"

	"example.org/edge-agent/uplink/message"
)

// Obstacles is what keeps a traveller from proceeding. The zero value is nothing.
type Obstacles struct {
	// Final is set if no further check can remove them.
	Final bool
	// LowTrust is trust that is not over its limit.
	LowTrust bool

	proofs  [maxProofs]*clause // why each row of the table is lacking, or nil
	hazards [message.NumHazards]bool
	waiting bool // for a proof that time alone may bring
	blocked bool // by anything else
	early   bool // the site refers after a stage
}

const maxProofs = 32

// None reports whether the traveller may proceed.
func (o *Obstacles) None() bool { return !o.blocked && !o.waiting }

// Blocked reports whether there is an obstacle that waiting will not remove.
func (o *Obstacles) Blocked() bool { return o.blocked }

// CallFor reports whether a check could obtain a proof that is lacking or, with
// what it observes, bring a hazard under its limit.
func (o *Obstacles) CallFor(check Check, observes Probe) bool {
	for _, why := range o.proofs[:len(proofs)] {
		if why != nil && slices.Contains(why.checks, check) {
			return true
		}
	}
	for i := range hazards {
		if o.hazards[i] && hazards[i].evidence.Meets(observes) {
			return true
		}
	}
	return false
}

// Obstacles returns what keeps a traveller from proceeding, going by the
// decisive findings alone. It is empty only if nothing does; otherwise it may
// leave out hazards that would take longer to find. It is valid until the next call.
func (j *Judge) Obstacles(f *Findings) *Obstacles {
	if decisive := f.Decisive(); decisive != j.asked {
		j.asked = decisive
		j.findObstacles()
	}
	return &j.obstacles
}

func (j *Judge) findObstacles() {
	f, o := &j.asked, &j.obstacles
	*o = Obstacles{}
	for i := range proofs {
		state, why := proofs[i].lacking(f, &j.policy)
		if o.proofs[i] = why; why != nil {
			o.waiting, o.blocked = o.waiting || why.waits, o.blocked || !why.waits
			o.Final = o.Final || state == refuted && why.clearedBy.holds == nil
		}
	}
	if j.believe(f) != nil {
		o.Final, o.blocked = true, true
		return
	}
	for i := range stages {
		s := &stages[i]
		if limit, set := j.policy.ReferAfter[s.name]; set && j.p(s.looksFor) >= limit {
			if status, _ := s.standing(f); status == message.StageDone || s.name == message.IDValidation && f.Document.Scans > 0 {
				o.Final, o.blocked, o.early = true, true, true
			}
		}
	}

	// The point value lies within the interval, and is far cheaper.
	if j.markOverLimits(j.p, j.point.Posterior(j.trust)[yes]); o.blocked {
		return
	}
	if j.intervals.Update(j.evidence) != nil {
		o.Final, o.blocked = true, true
		return
	}
	upper := func(n Node) float64 { return j.intervals.Posterior(j.model.nodes[n])[yes].High }
	j.markOverLimits(upper, j.intervals.Posterior(j.trust)[yes].Low)
}

// markOverLimits compares each hazard with its limit, and trust with its own once
// no proof stands in the way.
func (j *Judge) markOverLimits(chance func(Node) float64, trust float64) {
	o := &j.obstacles
	o.LowTrust = !o.blocked && !(trust > j.policy.MinTrust)
	o.blocked = o.blocked || o.LowTrust
	for i := range hazards {
		o.hazards[i] = !(chance(hazards[i].node) < j.policy.Limit(hazards[i].name))
		o.blocked = o.blocked || o.hazards[i]
	}
}
