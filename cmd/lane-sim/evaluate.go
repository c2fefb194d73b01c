package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/plot"
	"example.org/edge-agent/internal/sim/evaluation"
)

const (
	maxSeeds      = 100
	maxTravellers = 100_000
)

func evaluateCommand() *cobra.Command {
	var (
		lane     laneFlags
		plan     evaluation.Plan
		plotFile string
		causes   bool
	)
	cmd := &cobra.Command{
		Use:   "evaluate",
		Short: "Measure the booth in every scenario, beside a fixed script; fail if it misses a target",
		Args:  cobra.NoArgs,
	}
	lane.register(cmd, false)
	flags := cmd.Flags()
	flags.IntVar(&plan.Seeds, "seeds", 5, "seeds, counting up from --seed")
	flags.IntVar(&plan.Travellers, "travellers", 2000, "travellers for each scenario and seed")
	flags.StringVar(&plotFile, "plot", "", "write the calibration plot to this SVG `FILE`")
	flags.BoolVar(&causes, "causes", false, "list the reasons given for the wrong recommendations")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(within("seeds", plan.Seeds, 1, maxSeeds), within("travellers", plan.Travellers, 1, maxTravellers), lane.complete(cmd))
		if err != nil {
			return err
		}
		bar := cli.NewProgress(cmd, "crossings", plan.Crossings())
		plan.Lane, plan.Progress = lane.Options, bar.Step
		results, err := evaluation.Run(cmd.Context(), plan)
		if err != nil {
			return err
		}
		rows := results.Rows()
		targets := evaluation.Targets(rows)
		err = printTable(cmd, rows, scenarioRow, "SCENARIO", "SCRIPT", "PROCEED", "REFER", "NONE", "MEDIAN", "AUC", "STRAYS")
		if causes && !cli.WantsJSON(cmd) {
			err = cmp.Or(err, printTable(cmd, rows, causeRows, "SCENARIO", "WRONG", "ENDING AND FIRST REASONS"))
		}
		err = cmp.Or(err, printTable(cmd, targets, targetRow, "TARGET (WORST SEED)", "VALUE", "BOUND", ""))
		if plotFile != "" {
			err = cmp.Or(err, plot.Save(plotFile, results.Calibration()))
		}
		return cmp.Or(err, missedTargets(targets))
	}
	return cmd
}

// printTable leaves a blank line after a table, since another may follow.
func printTable[T any](cmd *cobra.Command, results []T, rows func(*cli.Table, T), header ...string) error {
	if err := cli.PrintAll(cmd, results, rows, header...); err != nil || cli.WantsJSON(cmd) {
		return err
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout())
	return err
}

func percent(share float64) string { return fmt.Sprintf("%6.2f%%", 100*share) }

func scenarioRow(t *cli.Table, r evaluation.Row) {
	orBlank := func(format string, value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	t.Row(r.Scenario.String(), string(r.Script), percent(r.Proceed), percent(r.Refer), percent(r.None),
		orBlank("%4.1f s", r.MedianSeconds), orBlank("%.3f", r.AUC), strconv.Itoa(r.Strays))
}

func causeRows(t *cli.Table, r evaluation.Row) {
	if r.Script != evaluation.Cycle {
		return
	}
	for _, wrong := range r.Wrong {
		t.Row(r.Scenario.String(), percent(float64(wrong.Count)/float64(r.Travellers)), wrong.Grounds)
	}
}

func targetRow(t *cli.Table, target evaluation.Target) {
	verdict := "met"
	if !target.Met {
		verdict = "MISSED"
	}
	t.Row(target.Target, percent(target.Value), percent(target.Bound), verdict)
}

func missedTargets(targets []evaluation.Target) error {
	missed := 0
	for _, target := range targets {
		if !target.Met {
			missed++
		}
	}
	if missed > 0 {
		return fmt.Errorf("the booth missed %d of %d targets", missed, len(targets))
	}
	return nil
}
