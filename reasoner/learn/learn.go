// Package learn fits a network's tables to complete or incomplete cases, by
// expectation-maximisation with the present tables as the prior. Counts also
// become intervals and masses, so that ignorance shrinks with data.
//
// Values must be missing at random: whether one is recorded may depend on the
// others in its case, but not on itself. A probability of 0 stays 0.
//
// [Fit] takes a prior network and [Cases], which [FromCSV] can read. [Try] learns from some
// of the cases and gives a [Score] on the rest, before and after.
package learn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"example.org/edge-agent/reasoner"
)

// Options adjust learning. The zero value is usable.
type Options struct {
	// Strength is how many cases a row without intervals is worth; 2 by default.
	// A row with intervals is worth that over the width of its widest.
	Strength float64
	// Iterations is the most that are made; 200 by default.
	Iterations int
	// Keep lists nodes whose tables stay. So do noisy gates, nodes with a DSm
	// table, and nodes that are declared exact by a Width of zero.
	Keep   []int
	Engine reasoner.Options
	// Progress, unless nil, is called after each iteration.
	Progress func()
}

// DefaultIterations is the default of [Options.Iterations].
const DefaultIterations = 200

// Result is a learned network.
type Result struct {
	Network    *reasoner.Network
	Learned    []int // the nodes whose tables have changed
	Iterations int
	Converged  bool
	// Impossible lists the cases that the prior rules out. They are left out.
	Impossible []int
}

// minGain is the gain in log likelihood, for each case, that an iteration must be
// sure of for learning to go on.
const minGain = 5e-7

// Fit learns from the cases. The prior is not changed.
func Fit(ctx context.Context, prior *reasoner.Network, cases Cases, options Options) (Result, error) {
	l, err := newLearner(prior, cases, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{Network: l.net}
	if result.Iterations, result.Converged, err = l.iterate(ctx); err != nil {
		return Result{}, err
	}
	if err := l.measureInformation(ctx); err != nil {
		return Result{}, err
	}
	slices.Sort(l.impossible)
	result.Impossible = l.impossible
	for _, t := range l.tables {
		if l.net.Nodes[t.node] = prior.Nodes[t.node]; t.informed() {
			t.store(&l.net.Nodes[t.node], cases.Count-len(l.impossible))
			result.Learned = append(result.Learned, t.node)
		}
	}
	return result, l.net.Validate()
}

// learner is the state of expectation-maximisation: expect fills the counts, and each table
// then maximises.
type learner struct {
	net        *reasoner.Network // its tables are the present estimates
	cases      Cases
	alike      [][]int // the cases, in groups
	options    Options
	tables     []*table
	evidence   *reasoner.Evidence
	counts     [][]float64
	impossible []int
}

func newLearner(prior *reasoner.Network, cases Cases, options Options) (*learner, error) {
	if err := prior.Validate(); err != nil {
		return nil, err
	}
	if !(options.Strength >= 0 && options.Strength <= math.MaxFloat32) || options.Iterations < 0 {
		return nil, errors.New("the prior's strength and the iterations must be positive")
	}
	net := *prior
	net.Nodes = slices.Clone(prior.Nodes)
	l := &learner{net: &net, cases: cases, options: options, evidence: reasoner.NewEvidence(&net)}
	l.alike = cases.alike(l.evidence)
	l.options.Engine.Queries = len(l.alike)
	for i, node := range prior.Nodes {
		entries, err := prior.Entries(i)
		if err != nil {
			return nil, err
		}
		l.counts = append(l.counts, make([]float64, entries))
		exact := node.Width != nil && *node.Width == reasoner.Width{}
		if !exact && node.Noisy == nil && node.DSm == nil && !slices.Contains(options.Keep, i) {
			t := newTable(prior, i, cmp.Or(options.Strength, 2))
			net.Nodes[i].SetTable(t.points)
			l.tables = append(l.tables, t)
		}
	}
	return l, nil
}

// iterate runs EM until the tables settle. Plain EM is slow where many values are missing,
// so each iteration starts from an extrapolation. If that lowers the objective, the next
// goes back to the last plain result.
func (l *learner) iterate(ctx context.Context) (iterations int, converged bool, err error) {
	var (
		accelerator anderson
		plain       []float64 // the last result
	)
	most := cmp.Or(l.options.Iterations, DefaultIterations)
	for best := math.Inf(-1); iterations < most && !converged; iterations++ {
		objective, err := l.expect(ctx)
		if err != nil {
			return 0, false, err
		}
		if l.options.Progress != nil {
			l.options.Progress()
		}
		if !(objective >= best) {
			accelerator, best = anderson{}, math.Inf(-1)
			l.setRoots(plain)
			continue
		}
		for _, t := range l.tables {
			t.weigh(l.counts[t.node])
		}
		start, gain := l.roots(), 0.0
		for _, t := range l.tables {
			gain += t.maximise(l.counts[t.node])
		}
		plain, best, converged = l.roots(), objective, gain < minGain*float64(l.cases.Count)
		if !converged && iterations+1 < most {
			l.setRoots(accelerator.next(start, plain))
		}
	}
	return iterations, converged, nil
}

// roots returns all tables in the form in which they are extrapolated.
func (l *learner) roots() (all []float64) {
	for _, t := range l.tables {
		all = t.appendRoots(all)
	}
	return all
}

func (l *learner) setRoots(all []float64) {
	for _, t := range l.tables {
		t.setRoots(all[:len(t.points)])
		all = all[len(t.points):]
	}
}

// expect fills the counts under the present tables, and returns what learning
// maximises: the log likelihood, and the prior's part.
func (l *learner) expect(ctx context.Context) (sum float64, err error) {
	for _, t := range l.tables {
		sum += t.logPrior()
	}
	err = l.eachCase(ctx, func(logProbability, repeats float64) { sum += repeats * logProbability })
	return sum, err
}

// measureInformation tells each table how much every case says about it.
func (l *learner) measureInformation(ctx context.Context) error {
	return l.eachCase(ctx, func(_, repeats float64) {
		for _, t := range l.tables {
			t.addInformation(l.counts[t.node], repeats)
			clear(l.counts[t.node])
		}
	})
}

// eachCase clears the counts, then adds to them each possible case with its
// repeats, and calls visit.
func (l *learner) eachCase(ctx context.Context, visit func(logProbability, repeats float64)) error {
	engine, err := reasoner.Compile(l.net, l.options.Engine)
	if err != nil {
		return err
	}
	for _, counts := range l.counts {
		clear(counts)
	}
	l.impossible = nil
	for _, group := range l.alike {
		l.cases.Enter(l.evidence, group[0])
		logProbability, err := engine.AddCounts(l.counts, l.evidence, float64(len(group)))
		if errors.Is(err, reasoner.ErrImpossible) {
			l.impossible = append(l.impossible, group...)
			continue
		} else if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		visit(logProbability, float64(len(group)))
	}
	if len(l.impossible) == l.cases.Count {
		return errors.New("there is no case that the model holds possible")
	}
	return nil
}
