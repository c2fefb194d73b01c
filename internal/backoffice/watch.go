package backoffice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/backoffice/records"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// gapLine tells a gap from the records around it.
type gapLine struct {
	Kind string `json:"kind"`
	uplink.Gap
}

// Watch prints a watcher's records and gaps, until there have been count records
// if that is not 0. With a position file it resumes from there, and confirms to
// the booths only what has been printed, synced and saved, in that order.
func Watch(cmd *cobra.Command, watcher *uplink.Watcher, positionFile string, count int) (err error) {
	if watcher.Resume, err = loadPositions(positionFile); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	var failure error
	check := func(err error) {
		if err != nil {
			failure = err
			stop()
		}
	}
	out := cli.NewOutput(cmd, func(t *cli.Table, r message.Record) {
		t.Row(append([]string{r.Site + "/" + r.Booth}, records.Cells(r)...)...)
	})
	gaps := cli.NewOutput(cmd, func(t *cli.Table, g gapLine) {
		t.Row(g.Site+"/"+g.Booth, strconv.FormatUint(g.From, 10), fmt.Sprintf("gap to %d: %s", g.To, g.Cause))
	})
	watcher.Record = func(r message.Record) {
		check(errors.Join(out.Print(r), out.Flush()))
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
	err = watcher.Run(ctx)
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
