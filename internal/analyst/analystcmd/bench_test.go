package analystcmd

import (
	"slices"
	"testing"
)

var kept []byte

func TestRunsWholeRoundsAndCountsAllocations(t *testing.T) {
	const inputs = 1000 // so that other goroutines' allocations are rounded away
	runs := make([]int, inputs)
	timing := timeRounds(inputs, 0, func(i int) { runs[i], kept = runs[i]+1, make([]byte, 64+i%2) })
	if slices.Min(runs) != 2 || slices.Max(runs) != 2 || timing.Runs != inputs || timing.Allocs != 1 || timing.Median > timing.P99 {
		t.Errorf("got %+v, after %d to %d runs of each input", timing, slices.Min(runs), slices.Max(runs))
	}
}
