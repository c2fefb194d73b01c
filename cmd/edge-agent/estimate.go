package main

import (
	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/analyst/analystcmd"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/booth/estimator"
	"example.org/edge-agent/reasoner/learn/svr"
)

func estimateCommand() *cobra.Command {
	return cli.Group("estimate", "Learn risk estimates by support vector regression",
		estimateTrainCommand(), estimatePredictCommand(), estimateLearnCommand(), estimateEvaluateCommand())
}

const journalsHelp = "A JOURNAL is a booth's state folder, or a file from 'journal export --evidence'."

func estimateTrainCommand() *cobra.Command {
	var o analystcmd.Train
	cmd := &cobra.Command{
		Use:   "train DATA --out FILE",
		Short: "Fit a regression to CSV or LIBSVM text",
		Long: "Fit a regression to CSV or LIBSVM text.\n" +
			"Give a parameter several values to search among them by cross-validation.",
		Example: "  edge-agent estimate train runs.csv --out damage.json --gamma 0.5 --cost 10 --epsilon 0.3\n" +
			"  edge-agent estimate train runs.csv --out damage.json --scale --search --kernel gaussian,linear",
		Args: cobra.ExactArgs(1),
		RunE: o.Run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Out, "out", "", "write the regression to this `file`")
	flags.StringSliceVar(&o.Kernels, "kernel", []string{string(svr.Gaussian)}, "gaussian, polynomial or linear")
	flags.Float64SliceVar(&o.Grid.Gammas, "gamma", nil, "the kernel's scale (default 1 over the number of features)")
	flags.Float64SliceVar(&o.Grid.Costs, "cost", nil, "the price of an error (default 1)")
	flags.Float64SliceVar(&o.Grid.Epsilons, "epsilon", nil, "the largest error that is free (default 0.1)")
	flags.IntSliceVar(&o.Grid.Degrees, "degree", []int{3}, "of the polynomial")
	flags.Float64Var(&o.Grid.Coef0, "coef0", 0, "the polynomial's constant")
	flags.BoolVar(&o.Grid.Squared, "squared", false, "price squared errors, to estimate a mean rather than a median")
	flags.BoolVar(&o.Search, "search", false, "try a range for each of gamma, cost and epsilon that is not given")
	flags.IntVar(&o.Folds, "folds", 0, "cross-validate by trace in this many folds (default 5 in a search, else none)")
	flags.BoolVar(&o.Scale, "scale", false, "give each feature a mean of 0 and a deviation of 1")
	flags.StringVar(&o.Roles.Target, "target", "", "the `column` to predict (default target, label, damage or y, else the last)")
	flags.StringVar(&o.Roles.Trace, "trace", "", "the `column` that says which rows belong together (default trace)")
	flags.StringVar(&o.Roles.Weight, "weight", "", "the `column` of the rows' weights")
	flags.StringSliceVar(&o.Roles.Ignored, "ignore", nil, "`columns` that are no features")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func estimatePredictCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Print a regression's estimate for each row of CSV or LIBSVM text",
		Args:  cobra.ExactArgs(2),
		RunE:  analystcmd.Predict,
	}
}

func estimateLearnCommand() *cobra.Command {
	o := analystcmd.LearnEstimator{Stakes: estimator.DefaultStakes()}
	cmd := &cobra.Command{
		Use:   "learn JOURNAL... --out FILE",
		Short: "Learn a booth's estimator of damage and benefit from confirmed findings",
		Long:  "Learn a booth's estimator of damage and benefit from confirmed findings.\n" + journalsHelp,
		Args:  cobra.MinimumNArgs(1),
		RunE:  o.Run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Out, "out", "", "write the estimator to this `file`")
	flags.Float64Var(&o.Stakes.Passage, "passage", o.Stakes.Passage, "the benefit when an innocent traveller proceeds, in the unit of the impacts")
	flags.Float64Var(&o.Stakes.Delay, "delay", o.Stakes.Delay, "the damage when an innocent traveller is referred")
	flags.Float64Var(&o.Stakes.Catch, "catch", o.Stakes.Catch, "the benefit when a hazard is referred, besides the harm averted")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func estimateEvaluateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "evaluate ESTIMATOR JOURNAL...",
		Short: "Hold a booth's estimator against other crossings with confirmed findings",
		Long:  "Hold a booth's estimator against other crossings with confirmed findings.\n" + journalsHelp,
		Args:  cobra.MinimumNArgs(2),
		RunE:  analystcmd.EvaluateEstimator,
	}
}
