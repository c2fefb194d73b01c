package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/durable"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func watchCommand() *cobra.Command {
	var watcher uplink.Watcher
	var positionFile string
	var count int
	var fromNow bool
	cmd := &cobra.Command{
		Use:   "watch --broker URL",
		Short: "Print booths' records once each and in order, asking for any that were missed",
		Args:  cobra.NoArgs,
	}
	broker, flags := brokerFlags(cmd), cmd.Flags()
	flags.StringVar(&watcher.Site, "site", "", "watch only the site of this `name`")
	flags.StringVar(&watcher.Booth, "booth", "", "watch only booths of this `name`")
	flags.BoolVar(&watcher.FromStart, "from-start", false, "ask each booth for all that it keeps")
	flags.BoolVar(&fromNow, "from-now", false, "ask for nothing that was sent earlier (default: for all that no consumer has confirmed)")
	flags.StringVar(&positionFile, "position", "", "resume from this `file`, keep it current, and confirm to the booths what is printed")
	flags.DurationVar(&watcher.Patience, "patience", 0, "how long records wait for missing ones (default 1m)")
	flags.IntVar(&count, "count", 0, "stop after `n` records")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := checkBrokerFlags(*broker); err != nil {
			return err
		}
		if count < 0 || watcher.Patience < 0 {
			return cli.Usagef("--count and --patience cannot be negative")
		}
		if watcher.FromConfirmed = !fromNow; fromNow && watcher.FromStart {
			return cli.Usagef("give --from-start or --from-now, not both")
		}
		for _, name := range []string{watcher.Site, watcher.Booth} {
			if err := message.CheckName(name); name != "" && err != nil {
				return cli.Usagef("the name %w", err)
			}
		}
		if watcher.Resume, err = loadPositions(positionFile); err != nil {
			return err
		}
		watcher.Broker, watcher.Log = *broker, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		watcher.Subscribed = func() { watcher.Log.Info("watching") }
		return watch(cmd, &watcher, positionFile, count)
	}
	return cmd
}

// gapLine tells a gap from the records around it.
type gapLine struct {
	Kind string `json:"kind"`
	uplink.Gap
}

func watch(cmd *cobra.Command, watcher *uplink.Watcher, positionFile string, count int) error {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	var failure error
	check := func(err error) {
		if err != nil {
			failure = err
			stop()
		}
	}
	records := cli.NewOutput(cmd, func(t *cli.Table, r message.Record) {
		t.Row(append([]string{r.Site + "/" + r.Booth}, recordCells(r)...)...)
	})
	gaps := cli.NewOutput(cmd, func(t *cli.Table, g gapLine) {
		t.Row(g.Site+"/"+g.Booth, strconv.FormatUint(g.From, 10), fmt.Sprintf("gap to %d: %s", g.To, g.Cause))
	})
	watcher.Record = func(r message.Record) {
		check(errors.Join(records.Print(r), records.Flush()))
		if count--; count == 0 {
			stop()
		}
	}
	watcher.Gap = func(g uplink.Gap) { check(errors.Join(gaps.Print(gapLine{"gap", g}), gaps.Flush())) }
	if positionFile != "" {
		watcher.Checkpoint = func(positions []uplink.Position) {
			if failure != nil { // They would pass over records that were not printed.
				return
			}
			err := syncOutput(cmd.OutOrStdout())
			if err == nil {
				err = savePositions(positionFile, positions)
			}
			if check(err); err == nil {
				watcher.Confirm(positions)
			}
		}
	}
	err := watcher.Run(ctx)
	return errors.Join(err, failure)
}

// syncOutput puts what has been printed on the disk, if it goes to a file.
func syncOutput(out io.Writer) error {
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file.Sync()
		}
	}
	return nil
}

type savedPositions struct {
	Format    int               `json:"format"`
	Positions []uplink.Position `json:"positions"`
}

func loadPositions(path string) ([]uplink.Position, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var saved savedPositions
	if json.Unmarshal(text, &saved) != nil || saved.Format != 1 {
		return nil, fmt.Errorf("%s: not a position file that this release can read", path)
	}
	return saved.Positions, nil
}

func savePositions(path string, positions []uplink.Position) error {
	text, err := json.Marshal(savedPositions{1, positions})
	if err != nil {
		return err
	}
	return durable.WriteFile(path, text)
}
