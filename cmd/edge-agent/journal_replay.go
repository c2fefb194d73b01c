package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/agent"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink/message"
)

// replayed is a summary as it was stored and as it comes out now.
type replayed struct {
	Seq      uint64 `json:"seq"`
	Crossing string `json:"crossing"`
	Same     bool   `json:"same"`    // in every figure and reason
	Changed  bool   `json:"changed"` // the recommendation
	// EarlierRules is set if it was stored under other rules than this release has.
	EarlierRules bool            `json:"earlier_rules"`
	Stored       message.Summary `json:"stored"`
	Replayed     message.Summary `json:"replayed"`
}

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
		replayer := agent.Replayer{Models: log.Model}
		if replayer.Model, replayer.Policy, err = loadAlternatives(*modelPath, *settingsPath); err != nil {
			return err
		}
		if replayer.Estimator, err = agent.LoadEstimator(*estimatorPath); err != nil {
			return err
		}
		out := cli.NewOutput(cmd, replayedRow, "SEQ", "CROSSING", "STORED", "RISK", "REPLAYED", "RISK", "")
		var total, different, changed, earlier int
		err = eachSummary(log, names, func(stored message.Record, evidence message.Evidence) error {
			again, err := replayer.Replay(stored.Summary, evidence)
			if err != nil {
				return fmt.Errorf("record %d: %w", stored.Seq, err)
			}
			r := replayed{
				stored.Seq, again.Crossing, sameSummary(stored.Summary, &again),
				again.Recommendation != stored.Summary.Recommendation, agent.EarlierRules(stored.Summary, &again), *stored.Summary, again,
			}
			total, changed = total+1, changed+count(r.Changed)
			different, earlier = different+count(!r.Same && !r.EarlierRules), earlier+count(r.EarlierRules)
			if *onlyChanged && !r.Changed {
				return nil
			}
			return out.Print(r)
		})
		if err := errors.Join(err, out.Flush()); err != nil {
			return err
		}
		if different > 0 && cmp.Or(*modelPath, *settingsPath, *estimatorPath) == "" {
			return fmt.Errorf("%d of %d summaries do not follow from their evidence", different, total)
		}
		if earlier > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "%d were judged under earlier rules; their replay shows what today's would advise\n", earlier)
		}
		_, err = fmt.Fprintf(cmd.ErrOrStderr(), "%d replayed, %d with another recommendation\n", total, changed)
		return err
	}
	return cmd
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func loadAlternatives(modelPath, settingsPath string) (model *judge.Model, policy *judge.Policy, err error) {
	if modelPath == builtIn {
		model = judge.DefaultModel()
	} else if modelPath != "" {
		if model, err = agent.LoadModel(modelPath); err != nil {
			return nil, nil, err
		}
	}
	if settingsPath == "" {
		return model, nil, nil
	}
	settings, err := config.LoadSettings(settingsPath)
	return model, &settings.Policy, err
}

// eachSummary visits the summaries with the given numbers or crossings, or all.
func eachSummary(log *journal.Log, names []string, visit func(message.Record, message.Evidence) error) error {
	take := func(stored journal.Record) error {
		r, err := stored.Message()
		if err != nil || r.Summary == nil {
			return err
		}
		return visit(r, stored.Evidence())
	}
	for _, name := range names {
		records, err := findRecords(log, name)
		if len(records) == 1 && records[0].Kind != message.KindSummary {
			return fmt.Errorf("record %d is an %s; only a summary can be replayed", records[0].Seq, records[0].Kind)
		}
		for _, r := range records {
			err = cmp.Or(err, take(r))
		}
		if err != nil {
			return err
		}
	}
	if len(names) > 0 {
		return nil
	}
	for r, err := range log.Records(0, nil) {
		if err != nil {
			return err
		} else if err := take(r); err != nil {
			return err
		}
	}
	return nil
}

func replayedRow(t *cli.Table, r replayed) {
	verdict := "differs"
	if r.Same {
		verdict = "same"
	} else if r.Changed {
		verdict = "CHANGED"
	}
	if r.EarlierRules {
		verdict += " (earlier rules)"
	}
	t.Row(strconv.FormatUint(r.Seq, 10), r.Crossing,
		string(r.Stored.Recommendation), share(r.Stored.Risk.P), string(r.Replayed.Recommendation), share(r.Replayed.Risk.P), verdict)
}

// sameSummary allows for the last of a figure's six digits, since ARM fuses
// multiplications and additions that x86 rounds apart.
func sameSummary(a, b *message.Summary) bool {
	figuresA, wordsA := flatten(a)
	figuresB, wordsB := flatten(b)
	return slices.Equal(wordsA, wordsB) && slices.EqualFunc(figuresA, figuresB, func(x, y float64) bool {
		return math.Abs(x-y) <= 1.1e-5*max(x, y)
	})
}

func flatten(s *message.Summary) (figures []float64, words []string) {
	figures = slices.Concat(
		[]float64{s.ExpectedHarm, s.Risk.P, s.Trust.P, s.Consensus.Conflict},
		s.Risk.Interval[:], s.Risk.DS[:], s.Risk.DSm[:], s.Risk.Fuzzy[:], s.Trust.Interval[:], s.Consensus.Risk[:])
	words = []string{string(s.Recommendation)}
	for _, hazard := range message.Hazards() {
		if belief := s.Hazards[hazard]; belief.P != nil && belief.Interval != nil {
			figures, words = append(figures, *belief.P, belief.Interval[0], belief.Interval[1]), append(words, string(hazard))
		}
	}
	if e := s.Estimates; e != nil { // These have six decimals, however small they are.
		figures = append(figures, 1+e.Proceed.Damage, 1+e.Proceed.Benefit, 1+e.Refer.Damage, 1+e.Refer.Benefit)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Proofs)) {
		words = append(words, name, string(s.Proofs[name]))
	}
	for _, stage := range s.Stages {
		figures, words = append(figures, stage.Risk, stage.Trust), append(words, stage.Substate)
	}
	for _, reason := range s.Reasons {
		figures, words = append(figures, reason.Weight), append(words, reason.Code)
	}
	return figures, words
}
