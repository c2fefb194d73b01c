package metrics

import (
	"fmt"
	"math"
	"slices"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/casefile"
	"example.org/edge-agent/reasoner/imprecise"
)

// MaxSteps is the most that one metric's outer bounds may cost for one case, which is
// several seconds. It does not hold for a question about a single node.
const MaxSteps = 3e9

// Options say what to compute.
type Options struct {
	Metrics []Metric // in the order of [All]
	Nodes   []int    // whose posteriors are wanted; nil for all
	// MaxMemory limits each metric. It and Queries are as in [reasoner.Options], and
	// Work as in [imprecise.Options].
	MaxMemory     int64
	Queries, Work int
}

// Engine computes posteriors in the chosen metrics, for one goroutine at a time.
//
// A metric in which the tables are precise has the point metric's answers, and gets an
// engine of its own only when an interval finding calls for one.
type Engine struct {
	// Posteriors are those of the last Update, for the chosen nodes. They are read-only.
	Posteriors

	net       *reasoner.Network
	options   Options
	point     *reasoner.Engine
	bounded   [Count]boundsEngine
	fuzzy     *imprecise.Fuzzy
	workspace imprecise.Workspace
	precise   [Count]bool
	dsmIsDS   bool
	names     casefile.Names // made when first needed
}

// boundsEngine is what the interval, DS and DSm engines have in common.
type boundsEngine interface {
	Update(*reasoner.Evidence) error
	Cost(node int) float64
	Posterior(node int) []imprecise.Bounds
}

// dsmEngine fits a DSm engine to boundsEngine, by leaving out the optional sources of its Update.
type dsmEngine struct{ *imprecise.DSm }

func (d dsmEngine) Update(evidence *reasoner.Evidence) error { return d.DSm.Update(evidence) }

// Compile prepares an engine for a network.
func Compile(net *reasoner.Network, options Options) (*Engine, error) {
	point, err := reasoner.Compile(net, reasoner.Options{MaxMemory: options.MaxMemory, Queries: options.Queries})
	if err != nil {
		return nil, err
	}
	e := &Engine{net: net, options: options, point: point}
	if options.Nodes == nil {
		for node := range net.Nodes {
			e.options.Nodes = append(e.options.Nodes, node)
		}
	}
	e.findPreciseMetrics()
	for _, m := range options.Metrics {
		e.allocate(m)
		if err := e.prepare(m, !e.precise[m]); err != nil {
			return nil, fmt.Errorf("%s metric: %w", m, err)
		}
	}
	return e, nil
}

// findPreciseMetrics finds the metrics that cannot differ from another on this network.
func (e *Engine) findPreciseMetrics() {
	var widened, discounted, overlapping bool
	for i := range e.net.Nodes {
		node, width := &e.net.Nodes[i], e.net.WidthOf(i)
		own := node.Interval != nil || node.Mass != nil || node.Fuzzy != nil
		widened = widened || own || width.Radius > 0 || width.Odds > 1
		discounted = discounted || own || width.Discount > 0
		overlapping = overlapping || node.DSm != nil || len(node.Overlaps) > 0
	}
	e.precise = [Count]bool{Point: true, Interval: !widened, DS: !discounted, DSm: !discounted && !overlapping, Fuzzy: !widened}
	e.dsmIsDS = !overlapping && slices.Contains(e.options.Metrics, DS)
}

func (e *Engine) allocate(m Metric) {
	switch nodes := len(e.net.Nodes); {
	case m == Point:
		for node := range nodes {
			e.Point = append(e.Point, e.point.Posterior(node))
		}
	case m == Fuzzy:
		e.Fuzzy = make([][]reasoner.Triangle, nodes)
	case m == DSm && e.dsmIsDS:
		e.DSm = e.DS
	default:
		*e.bounds(m) = make([][]imprecise.Bounds, nodes)
	}
}

