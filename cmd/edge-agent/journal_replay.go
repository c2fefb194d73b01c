package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/backoffice/records"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/internal/daemon/config"
)

func journalReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [SEQ|CROSSING]...",
		Short: "Compute summaries again from their evidence, under their own model or another",
		Long: "Compute summaries again from their evidence: the named ones, or all.\n" +
			"Without --model, --settings or --estimator it fails unless each comes out as it was stored.\n" +
			"One that was judged under earlier rules is marked, and shows what today's would advise.",
	}
	modelPath := cmd.Flags().String("model", "", "judge by this model `file`, or built-in")
	settingsPath := cmd.Flags().String("settings", "", "judge by this `file` of screening settings")
	estimatorPath := cmd.Flags().String("estimator", "", "add referrals by this estimator `file`")
	onlyChanged := cmd.Flags().Bool("changed", false, "print only the crossings whose recommendation changes")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		log, err := openJournal(cmd)
		if err != nil {
			return err
		}
		replayer := booth.Replayer{Models: log.Model}
		if replayer.Model, replayer.Policy, err = loadAlternatives(*modelPath, *settingsPath); err != nil {
			return err
		}
		if replayer.Estimator, err = config.LoadEstimator(*estimatorPath); err != nil {
			return err
		}
		out := cli.NewOutput(cmd, records.ComparisonRow, records.ComparisonHeader...)
		n, err := records.Replay(records.Summaries(cmd.Context(), log, names), &replayer, func(c records.Comparison) error {
			if *onlyChanged && !c.Changed {
				return nil
			}
			return out.Print(c)
		})
		if err := errors.Join(err, out.Flush()); err != nil {
			return err
		}
		if n.Different > 0 && cmp.Or(*modelPath, *settingsPath, *estimatorPath) == "" {
			return fmt.Errorf("%d of %d summaries do not follow from their evidence", n.Different, n.Replayed)
		}
		if n.EarlierRules > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "%d were judged under earlier rules; their replay shows what today's would advise\n", n.EarlierRules)
		}
		_, err = fmt.Fprintf(cmd.ErrOrStderr(), "%d replayed, %d with another recommendation\n", n.Replayed, n.Changed)
		return err
	}
	return cmd
}

func loadAlternatives(modelPath, settingsPath string) (model *judge.Model, policy *judge.Policy, err error) {
	if modelPath == builtIn {
		model = judge.DefaultModel()
	} else if modelPath != "" {
		if model, err = config.LoadModel(modelPath); err != nil {
			return nil, nil, err
		}
	}
	if settingsPath == "" {
		return model, nil, nil
	}
	settings, err := config.LoadSettings(settingsPath)
	return model, &settings.Policy, err
}
