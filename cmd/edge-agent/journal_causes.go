package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/analyst"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner/learn/granger"
)

func journalCausesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "causes",
		Short: "Find which sensor's quality or stage's risk drives a lane's referrals",
		Long: "Find which sensor's quality or stage's risk drives a lane's referrals.\n" +
			"Granger's test asks whose past predicts the referral rate better than its own past does.",
		Args: cobra.NoArgs,
	}
	chosen, flags := selectionFlags(cmd), cmd.Flags()
	cobra.CheckErr(flags.MarkHidden("kind"))
	every := flags.Uint16("every", 2, "crossings in one step of the series")
	lags := flags.Uint8("lags", 1, "steps to look back")
	alpha := flags.Float64("alpha", 0.01, "the chance of naming a driver where there is none")
	effect := flags.String("effect", analyst.ReferralRate, "the `series` to explain")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *every == 0 || *lags == 0 || !(*alpha > 0 && *alpha < 1) {
			return cli.Usagef("--every and --lags must be 1 or more, and --alpha between 0 and 1")
		}
		if names := analyst.SeriesNames(); !slices.Contains(names, *effect) {
			return cli.Usagef("--effect must be one of %s", strings.Join(names, ", "))
		}
		collector := analyst.NewCollector()
		if err := chosen(collector.Add); err != nil {
			return err
		}
		results, conclusion, err := analyst.Inquiry{Effect: *effect, Every: int(*every), Lags: int(*lags), Alpha: *alpha}.Causes(collector.Crossings())
		if err != nil {
			return err
		}
		err = cli.PrintAll(cmd, results, causeRow, "CAUSE", "VERDICT", "P", "EXPLAINS", "CORRELATION")
		cmd.PrintErrln(conclusion)
		return err
	}
	return cmd
}

func causeRow(t *cli.Table, r granger.Result) {
	if r.Verdict == granger.Constant {
		t.Row(r.Cause, string(r.Verdict), "", "", "")
		return
	}
	t.Row(r.Cause, string(r.Verdict), fmt.Sprintf("%.2g", r.P), fmt.Sprintf("%.1f%%", 100*r.Explained), fmt.Sprintf("%+.2f", r.Correlation))
}
