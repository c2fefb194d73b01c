package draw

import (
	"cmp"
	"slices"

	"example.org/edge-agent/reasoner"
)

// layers is a layered drawing without coordinates. Its places are the network's
// nodes, followed by waypoints where an edge passes through a layer.
type layers struct {
	places []place
	ranks  [][]int // the places in each layer, in order
	edges  [][]int // the places along each edge
}

// place is a node or a waypoint: its layer (rank), and its position in that layer.
type place struct {
	rank, position int
	before, after  []int // neighbours; at last in the order of their layers
}

// MaxPlaces limits a picture. Each node counts, and each layer that an arc passes
// through.
const MaxPlaces = 200_000

// newLayers returns nil if there would be more than MaxPlaces.
func newLayers(net *reasoner.Network) *layers {
	ranks, places := rankNodes(net), len(net.Nodes)
	for child := 0; child < len(ranks) && places <= MaxPlaces; child++ {
		for _, parent := range net.Nodes[child].Parents {
			places += ranks[child] - ranks[parent] - 1
		}
	}
	if places > MaxPlaces {
		return nil
	}
	l := &layers{places: make([]place, 0, places)}
	for _, rank := range ranks {
		l.add(rank)
	}
	for child := range net.Nodes {
		for _, parent := range net.Nodes[child].Parents {
			path := []int{parent}
			for rank := l.places[parent].rank + 1; rank < l.places[child].rank; rank++ {
				path = append(path, l.add(rank))
			}
			path = append(path, child)
			for i, to := range path[1:] {
				l.places[path[i]].after = append(l.places[path[i]].after, to)
				l.places[to].before = append(l.places[to].before, path[i])
			}
			l.edges = append(l.edges, path)
		}
	}
	l.reduceCrossings()
	return l
}

// rankNodes puts each node just after its last parent, and then moves it up to
// its first child if that shortens its edges.
func rankNodes(net *reasoner.Network) []int {
	order, ranks, children := net.Order(), make([]int, len(net.Nodes)), make([][]int, len(net.Nodes))
	for _, node := range order {
		for _, parent := range net.Nodes[node].Parents {
			ranks[node], children[parent] = max(ranks[node], ranks[parent]+1), append(children[parent], node)
		}
	}
	for _, node := range slices.Backward(order) {
		if len(children[node]) > len(net.Nodes[node].Parents) {
			ranks[node] = ranks[slices.MinFunc(children[node], func(a, b int) int { return ranks[a] - ranks[b] })] - 1
		}
	}
	return ranks
}

func (l *layers) add(rank int) int {
	for len(l.ranks) <= rank {
		l.ranks = append(l.ranks, nil)
	}
	l.places = append(l.places, place{rank: rank, position: len(l.ranks[rank])})
	l.ranks[rank] = append(l.ranks[rank], len(l.places)-1)
	return len(l.places) - 1
}

// reduceCrossings sorts each layer by the mean position of its neighbours, down the
// layers and up again, and keeps the order with the fewest crossings.
func (l *layers) reduceCrossings() {
	const sweeps = 24
	best, fewest := slices.Clone(l.places), l.crossings()
	mean := make([]float64, len(l.places))
	for sweep := 0; sweep < sweeps && fewest > 0; sweep++ {
		for r := range l.ranks {
			side := func(p int) []int { return l.places[p].before }
			if sweep%2 == 1 {
				r, side = len(l.ranks)-1-r, func(p int) []int { return l.places[p].after }
			}
			layer, last := l.ranks[r], 0.0
			for _, p := range layer {
				// A place with no neighbour on this side stays by the one before it.
				last = meanOf(func(q int) float64 { return float64(l.places[q].position) }, last, side(p))
				mean[p] = last
			}
			slices.SortStableFunc(layer, func(a, b int) int { return cmp.Compare(mean[a], mean[b]) })
			for i, p := range layer {
				l.places[p].position = i
			}
			l.transpose(layer)
		}
		if count := l.crossings(); count < fewest {
			copy(best, l.places)
			fewest = count
		}
	}
	l.places = best
	for p, at := range best {
		l.ranks[at.rank][at.position] = p
		for _, neighbours := range [2][]int{at.before, at.after} {
			slices.SortFunc(neighbours, func(a, b int) int { return best[a].position - best[b].position })
		}
	}
}

// meanOf returns the mean value of the listed places, or otherwise if there are none.
func meanOf(value func(place int) float64, otherwise float64, lists ...[]int) float64 {
	sum, count := 0.0, 0
	for _, places := range lists {
		for _, p := range places {
			sum, count = sum+value(p), count+1
		}
	}
	if count == 0 {
		return otherwise
	}
	return sum / float64(count)
}

// transpose swaps neighbours in a layer where that undoes crossings.
func (l *layers) transpose(layer []int) {
	const hubs = 1 << 12 // pairs of edges that are too many to compare
	for i := 1; i < len(layer); i++ {
		a, b := &l.places[layer[i-1]], &l.places[layer[i]]
		if len(a.before)*len(b.before)+len(a.after)*len(b.after) > hubs {
			continue
		}
		if l.crossed(a.before, b.before)+l.crossed(a.after, b.after) > l.crossed(b.before, a.before)+l.crossed(b.after, a.after) {
			a.position, b.position, layer[i-1], layer[i] = b.position, a.position, layer[i], layer[i-1]
		}
	}
}

// crossed counts the crossings between the edges from an earlier place and from a
// later one, given their other ends.
func (l *layers) crossed(earlier, later []int) (count int) {
	for _, a := range earlier {
		for _, b := range later {
			if l.places[a].position > l.places[b].position {
				count++
			}
		}
	}
	return count
}

// crossings counts, for each edge, the earlier ones that end further on. A Fenwick tree
// keeps how many have ended at each position, from the far end of the next layer.
func (l *layers) crossings() (count int) {
	for r, next := range l.ranks[1:] {
		ended := make([]int, len(next)+1)
		for _, p := range l.ranks[r] {
			for _, q := range l.places[p].after {
				for i := len(next) - l.places[q].position - 1; i > 0; i -= i & -i {
					count += ended[i]
				}
			}
			for _, q := range l.places[p].after {
				for i := len(next) - l.places[q].position; i < len(ended); i += i & -i {
					ended[i]++
				}
			}
		}
	}
	return count
}
