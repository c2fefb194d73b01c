package main

import (
	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/analyst/analystcmd"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner/exposure"
)

func exposureCommand() *cobra.Command {
	group := cli.Group("exposure", "Ask what leaked credentials lead to, and how to protect them",
		exposureRiskCommand(), exposureCauseCommand(), exposureCostCommand(),
		exposureMatrixCommand(), exposureSolveCommand(), exposureEvaluateCommand(), exposureGenerateCommand())
	group.Long = group.Short + ".\n\nNETWORK is a model file of attributes. Without one, the built-in travel credentials are used."
	return group
}

// knownFlags say what is known of the attributes.
func knownFlags(cmd *cobra.Command, o *analystcmd.Exposure) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().StringSliceVar(&o.Exposed, "exposed", nil, "the `attributes` known to be exposed, with commas between them")
	cmd.Flags().StringSliceVar(&o.Safe, "safe", nil, "the `attributes` known to be safe")
}

// inferenceFlags choose between exact inference and sampling.
func inferenceFlags(cmd *cobra.Command, o *analystcmd.Exposure) {
	flags := cmd.Flags()
	o.Inference.MaxMemory = exposure.DefaultMaxMemory
	flags.StringVar((*string)(&o.Inference.Method), "method", string(exposure.Auto), "exact, gibbs, or auto: exact where it fits")
	flags.Var((*analystcmd.MemoryLimit)(&o.Inference.MaxMemory), "max-memory", "the most that the exact method may take")
	flags.Float64Var(&o.Inference.Tolerance, "tolerance", exposure.DefaultTolerance, "sample until no standard error is over this")
	flags.IntVar(&o.Inference.MaxSweeps, "max-sweeps", exposure.DefaultMaxSweeps, "give up sampling after so many sweeps")
	flags.Uint64Var(&o.Inference.Seed, "seed", 1, "the same seed gives the same samples")
}

// gameFlags set a game up.
func gameFlags(cmd *cobra.Command, o *analystcmd.Game) {
	knownFlags(cmd, &o.Exposure)
	cmd.Flags().StringVar(&o.Target, "target", "", "the `attribute` to protect; by default the one tagged target")
	cmd.Flags().StringSliceVar(&o.Control, "control", nil, "the `attributes` that the players can change; by default all that bear on the target")
	cmd.Flags().IntVar(&o.Reduce, "reduce", 0, "play with only the `N` attributes that bear most on the target")
}

// exposureQuery completes a command that answers one question about an assessment.
func exposureQuery(answer func(*analystcmd.Exposure, *cobra.Command) error, cmd *cobra.Command) *cobra.Command {
	var o analystcmd.Exposure
	knownFlags(cmd, &o)
	inferenceFlags(cmd, &o)
	cmd.RunE = cli.Steps(o.Load, o.Assess, func(cmd *cobra.Command, _ []string) error { return answer(&o, cmd) })
	return cmd
}

func exposureRiskCommand() *cobra.Command {
	return exposureQuery((*analystcmd.Exposure).PrintRisks, &cobra.Command{
		Use:     "risk [NETWORK]",
		Short:   "List each attribute's risk of exposure",
		Example: "  edge-agent exposure risk --exposed booking_reference,date_of_birth",
	})
}

func exposureCauseCommand() *cobra.Command {
	return exposureQuery((*analystcmd.Exposure).PrintCauses, &cobra.Command{
		Use:     "cause [NETWORK] --exposed ATTRIBUTES",
		Short:   "List the likely causes of an exposure",
		Example: "  edge-agent exposure cause --exposed portrait,document_number",
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("exposed") {
				return cli.Usagef("say with --exposed what is to be explained")
			}
			return nil
		},
	})
}

func exposureCostCommand() *cobra.Command {
	return exposureQuery((*analystcmd.Exposure).PrintCost, &cobra.Command{
		Use:     "cost [NETWORK]",
		Short:   "Add up the loss to be expected",
		Example: "  edge-agent exposure cost --exposed email_account",
	})
}

func exposureMatrixCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "matrix FILE.csv",
		Short: "Solve a zero-sum game of one round",
		Long: `Solve a zero-sum game of one round. FILE holds the payoffs to the row player.
Its first row and first column may name the actions.`,
		Args: cobra.ExactArgs(1),
		RunE: analystcmd.SolveMatrix,
	}
}

func exposureSolveCommand() *cobra.Command {
	var o analystcmd.Solve
	cmd := &cobra.Command{
		Use:     "solve [NETWORK]",
		Short:   "Find the best play of an owner and an attacker of credentials",
		Example: "  edge-agent exposure solve --exposed booking_reference,document_number",
		RunE:    o.Run,
	}
	gameFlags(cmd, &o.Game)
	inferenceFlags(cmd, &o.Exposure)
	cmd.Flags().BoolVar(&o.OneRound, "one-round", false, "play one round, for the change in the target's risk; only this uses --method and its flags")
	cmd.Flags().BoolVar(&o.Policy, "policy", false, "print the best play in every state")
	return cmd
}

func exposureEvaluateCommand() *cobra.Command {
	var o analystcmd.Compare
	cmd := &cobra.Command{
		Use:     "evaluate [NETWORK]",
		Short:   "Compare protection strategies against the minimax attacker",
		Example: "  edge-agent exposure evaluate --rule 'portrait if not chip_data; booking_reference' --plot survival.svg",
		RunE:    o.Run,
	}
	gameFlags(cmd, &o.Game)
	cmd.Flags().StringSliceVar(&o.Watch, "watch", nil, "the `attributes` on the passive watchlist; by default the two with the largest loss")
	cmd.Flags().StringArrayVar(&o.Rules, "rule", nil, "a strategy of your own, as `'a if b and not c; d'`: protect the first that is exposed; repeatable")
	cmd.Flags().IntVar(&o.Games, "games", 10_000, "how often to simulate each strategy; 0 for not at all")
	cmd.Flags().Uint64Var(&o.Seed, "seed", 1, "the same seed gives the same games")
	cmd.Flags().StringVar(&o.Plot, "plot", "", "draw the survival curves in this SVG `file`")
	return cmd
}

func exposureGenerateCommand() *cobra.Command {
	var o analystcmd.Generate
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Print a made-up network of attributes, to try large sizes",
		Example: "  edge-agent exposure generate --attributes 627 > large.yaml",
		Args:    cobra.NoArgs,
		RunE:    o.Run,
	}
	cmd.Flags().IntVar(&o.Attributes, "attributes", 627, "how many, the target included")
	cmd.Flags().Uint64Var(&o.Seed, "seed", 1, "the same seed gives the same network")
	return cmd
}
