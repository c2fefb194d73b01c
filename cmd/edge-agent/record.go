package main

import (
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/technician/recording"
)

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "record", Short: "Save what the sensors deliver, with a config that replays it", Args: cobra.NoArgs,
		Long: "Record saves sound and pictures of whoever is in the booth. Stop the agent first: it holds the sensors.\n" +
			"An interrupt ends the recording early, and keeps it.",
	}
	path := configFlag(cmd)
	dir := cmd.Flags().StringP("out", "o", "", "a new or empty `folder`")
	length := cmd.Flags().Duration("for", 5*time.Second, "how long to record, once every sensor has started")
	_ = cmd.MarkFlagRequired("out")
	_ = cmd.MarkFlagDirname("out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *length <= 0 || *length > recording.Longest {
			return cli.Usagef("--for is %v, but must be over 0 and at most %v", *length, recording.Longest)
		}
		// The paths in the replay's config must hold from its own folder.
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return err
		}
		cfg, err := config.Load(absolute)
		if err != nil {
			return err
		}
		tracks, err := recording.Record(cmd.Context(), cfg, *dir, *length, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
		return errors.Join(err, cli.PrintAll(cmd, tracks, recording.TrackRow, "SENSOR", "FILE", "FRAMES", "DROPPED"))
	}
	return cmd
}
