package heat

import (
	"math"

	"example.org/edge-agent/frame"
)

const (
	// People are found in cells, of which the longer side has at most this many.
	maxCells = 80
	// A reading outside these limits is a fault. Hotter things are clipped,
	// so that a hot drink counts for no more than a face.
	coldest, hottest frame.Celsius = -60, 500
	clipAt           frame.Celsius = 42
	// Sums of equal readings differ by less than this.
	rounding frame.Celsius = 1e-3
)

// usable is false for NaN too.
func usable(pixel frame.Celsius) bool { return pixel > coldest && pixel < hottest }

// grid averages frames into cells, over space and over the time between looks.
type grid struct {
	width, height int // cells
	bin           int // pixels along a cell's side
	sums          []frame.Celsius
	counts        []int32
	added         int             // pixels since the last look
	cells         []frame.Celsius // the latest look
	changed       bool            // whether it differs from the one before
}

func newGrid(width, height int) *grid {
	bin := min((max(width, height)+maxCells-1)/maxCells, width, height)
	g := &grid{width: width / bin, height: height / bin, bin: bin}
	n := g.width * g.height
	g.sums, g.counts, g.cells = make([]frame.Celsius, n), make([]int32, n), make([]frame.Celsius, n)
	return g
}

func (g *grid) add(image *frame.Thermal) {
	g.added += len(g.cells) * g.bin * g.bin
	for y := range g.height * g.bin {
		row := image.Pixels[y*image.Width:][:g.width*g.bin]
		sums, counts := g.sums[y/g.bin*g.width:][:g.width], g.counts[y/g.bin*g.width:][:g.width]
		for column := range g.bin {
			for x := range sums {
				switch pixel := row[x*g.bin+column]; {
				case pixel > coldest && pixel < clipAt:
					sums[x] += pixel
					counts[x]++
				case usable(pixel):
					sums[x] += clipAt
					counts[x]++
				}
			}
		}
	}
}

// look turns the frames so far into cells, and returns the share of their
// pixels that saw anything. A flat image, as from a shutter or a stuck bus, saw nothing.
func (g *grid) look() (seen float64) {
	live, pixels, added, varied := 0, 0, g.added, false
	var last frame.Celsius
	g.changed = false
	for i, count := range g.counts {
		if count > 0 {
			mean := g.sums[i] / frame.Celsius(count)
			varied = varied || live > 0 && abs(mean-last) > rounding
			g.changed = g.changed || abs(mean-g.cells[i]) > rounding
			g.cells[i], last = mean, mean
			live, pixels = live+1, pixels+int(count)
		}
	}
	if live > 0 && live < len(g.cells) {
		g.patch()
	}
	g.added = 0
	clear(g.sums)
	clear(g.counts)
	if !varied {
		return 0
	}
	return float64(pixels) / float64(added)
}

// patch gives each cell that saw nothing the value of the last that did.
func (g *grid) patch() {
	source := 0
	for g.counts[source] == 0 {
		source++
	}
	for i, count := range g.counts {
		if count > 0 {
			source = i
		}
		g.cells[i] = g.cells[source]
	}
}

func abs(t frame.Celsius) frame.Celsius {
	return frame.Celsius(math.Float32frombits(math.Float32bits(float32(t)) &^ (1 << 31)))
}

// gap returns how far apart two places are.
func gap(a, b int) int { return max(a-b, b-a) }
