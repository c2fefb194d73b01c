package sumproduct

import (
	"cmp"
	"slices"
)

// assemble lays out the symbols that the results need.
func (t *tracer) assemble(total int32, byWeight []int32) *circuit {
	forward := t.needed(make([]bool, len(t.symbols)), total)
	all := t.needed(slices.Clone(forward), byWeight...)
	c, slots := &circuit{}, make([]int32, len(t.symbols))
	var up, down []int32
	for id, s := range t.symbols {
		switch {
		case id < len(byWeight) || all[id] && s.constant:
			slots[id], c.values = int32(len(c.values)), append(c.values, s.value)
		case forward[id]:
			up = append(up, int32(id))
		case all[id]:
			down = append(down, int32(id))
		}
	}
	c.forward = t.schedule(up, slots, len(c.values))
	c.backward = t.schedule(down, slots, len(c.values)+len(up))
	c.values = slices.Concat(c.values, make([]float64, len(up)+len(down)))
	c.total = slots[total]
	for _, id := range byWeight {
		c.byWeight = append(c.byWeight, slots[id])
	}
	return c
}

// needed marks the given symbols and all that they are made of.
func (t *tracer) needed(marks []bool, results ...int32) []bool {
	for _, id := range results {
		marks[id] = true
	}
	for id := int32(len(marks)) - 1; id >= 0; id-- {
		for _, p := range t.termsOf(id) {
			marks[p.x()], marks[p.y()] = marks[p.x()] || marks[id], marks[p.y()] || marks[id]
		}
	}
	return marks
}

// schedule sorts sums by depth and then by length. That makes long groups, whose
// sums do not wait for each other.
func (t *tracer) schedule(sums, slots []int32, first int) program {
	depth, length := make([]int, len(t.symbols)), 0
	for _, id := range sums {
		for _, p := range t.termsOf(id) {
			depth[id], length = max(depth[id], depth[p.x()]+1, depth[p.y()]+1), length+1
		}
	}
	slices.SortFunc(sums, func(a, b int32) int {
		return cmp.Or(depth[a]-depth[b], len(t.termsOf(a))-len(t.termsOf(b)), int(a-b))
	})
	p := program{first: first, terms: make([]term, 0, length+1)}
	for i, id := range sums {
		terms := t.termsOf(id)
		if n := len(p.groups); n == 0 || int(p.groups[n-1].terms) != len(terms) {
			p.groups = append(p.groups, group{terms: int32(len(terms))})
		}
		p.groups[len(p.groups)-1].sums++
		slots[id] = int32(first + i)
		for _, pair := range terms {
			p.terms = append(p.terms, termOf(slots[pair.x()], slots[pair.y()]))
		}
	}
	p.terms = append(p.terms, 0)
	return p
}
