package imprecise

// linearised turns "raise the odds inside/outside above the current ones" into "raise
// inside*gain - outside*loss above 0". That is linear, so each row can be chosen by itself.
type linearised struct{ gain, loss float64 }

// take multiplies a pair of weights by whichever bound raises their value.
func (lin linearised) take(inside, outside, low, high float64) (_, _, value float64) {
	if value = inside*lin.gain - outside*lin.loss; value > 0 {
		low = high
	}
	return inside * low, outside * low, value * low
}

// upwardPass runs the steps from the target to the root, making every choice so as to
// exceed the current odds by as much as possible, and returns the odds that result. Each
// message is a pair, in p.high and p.low: the weight inside the goal's set and
// outside it.
//
// A rough pass may stop far from the root, with odds that are slightly too high.
func (iv *Intervals) upwardPass(g *goal, current odds, rough bool) odds {
	const longPath, checkEvery = 32, 4
	p, lin := iv.plan, linearised{current.outside, current.inside * (1 + margin)}
	s := &p.steps[p.target]
	for x := range s.states {
		iv.inside[x], iv.outside[x] = 0, 1
		if g.contains(x) {
			iv.inside[x], iv.outside[x] = 1, 0
		}
	}
	from := pairs{iv.inside, iv.outside, p.cellStates(s)}
	for taken := 1; ; s, taken = &p.steps[s.parent], taken+1 {
		switch {
		case s.kind == rowStep && s.states == 2:
			iv.upwardStepOfTwo(s, from, lin)
		case s.kind == rowStep && s.states == 3:
			iv.upwardStepOfThree(s, from, lin)
		default:
			iv.upwardStep(s, from, lin)
		}
		inside, outside := s.message(p.high), s.message(p.low)
		if s.parent == none {
			return odds{inside[0], outside[0]}.normalised()
		}
		if rough && taken >= longPath && taken%checkEvery == 0 {
			if highest, settled := settledOdds(inside, outside); settled {
				return highest
			}
		}
		rescale(inside, outside)
		from = pairs{p.high, p.low, p.linkOf(s)}
	}
}

// settledOdds returns the highest odds in a message, and whether the rest are nearly the
// same, as happens once distant causes no longer matter. Later steps only mix the
// entries, so they cannot raise the odds beyond those.
func settledOdds(inside, outside []float64) (highest odds, settled bool) {
	const nearly = 1 + 1e-4
	highest, lowest := odds{0, 1}, odds{1, 0}
	for e := range inside {
		entry := odds{inside[e], outside[e]}.normalised()
		if entry.beats(highest) {
			highest = entry
		}
		if lowest.beats(entry) {
			lowest = entry
		}
		if highest.inside*lowest.outside > highest.outside*lowest.inside*nearly {
			return highest, false
		}
	}
	return highest, true
}

// pairs are the weights that reach a step from the target, and which of them each
// of its cells reads.
type pairs struct {
	inside, outside []float64
	link            []int32
}

// upwardStep is one step of an upward pass.
func (iv *Intervals) upwardStep(s *step, from pairs, lin linearised) {
	p, k := iv.plan, s.states
	inside, outside, values, weights := iv.rowInside[:k], iv.rowOutside[:k], iv.values[:k], iv.weights[:k]
	fill(weights, 1)
	cellLow, cellHigh := s.cells(p.cellLow), s.cells(p.cellHigh)
	for e := range s.size {
		for x, at := range from.link[e*k:][:k] {
			inside[x], outside[x], values[x] = lin.take(from.inside[at], from.outside[at], cellLow[e*k+x], cellHigh[e*k+x])
		}
		if s.kind == rowStep {
			weights = iv.extremeRow(s.source[e], values, 1)
		}
		p.high[s.entry+e], p.low[s.entry+e] = dot(weights, inside), dot(weights, outside)
	}
}

// upwardStepOfTwo is upwardStep for a rowStep over two states, where most of the time goes.
func (iv *Intervals) upwardStepOfTwo(s *step, from pairs, lin linearised) {
	p := iv.plan
	cellLow, cellHigh := s.cells(p.cellLow), s.cells(p.cellHigh)
	inside, outside := s.message(p.high), s.message(p.low)
	for e, row := range s.source {
		a, b := from.link[2*e], from.link[2*e+1]
		inA, outA, valueA := lin.take(from.inside[a], from.outside[a], cellLow[2*e], cellHigh[2*e])
		inB, outB, valueB := lin.take(from.inside[b], from.outside[b], cellLow[2*e+1], cellHigh[2*e+1])
		first, second := iv.extremeOfTwo(row, valueA > valueB)
		inside[e], outside[e] = first*inA+second*inB, first*outA+second*outB
	}
}

// upwardStepOfThree is upwardStep for a rowStep over three states.
func (iv *Intervals) upwardStepOfThree(s *step, from pairs, lin linearised) {
	p := iv.plan
	cellLow, cellHigh := s.cells(p.cellLow), s.cells(p.cellHigh)
	inside, outside := s.message(p.high), s.message(p.low)
	for e, row := range s.source {
		at, low, high := (*[3]int32)(from.link[3*e:]), (*[3]float64)(cellLow[3*e:]), (*[3]float64)(cellHigh[3*e:])
		inA, outA, valueA := lin.take(from.inside[at[0]], from.outside[at[0]], low[0], high[0])
		inB, outB, valueB := lin.take(from.inside[at[1]], from.outside[at[1]], low[1], high[1])
		inC, outC, valueC := lin.take(from.inside[at[2]], from.outside[at[2]], low[2], high[2])
		a, b, c := iv.extremeOfThree(row, valueA, valueB, valueC)
		inside[e], outside[e] = a*inA+b*inB+c*inC, a*outA+b*outB+c*outC
	}
}

// maximiseOdds returns the relaxation's highest odds, held between a floor and a
// ceiling, and how many passes that took. Each pass starts from the odds of the
// last (Dinkelbach's method), and a few reach the optimum itself.
func (iv *Intervals) maximiseOdds(g *goal, floor, ceiling odds, rough bool) (best odds, passes int) {
	const maxPasses = 200
	best = floor
	if ceiling.outside > 0 {
		// A ceiling from another relaxation is close, so start from there.
		if next := iv.upwardPass(g, ceiling, rough); next.beats(best) {
			best = next
		}
		passes++
	}
	for ; passes < maxPasses && ceiling.beats(best); passes++ {
		next := iv.upwardPass(g, best, rough)
		if !next.beats(best) {
			return best, passes + 1
		}
		best = next
	}
	return ceiling, passes
}
