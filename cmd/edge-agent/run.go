package main

import (
	"log/slog"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/agent"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/internal/service"
	"example.org/edge-agent/uplink/message"
)

// defaultConfig is where the Debian package keeps the config.
const defaultConfig = "/etc/edge-agent/config.yaml"

func configFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().StringP("config", "c", defaultConfig, "the booth's config `file`")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
	return path
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run", Short: "Run a booth", Args: cobra.NoArgs}
	path := configFlag(cmd)
	once := cmd.Flags().Bool("once", false, "replay the files at full speed, close the open crossing, deliver the journal and exit")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		service.TuneRuntime()
		options := agent.Options{Version: cli.Version(), Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))}
		if !*once {
			return service.Run(cmd.Context(), *path, options)
		}
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}

		// A replay is over before anyone could use a console, and prints its
		// summaries in place of a log.
		cfg.Console.Listen = console.Off
		options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		out := cli.NewOutput(cmd, summaryRow, "SEQ", "CROSSING", "ENDED", "ADVICE", "RISK", "TRUST", "REASON")
		options.OnSummary = func(header message.Header, summary *message.Summary) {
			_ = out.Print(stampedSummary{header, summary}) // The journal has it, whatever happens to the output.
		}
		if err := agent.Replay(cmd.Context(), cfg, options); err != nil {
			return err
		}
		return out.Flush()
	}
	return cmd
}

// stampedSummary is a summary as it is published.
type stampedSummary struct {
	message.Header
	*message.Summary
}

func summaryRow(table *cli.Table, s stampedSummary) {
	reason := ""
	if len(s.Reasons) > 0 {
		reason = s.Reasons[0].Text
	}
	table.Row(strconv.FormatUint(s.Seq, 10), s.Crossing, string(s.Ended), string(s.Recommendation), share(s.Risk.P), share(s.Trust.P), reason)
}

func share(p float64) string { return strconv.FormatFloat(p, 'g', 3, 64) }
