package imprecise

// searchStack is the room, in numbers, for undoing the search's choices.
const searchStack = 1 << 11

// search is the state of a branch and bound. The optimum lies at a vertex of every row's
// intervals. The search fixes rows one after another, and leaves a branch as soon as the
// relaxation shows that it cannot beat the best found. With every row fixed, the
// relaxation is exact.
type search struct {
	work    int // left
	stalled bool
	stack   []float64
}

// freeRow is a row, or a single entry of a lookup, that is not yet fixed.
type freeRow struct{ step, entry int }

// optimise finds each goal's bound, exactly if the work allows.
func (iv *Intervals) optimise(goals []goal) {
	open := iv.countFreeRows()
	if open == 0 {
		for i := range goals {
			goals[i].bound, goals[i].exact = goals[i].attained, true
		}
		return
	}
	for _, a := range anchorings {
		iv.boundMessages(a)
		for i := range goals {
			goals[i].bound, _ = iv.maximiseOdds(&goals[i], goals[i].attained, goals[i].bound, true)
		}
	}
	// The way down to a single vertex tries each free row both ways, at about this many passes a row.
	const passes = 8
	descent := float64(open) * passes * float64(iv.plan.effort())
	left := iv.work
	for i := range goals {
		g, share := &goals[i], left/(len(goals)-i)
		g.exact = !g.bound.beats(g.attained)
		if g.exact || iv.plan.isLazy || descent > float64(share) {
			continue
		}
		iv.search.work, iv.search.stalled = share, false
		g.bound = iv.branch(g, freeRow{}, g.bound)
		g.exact = !iv.search.stalled || !g.bound.beats(g.attained)
		left -= share - iv.search.work
	}
}

func (iv *Intervals) countFreeRows() (count int) {
	for k, found := iv.nextFreeRow(freeRow{}); found; k, found = iv.nextFreeRow(freeRow{k.step, k.entry + 1}) {
		count++
		if iv.work == 0 {
			break
		}
	}
	return count
}

// nextFreeRow returns the first free row from k on.
func (iv *Intervals) nextFreeRow(k freeRow) (freeRow, bool) {
	for ; k.step < len(iv.plan.steps); k = (freeRow{step: k.step + 1}) {
		s := &iv.plan.steps[k.step]
		for ; k.entry < len(s.source); k.entry++ {
			low, high := iv.row(int(s.source[k.entry]), s.states)
			for x := range low {
				if low[x] < high[x] {
					return k, true
				}
			}
		}
	}
	return k, false
}

// relax bounds a goal under the choices made so far.
func (iv *Intervals) relax(g *goal, ceiling odds) odds {
	for _, a := range [...]anchoring{anchorAll, anchorNothing} {
		if !ceiling.beats(g.attained) {
			break
		}
		iv.boundMessages(a)
		var passes int
		ceiling, passes = iv.maximiseOdds(g, g.attained, ceiling, false)
		iv.search.work -= (2 + passes) * iv.plan.effort()
	}
	return ceiling
}

// branch searches the free rows from k on, given the relaxation's bound. It returns
// odds that nothing in this branch beats, and no less than those attained.
func (iv *Intervals) branch(g *goal, k freeRow, bound odds) odds {
	k, found := iv.nextFreeRow(k)
	if !found {
		g.attained = bound
		return bound
	}
	s, stack := &iv.plan.steps[k.step], iv.search.stack
	low, high := iv.row(int(s.source[k.entry]), s.states)
	ways := max(s.states, 2)
	if iv.search.work <= 0 || len(stack)+2*(s.states+ways) > cap(stack) {
		iv.search.stalled = true
		return bound
	}
	saved := append(append(stack, low...), high...)[len(stack):]
	iv.search.stack = stack[:len(stack)+len(saved)+2*ways]
	bounds := iv.search.stack[len(stack)+len(saved):]
	for way := range ways {
		var b odds
		if fixAtVertex(low, high, way) {
			b = iv.relax(g, bound)
			restore(low, high, saved)
		}
		bounds[2*way], bounds[2*way+1] = b.inside, b.outside
	}
	result := g.attained
	for {
		way, b := takeBest(bounds, g.attained)
		if way == none {
			break
		}
		fixAtVertex(low, high, way)
		if b = iv.branch(g, k, b); b.beats(result) {
			result = b
		}
		restore(low, high, saved)
	}
	iv.search.stack = stack
	return result
}

// takeBest removes the most promising way, if it can beat the floor.
func takeBest(bounds []float64, floor odds) (way int, best odds) {
	way, best = none, floor
	for w := range len(bounds) / 2 {
		if b := (odds{bounds[2*w], bounds[2*w+1]}); b.beats(best) {
			way, best = w, b
		}
	}
	if way != none {
		bounds[2*way], bounds[2*way+1] = 0, 0
	}
	return way, best
}

// fixAtVertex narrows a free row in one way, if that way exists. A single entry goes to
// either end. In a row, one state takes all that it can; doing so for state after
// state, in every order, reaches every vertex.
func fixAtVertex(low, high []float64, way int) bool {
	switch {
	case len(low) == 1 && way == 0:
		high[0] = low[0]
	case len(low) == 1:
		low[0] = high[0]
	case len(low) == 2:
		low[way], high[1-way] = high[way], low[1-way]
	case low[way] < high[way]:
		low[way] = high[way]
		tighten(low, high)
	default:
		return false
	}
	return true
}

func restore(low, high, saved []float64) {
	copy(low, saved)
	copy(high, saved[len(low):])
}
