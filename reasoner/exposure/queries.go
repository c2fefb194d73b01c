package exposure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/edge-agent/reasoner"
)

// Method is a way to compute probabilities.
type Method string

// The methods.
const (
	Auto  Method = "auto" // exact where it fits in memory
	Exact Method = "exact"
	Gibbs Method = "gibbs"
)

// The defaults of [Options].
const (
	DefaultMaxMemory = 256 << 20
	DefaultTolerance = 0.005
	DefaultMaxSweeps = 2_000_000
)

// Options configure an analyst. Each may be left at zero.
type Options struct {
	Method    Method
	MaxMemory int64 // bytes for the exact method
	Queries   int   // about how many will be asked, if they are few
	// Sampling goes on until no standard error is over Tolerance, and fails if
	// that would take more than MaxSweeps.
	Tolerance float64
	MaxSweeps int
	Seed      uint64
}

// Analyst answers queries on an ecosystem, for one goroutine at a time.
type Analyst struct {
	eco      *Ecosystem
	options  Options
	engine   *reasoner.Engine // nil when sampling
	evidence *reasoner.Evidence
}

// NewAnalyst settles on a method and prepares it.
func NewAnalyst(eco *Ecosystem, options Options) (*Analyst, error) {
	options.Tolerance, options.MaxSweeps = cmp.Or(options.Tolerance, DefaultTolerance), cmp.Or(options.MaxSweeps, DefaultMaxSweeps)
	options.MaxMemory = cmp.Or(options.MaxMemory, DefaultMaxMemory)
	a := &Analyst{eco: eco, options: options, evidence: reasoner.NewEvidence(eco.net)}
	switch options.Method {
	case Gibbs:
		return a, nil
	case "", Auto, Exact:
		engine, err := reasoner.Compile(eco.net, reasoner.Options{MaxMemory: options.MaxMemory, Queries: options.Queries})
		if _, tooLarge := errors.AsType[*reasoner.TooLargeError](err); err != nil && (!tooLarge || options.Method == Exact) {
			return nil, err
		}
		a.engine = engine
		return a, nil
	}
	return nil, fmt.Errorf("there is no method %q", options.Method)
}

// Method returns the method in use: Exact or Gibbs.
func (a *Analyst) Method() Method {
	if a.engine == nil {
		return Gibbs
	}
	return Exact
}

// estimates holds each attribute's probability of exposure: once if it is exact,
// or else as each of several independent chains found it. A chain adds a second
// half, for [estimates.protected].
type estimates [][]float64

func (a *Analyst) estimate(ctx context.Context, known Known) (estimates, error) {
	status, err := a.eco.statuses(known)
	if err != nil {
		return nil, err
	}
	if a.engine == nil {
		return a.eco.sample(ctx, status, a.options)
	}
	a.enter(known)
	if err := a.engine.Update(a.evidence); err != nil {
		return nil, err
	}
	for i, exposed := range a.eco.exposedState {
		status[i] = a.engine.Posterior(i)[exposed]
	}
	return estimates{status}, nil
}

func (a *Analyst) enter(known Known) {
	a.evidence.Clear()
	for _, i := range known.Exposed {
		a.evidence.Observe(i, a.eco.exposedState[i])
	}
	for _, i := range known.Safe {
		a.evidence.Observe(i, 1-a.eco.exposedState[i])
	}
}

// Risk is what some exposures mean for one attribute.
type Risk struct {
	Attribute int
	// Before is its probability of exposure given only what is known to be safe,
	// and After given the exposures too.
	Before, After float64
	StandardError float64 // of After; 0 if exact
}

// Rise returns the share of the way from Before to certainty that the exposures
// cover.
func (r Risk) Rise() float64 {
	if r.Before >= 1 {
		return 0
	}
	return (r.After - r.Before) / (1 - r.Before)
}

// Assessment is what follows from what is known.
type Assessment struct {
	analyst       *Analyst
	known         Known
	before, after estimates
}

// Assess infers what the three queries need.
func (a *Analyst) Assess(ctx context.Context, known Known) (*Assessment, error) {
	after, err := a.estimate(ctx, known)
	before := after
	if err == nil && len(known.Exposed) > 0 {
		before, err = a.estimate(ctx, Known{Safe: known.Safe})
	}
	if err != nil {
		return nil, err
	}
	return &Assessment{a, known, before, after}, nil
}

// Risk returns one attribute's risk.
func (a *Assessment) Risk(attribute int) Risk {
	r := Risk{Attribute: attribute}
	r.Before, _ = a.before.of(attribute)
	r.After, r.StandardError = a.after.of(attribute)
	return r
}

// ranked returns the risks of the chosen attributes, highest score first.
func (a *Assessment) ranked(chosen func(attribute int) bool, score func(Risk) float64) (risks []Risk) {
	for i := range a.analyst.eco.Attributes {
		if chosen(i) {
			risks = append(risks, a.Risk(i))
		}
	}
	slices.SortStableFunc(risks, func(a, b Risk) int { return cmp.Compare(score(b), score(a)) })
	return risks
}

// Risks returns the attributes whose status is not known, likeliest to be
// exposed first.
func (a *Assessment) Risks() []Risk {
	return a.ranked(a.isOpen, func(r Risk) float64 { return r.After })
}

func (a *Assessment) isOpen(attribute int) bool {
	return !slices.Contains(a.known.Exposed, attribute) && !slices.Contains(a.known.Safe, attribute)
}

// Cost is the expected loss over all attributes.
type Cost struct {
	Before, After, StandardError float64 // as in [Risk]
	// Parts has the attributes with a loss, the largest expected one first.
	Parts []Risk
}

// Cost returns the expected loss.
func (a *Assessment) Cost() (c Cost) {
	attributes := a.analyst.eco.Attributes
	total := func(exposed []float64) (sum float64) {
		for i, attribute := range attributes {
			sum += exposed[i] * attribute.Loss
		}
		return sum
	}
	c.Before, _ = a.before.mean(total)
	c.After, c.StandardError = a.after.mean(total)
	c.Parts = a.ranked(
		func(i int) bool { return attributes[i].Loss > 0 },
		func(r Risk) float64 { return r.After * attributes[r.Attribute].Loss })
	return c
}
