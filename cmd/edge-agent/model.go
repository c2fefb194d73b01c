package main

import (
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/analyst/analystcmd"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
	"example.org/edge-agent/reasoner/imprecise"
	"example.org/edge-agent/reasoner/learn"
	"example.org/edge-agent/reasoner/metrics"
)

func modelCommand() *cobra.Command {
	group := cli.Group("model", "Check, query, convert and draw belief networks",
		modelCheckCommand(), modelInferCommand(), modelExplainCommand(), modelSampleCommand(), modelBenchCommand(),
		modelConvertCommand(), modelDrawCommand(), modelFuseCommand(), modelLearnCommand())
	group.Long = group.Short + ". MODEL is a file, or " + builtIn + " for the booth's default."
	return group
}

const builtIn = analystcmd.BuiltIn

func memoryFlag(cmd *cobra.Command, limit *analystcmd.MemoryLimit) {
	*limit = reasoner.DefaultMaxMemory
	cmd.Flags().Var(limit, "max-memory", "refuse a model that needs more than this, such as 64MiB")
}

// queryFlags describe one case, and limit the engine that answers it.
func queryFlags(cmd *cobra.Command, m *analystcmd.Model) {
	// Not StringSlice, which would split a name at its commas.
	cmd.Flags().StringArrayVarP(&m.Hard, "evidence", "e", nil, "an observed state, as `node=state`; repeatable")
	cmd.Flags().StringArrayVar(&m.Likelihoods, "likelihood", nil, "how probable what was seen is under each state, as `node=0.2,0.8`; repeatable")
	cmd.Flags().StringArrayVar(&m.Intervals, "interval", nil, "a likelihood known only within bounds, as `node=0.1:0.3,0.7:0.9`; repeatable")
	cmd.Flags().StringArrayVar(&m.Masses, "mass", nil, "a source's belief in sets of states, as `node=a:0.6,a|b:0.4`; repeatable")
	cmd.Flags().StringArrayVar(&m.Interventions, "do", nil, "hold a node in a state by intervention, as `node=state`; repeatable")
	memoryFlag(cmd, &m.MaxMemory)
}

// metricFlags choose the metrics, and how imprecise the tables are in them.
func metricFlags(cmd *cobra.Command, m *analystcmd.Metrics, usual ...metrics.Metric) {
	flags := cmd.Flags()
	m.Chosen = usual
	flags.Var(&m.Chosen, "metric", analystcmd.MetricNames)
	flags.Float64Var(&m.Width.Radius, "radius", 0, "widen each table entry other than 0 and 1 by this much (interval, fuzzy)")
	flags.Float64Var(&m.Width.Odds, "odds", 0, "in place of --radius, let each entry's odds vary by this factor")
	flags.Float64Var(&m.Width.Discount, "discount", 0, "move this share of each row's mass to ignorance (ds, dsm)")
	flags.IntVar(&m.Work, "work", imprecise.DefaultWork, "`steps` to spend on making each node's bounds exact; 0 for outer bounds")
	queryFlags(cmd, &m.Model)
}

func modelCheckCommand() *cobra.Command {
	var o analystcmd.Model
	cmd := &cobra.Command{
		Use:   "check MODEL",
		Short: "Validate a model and report the memory that inference needs",
		Args:  cobra.ExactArgs(1),
		RunE:  cli.Steps(o.Load, o.Check),
	}
	memoryFlag(cmd, &o.MaxMemory)
	return cmd
}

func modelInferCommand() *cobra.Command {
	var o analystcmd.Infer
	cmd := &cobra.Command{
		Use:   "infer MODEL",
		Short: "Compute posteriors given evidence",
		Example: "  edge-agent model infer asia.bif --evidence xray=yes --likelihood smoke=0.8,0.2 --query lung\n" +
			"  edge-agent model infer asia.bif --evidence xray=yes --metric all --odds 1.5 --discount 0.01",
		Args: cobra.ExactArgs(1),
		RunE: cli.Steps(o.Load, o.Run),
	}
	metricFlags(cmd, &o.Metrics, metrics.Point)
	cmd.Flags().StringVar(&o.Cases, "cases", "", "answer each case in this JSON Lines `file`, or - for standard input")
	cmd.Flags().StringArrayVarP(&o.Queries, "query", "q", nil, "print only this `node`; repeatable")
	return cmd
}

func modelExplainCommand() *cobra.Command {
	var o analystcmd.Explain
	cmd := &cobra.Command{
		Use:     "explain MODEL --target NODE=STATE",
		Short:   "Show which findings moved a probability, what to observe next, and the likeliest story",
		Example: "  edge-agent model explain asia.bif --target lung=yes --evidence xray=yes --evidence smoke=no",
		Args:    cobra.ExactArgs(1),
		RunE:    cli.Steps(cli.Require("target"), o.Load, o.Run),
	}
	queryFlags(cmd, &o.Model)
	cmd.Flags().StringVar(&o.Target, "target", "", "the state to explain, as `node=state`")
	return cmd
}

