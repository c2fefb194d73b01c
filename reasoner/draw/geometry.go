package draw

import (
	"math"
	"sort"
)

const (
	cardGap     = 18 // between neighbours in a layer
	waypointGap = 7
	minLayerGap = 56
	maxLayerGap = 240
	goodAspect  = 1.4
)

type point struct{ x, y float64 }

// geometry gives coordinates to layers. It works as if they ran from top to
// bottom; sideways, x and y change places on the way in and out.
type geometry struct {
	*layers
	sideways    bool
	sizes       []point // of each place
	centres     []float64
	tops, feet  []float64 // of each layer
	wide, thick float64
}

// arrange places cards of the given sizes, in the direction that fills a screen
// better.
func arrange(l *layers, cards []point) *geometry {
	down, across := newGeometry(l, cards, false), newGeometry(l, cards, true)
	misfit := func(g *geometry) float64 { return max(g.size().x/goodAspect, g.size().y) }
	if misfit(across) < misfit(down) {
		return across
	}
	return down
}

func newGeometry(l *layers, cards []point, sideways bool) *geometry {
	g := &geometry{layers: l, sideways: sideways, sizes: make([]point, len(l.places)), centres: make([]float64, len(l.places))}
	for i, size := range cards {
		g.sizes[i] = g.turn(size)
	}
	g.spread()
	for _, layer := range l.ranks {
		depth, reach := 0.0, 0.0
		for _, p := range layer {
			depth = max(depth, g.sizes[p].y)
			for _, q := range l.places[p].before {
				reach = max(reach, math.Abs(g.centres[p]-g.centres[q]))
			}
		}
		if len(g.tops) > 0 {
			g.thick += min(max(reach/3, minLayerGap), maxLayerGap)
		}
		g.tops, g.feet, g.thick = append(g.tops, g.thick), append(g.feet, g.thick+depth), g.thick+depth
	}
	return g
}

// turn swaps x and y if the layers run sideways.
func (g *geometry) turn(p point) point {
	if g.sideways {
		return point{p.y, p.x}
	}
	return p
}

func (g *geometry) size() point { return g.turn(point{g.wide, g.thick}) }

// spread sets each place's position along its layer. Round after round it moves each
// towards the mean of its neighbours, keeping their order and gaps, and staying within the
// width of the widest layer.
func (g *geometry) spread() {
	offsets := make([][]float64, len(g.ranks))
	for r, layer := range g.ranks {
		end := 0.0
		for i, p := range layer {
			if i > 0 && g.sizes[p].x > 0 && g.sizes[layer[i-1]].x > 0 {
				end += cardGap
			} else if i > 0 {
				end += waypointGap
			}
			offsets[r], end = append(offsets[r], end+g.sizes[p].x/2), end+g.sizes[p].x
		}
		offsets[r], g.wide = append(offsets[r], end), max(g.wide, end)
	}
	for p := range g.centres {
		g.centres[p] = g.wide / 2
	}
	const rounds = 30
	for range rounds {
		for r, layer := range g.ranks {
			shifts := make([]float64, len(layer))
			for i, p := range layer {
				shifts[i] = meanOf(func(q int) float64 { return g.centres[q] }, g.centres[p], g.places[p].before, g.places[p].after) - offsets[r][i]
			}
			isotonic(shifts)
			for i, p := range layer {
				g.centres[p] = offsets[r][i] + min(max(shifts[i], 0), g.wide-offsets[r][len(layer)])
			}
		}
	}
}

// isotonic replaces values by the nearest non-decreasing sequence. This is isotonic
// regression, by pooling adjacent violators.
func isotonic(values []float64) {
	type pool struct{ sum, count float64 }
	pools := make([]pool, 0, len(values))
	for _, v := range values {
		next := pool{v, 1}
		for n := len(pools) - 1; n >= 0 && pools[n].sum/pools[n].count > next.sum/next.count; n-- {
			next, pools = pool{next.sum + pools[n].sum, next.count + pools[n].count}, pools[:n]
		}
		pools = append(pools, next)
	}
	for _, p := range pools {
		for range int(p.count) {
			values[0], values = p.sum/p.count, values[1:]
		}
	}
}

// corner returns the top left corner of a node's card.
func (g *geometry) corner(node int) point {
	return g.turn(point{g.centres[node] - g.sizes[node].x/2, g.tops[g.places[node].rank]})
}

// route returns an edge as a start, then three points for each Bezier curve, and
// the arrowhead at its end. Curves stay in the gaps between layers.
func (g *geometry) route(edge []int) (path []point, head [3]point) {
	const length, halfWidth = 8, 3.6
	from, last := edge[0], len(edge)-1
	x := g.port(from, edge[1], g.places[from].after)
	path = []point{{x, g.tops[g.places[from].rank] + g.sizes[from].y}}
	for i := 1; i <= last; i++ {
		rank, nextX := g.places[edge[i]].rank, g.centres[edge[i]]
		foot, top := g.feet[rank-1], g.tops[rank]
		if i == last {
			nextX, top = g.port(edge[i], edge[i-1], g.places[edge[i]].before), top-length
			head = [3]point{{nextX - halfWidth, top}, {nextX + halfWidth, top}, {nextX, top + length}}
		}
		middle := (foot + top) / 2
		path = append(path, point{x, foot}, point{x, foot}, point{x, foot}, point{x, middle}, point{nextX, middle}, point{nextX, top})
		x = nextX
	}
	for _, points := range [][]point{path, head[:]} {
		for i := range points {
			points[i] = g.turn(points[i])
		}
	}
	return path, head
}

// port returns where on a card's side the edge to one of its neighbours attaches.
func (g *geometry) port(node, neighbour int, neighbours []int) float64 {
	const widest = 16
	count := float64(len(neighbours))
	at := sort.Search(len(neighbours), func(i int) bool { return g.places[neighbours[i]].position >= g.places[neighbour].position })
	return g.centres[node] + min(widest, 0.8*g.sizes[node].x/count)*(float64(at)-(count-1)/2)
}
