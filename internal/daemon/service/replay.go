package service

import (
	"context"
	"strconv"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/uplink/message"
)

// Summary is a crossing's summary as it is published.
type Summary struct {
	message.Header
	*message.Summary
}

// SummaryHeader heads a table of [SummaryRow].
var SummaryHeader = []string{"SEQ", "CROSSING", "ENDED", "ADVICE", "RISK", "TRUST", "REASON"}

// SummaryRow adds a summary to a table, with its first reason.
func SummaryRow(table *cli.Table, s Summary) {
	reason := ""
	if len(s.Reasons) > 0 {
		reason = s.Reasons[0].Text
	}
	short := func(p float64) string { return strconv.FormatFloat(p, 'g', 3, 64) }
	table.Row(strconv.FormatUint(s.Seq, 10), s.Crossing, string(s.Ended), string(s.Recommendation), short(s.Risk.P), short(s.Trust.P), reason)
}

// RunOnce replays the recordings of the config at path at full speed, and prints
// each summary.
func RunOnce(ctx context.Context, path string, options agent.Options, out *cli.Output[Summary]) error {
	cfg, err := config.Load(path)
	if err != nil {
		return err
	}
	cfg.Console.Listen = console.Off // A replay is over before anyone could use it.
	options.OnSummary = func(header message.Header, summary *message.Summary) {
		_ = out.Print(Summary{header, summary}) // The journal has it, whatever happens to the output.
	}
	if err := agent.Replay(ctx, cfg, options); err != nil {
		return err
	}
	return out.Flush()
}
