package sumproduct

import "slices"

// domains lists the states that each variable may still have. A state dies when a
// finding excludes it, or when all entries of some factor that have it are zero or
// have another dead state. In networks with many zeros that reaches far beyond the
// observed variables.
type domains struct {
	live        [][]int32
	possible    [][]int32 // the live states before any finding
	constraints []constraint
	watchers    [][]int32 // the constraints on each variable
	pending     []int32
	valid       []uint64
}

// constraint is where a factor is not zero. Its bit sets have a bit for each such
// entry, as in the compact-table algorithm (Demeulenaere and others, 2016).
type constraint struct {
	variables []int
	words     int
	having    [][]uint64 // for each variable and state in turn: the entries with it
	pending   bool
}

func newDomains(sizes []int, factors []Factor) *domains {
	d := &domains{live: make([][]int32, len(sizes)), watchers: make([][]int32, len(sizes))}
	for v, size := range sizes {
		for s := range size {
			d.live[v] = append(d.live[v], int32(s))
		}
	}
	words := 0
	for _, f := range factors {
		if c, useful := newConstraint(sizes, f); useful {
			for _, v := range f.Variables {
				d.watchers[v] = append(d.watchers[v], int32(len(d.constraints)))
			}
			d.constraints, words = append(d.constraints, c), max(words, c.words)
		}
	}
	d.valid, d.pending = make([]uint64, words), make([]int32, 0, len(d.constraints))
	for v := range sizes {
		d.enqueue(v)
	}
	d.propagate()
	for _, states := range d.live {
		d.possible = append(d.possible, slices.Clone(states))
	}
	return d
}

// newConstraint declines a factor without zeros, or whose sets would outgrow it.
func newConstraint(sizes []int, f Factor) (c constraint, useful bool) {
	entries, states := 0, 0
	for _, x := range f.Table {
		if x != 0 {
			entries++
		}
	}
	for _, v := range f.Variables {
		states += sizes[v]
	}
	c = constraint{variables: f.Variables, words: (entries + 63) / 64}
	if entries == len(f.Table) || c.words > 1+len(f.Table)/states {
		return c, false
	}
	for _, v := range f.Variables {
		c.having = append(c.having, make([]uint64, sizes[v]*c.words))
	}
	bit := 0
	for at, x := range f.Table {
		if x == 0 {
			continue
		}
		for i, v := range slices.Backward(f.Variables) {
			c.having[i][at%sizes[v]*c.words+bit/64] |= 1 << (bit % 64)
			at /= sizes[v]
		}
		bit++
	}
	return c, true
}

func (d *domains) bytes() (bytes float64) {
	const perConstraint, perVariable = 80, 40
	for _, c := range d.constraints {
		bytes += perConstraint
		for _, sets := range c.having {
			bytes += perVariable + bytesOf[uint64](float64(len(sets)))
		}
	}
	return bytes
}

// narrow finds the live states for the weights. It reports whether every variable
// still has one.
func (d *domains) narrow(weights []float64, starts []int) bool {
	for v, states := range d.possible {
		live, own := d.live[v][:0], weights[starts[v]:]
		for _, s := range states {
			if own[s] != 0 {
				live = append(live, s)
			}
		}
		if d.live[v] = live; len(live) < len(states) {
			d.enqueue(v)
		}
	}
	d.propagate()
	return !slices.ContainsFunc(d.live, func(states []int32) bool { return len(states) == 0 })
}

func (d *domains) enqueue(v int) {
	for _, i := range d.watchers[v] {
		if c := &d.constraints[i]; !c.pending {
			c.pending, d.pending = true, append(d.pending, i)
		}
	}
}

func (d *domains) propagate() {
	for len(d.pending) > 0 {
		c := &d.constraints[d.pending[len(d.pending)-1]]
		d.pending = d.pending[:len(d.pending)-1]
		d.revise(c)
		c.pending = false
	}
}

// revise drops the states that are in none of a constraint's valid entries.
func (d *domains) revise(c *constraint) {
	valid := d.valid[:c.words]
	for w := range valid {
		valid[w] = ^uint64(0)
	}
	for i, v := range c.variables {
		having, live := c.having[i], d.live[v]
		if len(live)*c.words == len(having) {
			continue
		}
		for w := range valid {
			var union uint64
			for _, s := range live {
				union |= having[int(s)*c.words+w]
			}
			valid[w] &= union
		}
	}
	for i, v := range c.variables {
		live := d.live[v][:0]
		for _, s := range d.live[v] {
			if intersect(valid, c.having[i][int(s)*c.words:]) {
				live = append(live, s)
			}
		}
		if len(live) < len(d.live[v]) {
			d.live[v] = live
			d.enqueue(v)
		}
	}
}

func intersect(a, b []uint64) bool {
	for w, bits := range a {
		if bits&b[w] != 0 {
			return true
		}
	}
	return false
}
