package perceive

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/plot"
)

// Job is a run of one perceive command over its files.
type Job struct {
	Header []string
	// Prepare, if set, runs once before the files.
	Prepare   func(context.Context) error
	Summarise func(ctx context.Context, path string, detail Detail) (Summary, error)

	Plot  string // the SVG file to draw, if any
	Track bool
}

// Run prints a summary of each file, and goes on after a bad one.
func (j *Job) Run(cmd *cobra.Command, paths []string) error {
	if j.Track && !cli.WantsJSON(cmd) {
		return cli.Usagef("--track needs --json")
	}
	err, ctx := checkPlotPath(j.Plot), cmd.Context()
	if err == nil && j.Prepare != nil {
		err = j.Prepare(ctx)
	}
	if err != nil {
		return err
	}
	out := cli.NewOutput(cmd, func(t *cli.Table, s Summary) {
		for _, cells := range s.Rows() {
			t.Row(cells...)
		}
	}, j.Header...)
	var charts []plot.Chart
	var failures []error
	for _, path := range paths {
		summary, err := j.Summarise(ctx, path, Detail{Track: j.Track, Charts: j.Plot != ""})
		if ctx.Err() != nil {
			return errors.Join(out.Flush(), ctx.Err())
		} else if err != nil {
			failures = append(failures, err)
			continue
		}
		if err := out.Print(summary); err != nil {
			return err
		}
		if j.Plot != "" {
			charts = append(charts, summary.Charts()...)
		}
	}
	if len(charts) > 0 {
		failures = append(failures, plot.Save(j.Plot, charts...))
	}
	return errors.Join(append(failures, out.Flush())...)
}

// checkPlotPath keeps "--plot *.npz" from overwriting a recording.
func checkPlotPath(path string) error {
	if path != "" && !strings.EqualFold(filepath.Ext(path), ".svg") {
		return cli.Usagef("--plot is %q, want a name that ends in .svg", path)
	}
	return nil
}
