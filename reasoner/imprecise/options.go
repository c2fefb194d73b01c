package imprecise

import (
	"cmp"

	"example.org/edge-agent/reasoner"
)

const (
	// DefaultWork is a few milliseconds on a desk computer.
	DefaultWork = 1 << 20
	// NoWork asks for outer bounds only, at the least cost.
	NoWork = -1
)

// Options limit an engine. The zero value gives the defaults.
type Options struct {
	// MaxMemory is the most bytes that the engine may take;
	// [reasoner.DefaultMaxMemory] if zero.
	MaxMemory int64
	// Work is how many elementary steps one call of Posterior may spend on
	// making its answer exact; [DefaultWork] if zero.
	Work int
	// Workspace, if not nil, is shared with other engines.
	Workspace *Workspace

	tightCells float64 // lets tests reach the plans of large networks
}

func (o Options) memory() int64 { return cmp.Or(o.MaxMemory, reasoner.DefaultMaxMemory) }
func (o Options) work() int     { return max(cmp.Or(o.Work, DefaultWork), 0) }

// Bounds are the lower and upper probability of a state, or its belief and
// plausibility.
type Bounds struct {
	Low, High float64
	// Exact is false if the true bounds may lie further inside.
	Exact bool
}

// known returns the bounds on what is certainly true, or certainly false.
func known(holds bool) Bounds {
	if holds {
		return Bounds{1, 1, true}
	}
	return Bounds{0, 0, true}
}

// readiness is whether an engine's last Update succeeded.
type readiness bool

// update hands the evidence to load, which reports whether it is possible.
func (r *readiness) update(ev *reasoner.Evidence, load func(*reasoner.Evidence) bool) error {
	if *r = readiness(load(ev)); !*r {
		return reasoner.Blame(ev, load)
	}
	return nil
}

func (r readiness) require() {
	if !r {
		panic("imprecise: a question without a successful Update")
	}
}
