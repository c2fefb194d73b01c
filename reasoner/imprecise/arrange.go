package imprecise

import "slices"

// arrange lists the steps for the included nodes, with their scopes and sizes.
func (p *plan) arrange(o *order) {
	p.steps, p.scopes, p.planned, p.queue = p.steps[:0], p.scopes[:0], p.planned[:0], p.queue[:0]
	p.planSize, p.isLazy = planSize{}, false
	for _, node := range p.members {
		p.queue, p.buckets[node] = append(p.queue, o.rank[node]), none
	}
	slices.Sort(p.queue)
	for i, rank := range p.queue {
		p.queue[i] = o.nodes[rank]
	}
	for _, node := range p.queue {
		v := &p.nodes[node]
		switch {
		case v.state != free:
			p.emit(o, observedStep, node)
		case p.followsParent(o, node):
			p.isLazy = true
			p.emit(o, tableStep, node)
		}
		if v.soft {
			p.emit(o, findingStep, node)
		}
	}
	for _, node := range p.queue {
		switch {
		case p.nodes[node].state != free:
		case p.isLazy && p.followsParent(o, node):
			p.emit(o, bareStep, node)
		default:
			p.emit(o, rowStep, node)
		}
	}
}

// followsParent reports whether a free parent is eliminated before the node. The node's
// table must then be multiplied in early, by a tableStep.
func (p *plan) followsParent(o *order, node int) bool {
	for _, parent := range p.nodes[node].parents {
		if o.rank[parent] < o.rank[node] && p.nodes[parent].state == free {
			return true
		}
	}
	return false
}

// emit adds a step, and leaves its message with the first node of its scope.
func (p *plan) emit(o *order, kind stepKind, node int) {
	at, start := len(p.steps), len(p.scopes)
	p.steps = append(p.steps, step{kind: kind, node: node, states: 1, input: none, sibling: none, parent: none})
	s := &p.steps[at]
	if kind == findingStep || kind == tableStep {
		p.widen(o, start, node)
	}
	if kind != findingStep && kind != bareStep {
		for _, parent := range p.nodes[node].parents {
			if p.nodes[parent].state == free {
				p.widen(o, start, parent)
			}
		}
	}
	if !s.isLookup() {
		s.states, s.input = p.nodes[node].states, p.buckets[node]
		for in := s.input; in != none; in = p.steps[in].sibling {
			p.steps[in].parent = at
			for _, other := range p.steps[in].scope[1:] {
				p.widen(o, start, int(other))
			}
		}
	}
	s.scope = p.scopes[start:]
	size := 1.0
	for _, member := range s.scope {
		size *= float64(p.nodes[member].states)
	}
	s.size = int(min(size, maxCells))
	cells := size * float64(s.states)
	p.cells, p.values, p.widest = p.cells+cells, p.values+size, max(p.widest, cells)
	if len(s.scope) > 0 {
		s.sibling, p.buckets[s.scope[0]] = p.buckets[s.scope[0]], at
	}
}

// widen adds a node to the scope that begins at start.
func (p *plan) widen(o *order, start, node int) {
	at := len(p.scopes)
	for at > start && o.rank[p.scopes[at-1]] > o.rank[node] {
		at--
	}
	if at == start || int(p.scopes[at-1]) != node {
		p.scopes = slices.Insert(p.scopes, at, int32(node))
	}
}

// address gives each step its memory and tells it where to read.
func (p *plan) address() {
	entry, cell, links := 0, 0, p.links
	for i := range p.steps {
		s := &p.steps[i]
		s.entry, s.cell = entry, cell
		entry, cell = entry+s.size, cell+s.size*s.states
		if s.kind != bareStep {
			s.source = p.sources[s.entry:entry]
			p.locate(s)
		}
		for in := s.input; in != none && len(links) >= cell-s.cell; in = p.steps[in].sibling {
			p.steps[in].link = p.connect(links, s, &p.steps[in])
			links = links[cell-s.cell:]
		}
	}
}

// locate fills in a step's source.
func (p *plan) locate(s *step) {
	v := &p.nodes[s.node]
	base, stride, parents := v.table+max(v.state, 0), v.states, v.parents
	if s.kind == findingStep {
		base, parents = v.finding, nil
	}
	p.strides[s.node] = 1
	for _, parent := range slices.Backward(parents) {
		base += max(p.nodes[parent].state, 0) * stride
		p.strides[parent] = int32(stride)
		stride *= p.nodes[parent].states
	}
	s.source[0] = int32(base)
	p.spread(s.source, 1, s.scope)
	p.strides[s.node] = 0
	for _, parent := range v.parents {
		p.strides[parent] = 0
	}
}

// connect returns, in dst, the entry of an input that each of a step's cells
// reads.
func (p *plan) connect(dst []int32, s, in *step) []int32 {
	stride := 1
	for _, member := range in.scope {
		p.strides[member] = int32(stride)
		stride *= p.nodes[member].states
	}
	dst = dst[:s.size*s.states]
	for x := range s.states {
		dst[x] = int32(in.entry + x)
	}
	p.spread(dst, s.states, s.scope)
	for _, member := range in.scope {
		p.strides[member] = 0
	}
	return dst
}

// spread repeats the first offsets of dst for every combination of the scope's
// states, moved by each member's stride.
func (p *plan) spread(dst []int32, filled int, scope []int32) {
	for _, member := range scope {
		end, stride := filled*p.nodes[member].states, p.strides[member]
		rest := dst[filled:end]
		for i, offset := range dst[:len(rest)] {
			rest[i] = offset + stride
		}
		filled = end
	}
}

// linkOf returns an input's link, which may be valid only until the next call.
func (p *plan) linkOf(in *step) []int32 {
	if in.link != nil {
		return in.link
	}
	return p.connect(p.index, &p.steps[in.parent], in)
}

// cellStates returns the state of a step's node in each cell, valid until the next
// call of this or of linkOf.
func (p *plan) cellStates(s *step) []int32 {
	return p.connect(p.index, s, &step{})
}

func (s *step) message(messages []float64) []float64 { return messages[s.entry:][:s.size] }
func (s *step) cells(cells []float64) []float64      { return cells[s.cell:][:s.size*s.states] }
