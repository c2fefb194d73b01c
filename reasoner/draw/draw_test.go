package draw

import (
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/imprecise"
	"example.org/edge-agent/reasoner/internal/testnet"
	"example.org/edge-agent/reasoner/metrics"
)

// texts parses a picture and returns what its cards say.
func texts(t *testing.T, net *reasoner.Network, view View) []string {
	t.Helper()
	var svg strings.Builder
	if err := New(net).WriteSVG(&svg, view); err != nil {
		t.Fatal(err)
	}
	var parsed struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &parsed); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "%!") || strings.Contains(svg.String(), "<script") {
		t.Errorf("the picture is malformed:\n%s", &svg)
	}
	return parsed.Texts
}

func TestNamesStayText(t *testing.T) {
	const name, state = `</text><script>`, `"a" & <b> %s`
	net := &reasoner.Network{Name: name + "\x00\xff", Nodes: []reasoner.Node{{Name: name, States: []string{state}}}}
	if got := texts(t, net, View{}); !slices.Equal(got, []string{name, state}) {
		t.Errorf("got %q", got)
	}
}

func TestShowsEveryMetric(t *testing.T) {
	net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "n", States: []string{"s"}}}}
	got := texts(t, net, View{Posteriors: metrics.Posteriors{
		Point:    [][]float64{{0.999999}},
		Interval: [][]imprecise.Bounds{{{Low: 2e-7, High: 1}}},
		DS:       [][]imprecise.Bounds{{{Low: 0.25, High: 0.5, Exact: true}}},
		DSm:      [][]imprecise.Bounds{{{Low: 0, High: 0.0004, Exact: true}}},
		Fuzzy:    [][]reasoner.Triangle{{{Low: 0.113, Centre: 0.989, High: 8.146}}},
	}})
	for _, want := range []string{">0.9999", "2e-7 – 1 *", "0.250 – 0.500", "0 – 0.0004", "0.113, 0.989, 8.15"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
	if New(net).WriteSVG(&strings.Builder{}, View{Posteriors: metrics.Posteriors{Point: [][]float64{{0.5, 0.5}}}}) == nil {
		t.Error("posteriors of another shape were accepted")
	}
}

func TestLongListsKeepTheirLikeliestStates(t *testing.T) {
	net, posterior := &reasoner.Network{Nodes: []reasoner.Node{{Name: "n"}}}, make([]float64, 30)
	for s := range posterior {
		net.Nodes[0].States = append(net.Nodes[0].States, fmt.Sprint("s", s))
	}
	posterior[25] = 1
	if got := texts(t, net, View{Posteriors: metrics.Posteriors{Point: [][]float64{posterior}}}); !slices.Contains(got, "s25") || !slices.Contains(got, "and 23 more") {
		t.Errorf("got %q", got)
	}
}

func TestCardsNeverOverlapAndFollowTheirParents(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 3))
		net, sizes := &reasoner.Network{}, []point{}
		for i := range 1 + r.IntN(30) {
			net.Nodes = append(net.Nodes, reasoner.Node{Parents: r.Perm(i)[:min(i, r.IntN(4))]})
			sizes = append(sizes, point{100 + 200*r.Float64(), 50 + 100*r.Float64()})
		}
		g := arrange(newLayers(net), sizes)
		for a := range sizes {
			at := g.corner(a)
			if at.x < -1e-6 || at.y < -1e-6 || at.x+sizes[a].x > g.size().x+1e-6 || at.y+sizes[a].y > g.size().y+1e-6 {
				t.Errorf("seed %d: card %d is off the page", seed, a)
			}
			for b := range a {
				other := g.corner(b)
				if at.x < other.x+sizes[b].x && other.x < at.x+sizes[a].x && at.y < other.y+sizes[b].y && other.y < at.y+sizes[a].y {
					t.Errorf("seed %d: cards %d and %d overlap", seed, a, b)
				}
				if slices.Contains(net.Nodes[a].Parents, b) && g.turn(other).y >= g.turn(at).y {
					t.Errorf("seed %d: card %d is not after its parent %d", seed, a, b)
				}
			}
		}
	}
}

func TestCrossingsAreCounted(t *testing.T) {
	l, want := newLayers(testnet.Network(100, testnet.Rand(1))), 0
	for _, layer := range l.ranks {
		for i, later := range layer {
			for _, earlier := range layer[:i] {
				want += l.crossed(l.places[earlier].after, l.places[later].after)
			}
		}
	}
	if got := l.crossings(); got != want || want == 0 {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestTooManyLongArcsAreRefused(t *testing.T) {
	net := &reasoner.Network{Nodes: make([]reasoner.Node, 1000)}
	for i := 1; i < len(net.Nodes); i++ {
		net.Nodes[i].Parents = slices.Compact([]int{0, i - 1})
	}
	if err := New(net).WriteSVG(io.Discard, View{}); err == nil || !strings.Contains(err.Error(), "too large to draw") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkDraw(b *testing.B) {
	for _, nodes := range testnet.Sizes {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			net := testnet.Network(nodes, testnet.Rand(1))
			var view View
			for node := range net.Nodes {
				view.Point = append(view.Point, net.Nodes[node].Table[:len(net.Nodes[node].States)])
			}
			for b.Loop() {
				if err := New(net).WriteSVG(io.Discard, view); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func Example() {
	net := &reasoner.Network{Nodes: []reasoner.Node{
		{Name: "rain", States: []string{"yes", "no"}, Table: []float64{0.2, 0.8}},
		{Name: "wet", States: []string{"yes", "no"}, Parents: []int{0}, Table: []float64{0.9, 0.1, 0.1, 0.9}},
	}}
	var svg strings.Builder
	err := New(net).WriteSVG(&svg, View{Posteriors: metrics.Posteriors{Point: [][]float64{{0.2, 0.8}, {0.26, 0.74}}}, Theme: Dark})
	fmt.Println(strings.Contains(svg.String(), ">0.260<"), err)
	// Output: true <nil>
}
