package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/drivers/camera"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/facefiles"
	"example.org/edge-agent/internal/trial"
	"example.org/edge-agent/uplink/message"
)

type trialResult struct {
	Rates     []trial.Rate   `json:"rates"`
	Crossings []trial.Result `json:"crossings"`
}

func trialCommand() *cobra.Command {
	var paths facefiles.Paths
	cmd := &cobra.Command{
		Use:   "trial CLIPS",
		Short: "Run whole crossings on recorded clips, and report the booth's errors",
		Long: `Run whole crossings on recorded clips, and report the booth's errors.

CLIPS is a sheet, or a folder that has one as index.tsv or index.csv. Its columns are:

  file      an MJPEG file, a folder of pictures or one picture
  portrait  another picture of the person shown; empty if there is none
  attack    optional: empty for a live person, or a kind such as print or screen
  person    optional: needed where one person has several portraits, or several clips without one

The booth has default settings and a camera alone. Each live person crosses with their
own portrait, with other people's, and as a frozen frame with and without noise.`,
		Args: cobra.ExactArgs(1),
	}
	faceFlags(cmd, &paths)
	strangers := cmd.Flags().Int("strangers", 3, "how many other people's portraits each live clip hands in")
	fps := cmd.Flags().Float64("fps", float64(camera.DefaultFPS), "pictures a second, for clips without a times.csv")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *strangers < 0 || !(*fps >= 1 && *fps <= 1000) {
			return cli.Usagef("--strangers must be 0 or more, and --fps from 1 to 1000")
		}
		clips, err := trial.ReadClips(args[0])
		if err != nil {
			return err
		}
		kiosk, err := trial.Open(config.Face{Weights: paths.Weights, Embedder: paths.Embedder, Calibration: paths.Calibration}, frame.Hertz(*fps))
		if err != nil {
			return err
		}
		crossings, err := crossAll(cmd, kiosk, trial.Plan(clips, *strangers))
		if err = errors.Join(err, kiosk.Close()); err != nil {
			return err
		}
		result := trialResult{trial.Rates(crossings), crossings}
		if err := cli.Print(cmd, result, result.rateRows, "ERROR", "ATTACK", "CROSSINGS", "PEOPLE", "RATE", "95% INTERVAL"); err != nil || cli.WantsJSON(cmd) {
			return err
		}
		return cli.Print(cmd, result, result.wrongRows)
	}
	return cmd
}

// crossAll counts an owner whose portrait is refused as refused. Nobody else
// was put to the test by that portrait, so they are left out.
func crossAll(cmd *cobra.Command, kiosk *trial.Kiosk, cases []trial.Case) (results []trial.Result, _ error) {
	progress := cli.NewProgress(cmd, "crossing", len(cases))
	defer progress.Close()
	for _, c := range cases {
		switch result, err := kiosk.Cross(cmd.Context(), c); {
		case err == nil:
			results = append(results, result)
		case !errors.Is(err, trial.ErrPortrait):
			return nil, err
		case c.Role == trial.Owner:
			results = append(results, trial.Result{Case: c, Advice: message.Refer, Wrong: true, Reasons: []string{err.Error()}})
		default:
			cmd.PrintErrf("left out %s as %s: %v\n", c.File, c.Role, err)
		}
		progress.Step()
	}
	return results, nil
}

func (r *trialResult) rateRows(t *cli.Table) {
	for _, rate := range r.Rates {
		t.Row(strings.ReplaceAll(rate.Error, "_", " "), cmp.Or(rate.Attack, "-"), fmt.Sprintf("%d of %d", rate.Errors, rate.Crossings), strconv.Itoa(rate.People),
			fmt.Sprintf("%.1f%%", 100*rate.Rate), fmt.Sprintf("%.1f%% to %.1f%%", 100*rate.Interval[0], 100*rate.Interval[1]))
	}
}

func (r *trialResult) wrongRows(t *cli.Table) {
	for _, c := range r.Crossings {
		if c.Wrong {
			t.Row("wrong:", strings.TrimSpace(string(c.Role)+" "+c.Attack), c.File, c.Portrait, string(c.Advice), strings.Join(c.Reasons, ", "))
		}
	}
}
