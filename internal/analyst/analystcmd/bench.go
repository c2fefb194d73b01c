package analystcmd

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
)

// Bench is "model bench".
type Bench struct {
	Model
	Cases    string
	Duration time.Duration
}

type benchReport struct {
	MedianUS    float64 `json:"median_us"`
	P99US       float64 `json:"p99_us"`
	Allocs      uint64  `json:"allocs"`
	Cases       int     `json:"cases"`
	Updates     int     `json:"updates"`
	CompileMS   float64 `json:"compile_ms"`
	MemoryBytes int64   `json:"memory_bytes"`
}

// Run times an update of the point engine on each case.
func (b *Bench) Run(cmd *cobra.Command, _ []string) error {
	start := time.Now()
	engine, err := b.compile(0)
	if err != nil {
		return err
	}
	r := benchReport{CompileMS: millisecondsSince(start), MemoryBytes: engine.MemoryBytes()}
	cases, err := readCases(cmd, b.Cases, b.net, engine.Update)
	if err != nil {
		return err
	}
	timing := timeRounds(cases.Len(), b.Duration, func(i int) {
		cases.Enter(b.evidence, i)
		_ = engine.Update(b.evidence) // Each case was possible when it was read.
	})
	r.MedianUS, r.P99US = float64(timing.Median)/1e3, float64(timing.P99)/1e3
	r.Cases, r.Updates, r.Allocs = cases.Len(), timing.Runs, timing.Allocs
	return cli.Print(cmd, r, r.rows, "MEDIAN", "99%", "ALLOCS", "UPDATES", "COMPILE", "MEMORY")
}

func (r benchReport) rows(t *cli.Table) {
	t.Row(fmt.Sprintf("%.2f µs", r.MedianUS), fmt.Sprintf("%.2f µs", r.P99US), strconv.FormatUint(r.Allocs, 10),
		strconv.Itoa(r.Updates), fmt.Sprintf("%.1f ms", r.CompileMS), reasoner.FormatBytes(float64(r.MemoryBytes)))
}

// runTimes describes many runs of a task.
type runTimes struct {
	Median, P99 time.Duration
	Allocs      uint64 // in a run, rounded down
	Runs        int
}

// timeRounds runs a task on each of so many inputs in turn, on one thread, in whole rounds
// until the time is up. Each run is timed by itself, and includes a reading of the clock.
func timeRounds(inputs int, duration time.Duration, task func(input int)) runTimes {
	const maxRuns = 1 << 19
	times := make([]time.Duration, 0, max(maxRuns, inputs))
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := threadTime()
	for i := range inputs {
		task(i)
	}
	clock := clockFor((threadTime() - start) / time.Duration(inputs))

	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start, elapsed := clock(), time.Duration(0)
	for len(times) == 0 || elapsed < duration && len(times)+inputs <= cap(times) {
		for i := range inputs {
			task(i)
			now := clock() - start
			times, elapsed = append(times, now-elapsed), now
		}
	}
	runtime.ReadMemStats(&after)
	slices.Sort(times)
	return runTimes{times[len(times)/2], times[len(times)*99/100], (after.Mallocs - before.Mallocs) / uint64(len(times)), len(times)}
}

// clockFor returns the clock for runs of about this length. Long runs get the thread's CPU
// time, which leaves out the other programs that interrupt them. Short runs get the wall
// clock, because reading the CPU time would take longer than the run.
func clockFor(typical time.Duration) func() time.Duration {
	if typical > 100*time.Microsecond {
		return threadTime
	}
	start := time.Now()
	return func() time.Duration { return time.Since(start) }
}

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // This clock always exists.
	return time.Duration(now.Nano())
}