func modelSampleCommand() *cobra.Command {
	var o analystcmd.Sample
	cmd := &cobra.Command{
		Use:     "sample MODEL",
		Short:   "Draw cases from a model, as JSON Lines for --cases",
		Example: "  edge-agent model sample alarm.bif --count 100 --observed 0.25 > cases.jsonl",
		Args:    cobra.ExactArgs(1),
		RunE:    o.Run,
	}
	queryFlags(cmd, &o.Model)
	cmd.Flags().UintVar(&o.Count, "count", 10, "how many cases")
	cmd.Flags().Uint64Var(&o.Seed, "seed", 1, "the same seed gives the same cases")
	cmd.Flags().Float64Var(&o.Observed, "observed", 1, "the probability that a case shows a node")
	return cmd
}

func modelBenchCommand() *cobra.Command {
	var o analystcmd.Bench
	cmd := &cobra.Command{
		Use:   "bench MODEL --cases FILE",
		Short: "Time setting a case's evidence from nothing and computing every posterior",
		Args:  cobra.ExactArgs(1),
		RunE:  cli.Steps(cli.Require("cases"), o.Load, o.Run),
	}
	memoryFlag(cmd, &o.MaxMemory)
	cmd.Flags().StringVar(&o.Cases, "cases", "", "the JSON Lines `file` of cases")
	cmd.Flags().DurationVar(&o.Duration, "for", time.Second, "how long to go round the cases")
	return cmd
}

func modelConvertCommand() *cobra.Command {
	var o analystcmd.Convert
	cmd := &cobra.Command{
		Use:     "convert MODEL OUT",
		Short:   "Write a model as .yaml, .bif or .xdsl",
		Example: "  edge-agent model convert booth.yaml booth.xdsl",
		Args:    cobra.ExactArgs(2),
		RunE:    cli.Steps(o.Load, o.Run),
	}
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace OUT if it exists")
	return cmd
}

func modelDrawCommand() *cobra.Command {
	var o analystcmd.Draw
	cmd := &cobra.Command{
		Use:     "draw MODEL",
		Short:   "Draw the graph with its posteriors, as SVG",
		Example: "  edge-agent model draw asia.bif --evidence xray=yes --odds 1.5 --discount 0.01 --out asia.svg",
		Args:    cobra.ExactArgs(1),
		RunE:    o.Run,
	}
	metricFlags(cmd, &o.Metrics, metrics.All()...)
	cmd.Flags().StringVarP(&o.Out, "out", "o", "", "write to this `file`, not to standard output")
	cmd.Flags().BoolVar(&o.Dark, "dark", false, "use light text on a dark ground")
	return cmd
}

func modelFuseCommand() *cobra.Command {
	var o analystcmd.Fuse
	cmd := &cobra.Command{
		Use:   "fuse FILE --rule RULE",
		Short: "Combine several sources' belief masses",
		Long: `Combine several sources' belief masses. FILE, or standard input for -, is JSON:

  {"frame": ["A", "B"], "sources": [{"A": 0.6, "A|B": 0.4}, {"B": 0.3, "A|B": 0.7}]}

It may also have "model": "free", to let hypotheses overlap as in "A&B"; "empty",
a list of propositions known to be false; and "reliability" and "importance",
each a list with a factor from 0 to 1 for every source.`,
		Args: cobra.ExactArgs(1),
		RunE: o.Run,
	}
	cmd.Flags().StringVar((*string)(&o.Rule), "rule", "", "one of "+fusion.RuleNames())
	return cmd
}

func modelLearnCommand() *cobra.Command {
	var o analystcmd.LearnModel
	cmd := &cobra.Command{
		Use:   "learn MODEL DATA... --out FILE",
		Short: "Fit a model's tables to complete or incomplete cases",
		Long: "Fit a model's tables to complete or incomplete cases, with its present tables as the prior.\n" +
			"MODEL may be '" + builtIn + "'. DATA is one CSV file with a column for each observed node, one .jsonl file\n" +
			"as for --cases, or any number of JOURNALs.\n" + journalsHelp,
		Example: "  edge-agent model learn alarm.bif cases.csv --out learned.yaml\n  edge-agent model learn built-in lane-1.jsonl lane-2.jsonl --out learned.yaml",
		Args:    cobra.MinimumNArgs(2),
		RunE:    o.Run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Out, "out", "", "write the model to this `file`: .yaml, .bif or .xdsl")
	flags.Float64Var(&o.Options.Strength, "prior", 2, "how many `cases` a row without intervals is worth")
	flags.IntVar(&o.Options.Iterations, "iterations", learn.DefaultIterations, "stop after this many at the latest")
	flags.StringSliceVar(&o.Keep, "keep", nil, "`nodes` whose tables stay as they are")
	flags.StringSliceVar(&o.Targets, "target", nil, "`nodes` to predict in the scores (default a journal's hazards, else each node)")
	flags.Float64Var(&o.Holdout, "holdout", 0.2, "the `share` of cases to score on; the model that is written learns from all")
	flags.Uint64Var(&o.Seed, "seed", 1, "the same seed holds out the same cases")
	memoryFlag(cmd, &o.MaxMemory)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}