// prepare gives a metric its own engine, if one is needed and there is none.
func (e *Engine) prepare(m Metric, needed bool) (err error) {
	var engine boundsEngine
	switch options := (imprecise.Options{MaxMemory: e.options.MaxMemory, Work: e.options.Work, Workspace: &e.workspace}); {
	case !needed || e.bounded[m] != nil:
		return nil
	case m == Interval:
		engine, err = imprecise.NewIntervals(e.net, options)
	case m == DS:
		engine, err = imprecise.NewDS(e.net, options)
	case m == DSm && !e.dsmIsDS:
		var dsm dsmEngine
		dsm.DSm, err = imprecise.NewDSm(e.net, options)
		engine = dsm
	case m == Fuzzy && e.fuzzy == nil:
		e.fuzzy, err = imprecise.NewFuzzy(e.net, options)
	}
	if err == nil {
		e.bounded[m] = engine
	}
	return err
}

// Nodes returns the chosen nodes.
func (e *Engine) Nodes() []int { return e.options.Nodes }

// LogEvidence returns the natural log of the evidence's probability in the point
// metric. It is not known if only imprecise tables allow the evidence.
func (e *Engine) LogEvidence() (logProbability float64, known bool) {
	return e.point.LogEvidence(), !math.IsNaN(e.point.LogEvidence())
}

// Update computes the posteriors. The error is a [*reasoner.ImpossibleError] if one of
// the metrics rules the evidence out.
func (e *Engine) Update(evidence *reasoner.Evidence) error {
	impossible := e.point.Update(evidence)
	hasIntervalFinding := slices.ContainsFunc(evidence.Nodes(), func(node int) bool { return evidence.Kind(node) == reasoner.IntervalFinding })
	for _, m := range e.options.Metrics {
		var err error
		switch {
		case m == DSm && e.dsmIsDS:
		case m != Point && (hasIntervalFinding || !e.precise[m]):
			err = e.compute(m, evidence)
		case impossible != nil:
			err = impossible
		case m != Point:
			e.copyPoints(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyPoints answers for a metric whose tables are precise, with bounds of no width.
func (e *Engine) copyPoints(m Metric) {
	for _, node := range e.options.Nodes {
		if m == Fuzzy {
			e.Fuzzy[node] = e.Fuzzy[node][:0]
			for _, p := range e.point.Posterior(node) {
				e.Fuzzy[node] = append(e.Fuzzy[node], reasoner.Triangle{Low: p, Centre: p, High: p})
			}
			continue
		}
		row := &(*e.bounds(m))[node]
		*row = (*row)[:0]
		for _, p := range e.point.Posterior(node) {
			*row = append(*row, imprecise.Bounds{Low: p, High: p, Exact: true})
		}
	}
}

func (e *Engine) compute(m Metric, evidence *reasoner.Evidence) error {
	if err := e.prepare(m, true); err != nil {
		return fmt.Errorf("%s metric: %w", m, err)
	}
	if m == Fuzzy {
		return e.computeFuzzy(evidence)
	}
	engine, table, nodes := e.bounded[m], *e.bounds(m), e.options.Nodes
	if err := engine.Update(evidence); err != nil {
		return err
	}
	for i, steps := 0, 0.0; i < len(nodes) && len(nodes) > 1; i++ {
		if steps += engine.Cost(nodes[i]); steps > MaxSteps {
			return fmt.Errorf("%s metric: bounds on %d nodes would take over %.2g steps; query fewer nodes, or use the point or fuzzy metric", m, len(nodes), MaxSteps)
		}
	}
	for _, node := range nodes {
		table[node] = append(table[node][:0], engine.Posterior(node)...)
	}
	return nil
}

func (e *Engine) computeFuzzy(evidence *reasoner.Evidence) error {
	if err := e.fuzzy.Update(evidence); err != nil {
		return err
	}
	for _, node := range e.options.Nodes {
		e.Fuzzy[node] = append(e.Fuzzy[node][:0], e.fuzzy.Posterior(node)...)
	}
	return nil
}
