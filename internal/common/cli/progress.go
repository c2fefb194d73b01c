package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Progress is a bar on standard error, which shows only on a terminal.
type Progress struct{ bar *progressbar.ProgressBar }

// NewProgress returns a bar for a job of so many steps.
func NewProgress(cmd *cobra.Command, job string, steps int) Progress {
	return Progress{progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetDescription(job), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))}
}

// Step counts one more step as done. A bar that cannot be drawn is no failure.
func (p Progress) Step() { _ = p.bar.Add(1) }

// Close takes the bar away.
func (p Progress) Close() { _ = p.bar.Finish() }
