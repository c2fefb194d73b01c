package sumproduct

import (
	"math"
	"slices"
)

// dense runs a plan on tables that hold only the live states of one case. A
// finding thus shrinks every table that has its variable.
type dense struct {
	*plan
	contractor
	weights []float64
	sources []source // of each leaf
	arena   []float64
	spare   []float64
	tables  [][]float64 // in the arena: values after up, derivatives after down
	slow    []digit     // for locate and nextRun
	picked  []int       // for choose: an index into each variable's live states
}

// source is where a leaf's entries come from.
type source struct {
	table []float64
	dims  []dimension // in the order of the leaf's scope; then the fixed variables
}

type dimension struct{ variable, stride int }

func newDense(p *plan) *dense {
	d := &dense{
		plan:       p,
		contractor: newContractor(p.blockCapacity()),
		weights:    make([]float64, p.starts[len(p.sizes)]),
		arena:      make([]float64, int(p.entries)),
		spare:      make([]float64, int(p.scratch)),
		tables:     make([][]float64, len(p.scopes)),
		slow:       make([]digit, 0, maxAxes),
		sources:    make([]source, 0, p.leaves()),
		picked:     make([]int, len(p.sizes)),
	}
	for _, f := range p.factors {
		d.addSource(f)
	}
	for v := range p.sizes {
		d.addSource(Factor{[]int{v}, d.weights[p.starts[v]:p.starts[v+1]]})
	}
	return d
}

func (d *dense) addSource(f Factor) {
	scope, stride := d.scopes[len(d.sources)], 1
	dims := make([]dimension, len(scope), len(f.Variables))
	for _, v := range slices.Backward(f.Variables) {
		if at := slices.Index(scope, v); at >= 0 {
			dims[at] = dimension{v, stride}
		} else {
			dims = append(dims, dimension{v, stride})
		}
		stride *= d.sizes[v]
	}
	d.sources = append(d.sources, source{f.Table, dims})
}

// up computes every table from the weights, and returns the total.
func (d *dense) up(in *semiring) float64 {
	d.in = in
	if !d.narrow(d.weights, d.starts) {
		return in.zero
	}
	free := d.arena
	for i := range d.steps {
		s := &d.steps[i]
		entries := d.layOut(s, d.live)
		for role, table := range s.tables {
			if role == result || table < len(d.sources) {
				d.tables[table], free = free[:entries[role]], free[entries[role]:]
			}
			if table < len(d.sources) {
				d.load(table)
			}
		}
		d.contract(d.tables[s.tables[result]], d.tables[s.tables[left]], d.tables[s.tables[right]], result, left, right)
	}
	return d.total()
}

func (d *dense) total() float64 { return d.tables[len(d.tables)-1][0] }

// load copies a leaf's live entries.
func (d *dense) load(leaf int) {
	table, from := d.tables[leaf], d.sources[leaf].table
	run := d.locate(leaf)
	for at := 0; at < len(table); at += len(run) {
		into, from := table[at:][:len(run)], from[d.nextRun():]
		for i := range into {
			into[i] = from[run[i].x]
		}
	}
	if d.in != linear {
		for i, x := range table {
			table[i] = math.Log(x)
		}
	}
}

// locate lists where a leaf's live entries lie in its source. They come in runs:
// the result has the offsets within a run, and nextRun gives each run's start.
func (d *dense) locate(leaf int) []offsets {
	d.slow = d.slow[:0]
	run, wanted := d.kept[:1], blockLength(len(d.tables[leaf]))
	run[0] = offsets{}
	for _, dim := range d.sources[leaf].dims {
		live := d.live[dim.variable]
		if len(live) > 1 && len(run) >= wanted {
			d.slow = append(d.slow, digit{dim.stride, live, 0})
			continue
		}
		size := len(run)
		run = run[:size*len(live)]
		for k, s := range slices.Backward(live) {
			into, shift := run[k*size:][:size], int(s)*dim.stride
			for i := range into {
				into[i].x = run[i].x + shift
			}
		}
	}
	return run
}

// digit is one place of the counter that walks a leaf's runs.
type digit struct {
	stride int
	live   []int32
	at     int
}

func (d *dense) nextRun() (start int) {
	carry := true
	for i := range d.slow {
		w := &d.slow[i]
		start += int(w.live[w.at]) * w.stride
		if carry {
			w.at++
			if carry = w.at == len(w.live); carry {
				w.at = 0
			}
		}
	}
	return start
}

// down replaces each table by the total's derivative by it. It leaves the factors
// out unless they are asked for.
func (d *dense) down(factors bool) {
	unwanted := len(d.factors)
	if factors {
		unwanted = 0
	}
	d.tables[len(d.tables)-1][0] = d.in.one
	for i := len(d.steps) - 1; i >= 0; i-- {
		s := &d.steps[i]
		entries := d.layOut(s, d.live)
		small, large := left, right
		if entries[small] > entries[large] {
			small, large = large, small
		}
		above, smaller, larger := d.tables[s.tables[result]], d.tables[s.tables[small]], d.tables[s.tables[large]]
		var held []float64 // since each derivative needs the other operand's value
		if s.tables[small] >= unwanted {
			held = d.spare[:len(smaller)]
			d.contract(held, above, larger, small, result, large)
		}
		if s.tables[large] >= unwanted {
			d.contract(larger, above, smaller, large, result, small)
		}
		copy(smaller, held)
	}
}

// stateShares stores each state's share of the total in dst, after down. A pass in
// logarithms divides them by the total, whose log is given.
func (d *dense) stateShares(dst []float64, logTotal float64) {
	clear(dst)
	for v, live := range d.live {
		start := d.starts[v]
		for i, derivative := range d.tables[len(d.factors)+v] {
			at := start + int(live[i])
			if d.in == linear {
				dst[at] = d.weights[at] * derivative
			} else {
				dst[at] = math.Exp(math.Log(d.weights[at]) + derivative - logTotal)
			}
		}
	}
}

// addShares adds weight times each entry's share of the total, after down.
func (d *dense) addShares(counts []float64, factor int, weight, total float64) {
	table, from := d.tables[factor], d.sources[factor].table
	run := d.locate(factor)
	for derivatives := range slices.Chunk(table, len(run)) {
		start := d.nextRun()
		for i, derivative := range derivatives {
			at := start + run[i].x
			if d.in == linear {
				counts[at] += weight * (from[at] * derivative / total)
			} else {
				counts[at] += weight * math.Exp(math.Log(from[at])+derivative-total)
			}
		}
	}
}
