package analystcmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner/fusion"
)

// Fuse is "model fuse".
type Fuse struct{ Rule fusion.Rule }

type fusedMasses struct {
	Rule         fusion.Rule        `json:"rule"`
	Mass         map[string]float64 `json:"mass"`
	Belief       map[string]float64 `json:"belief"`
	Plausibility map[string]float64 `json:"plausibility"`
	Conflict     float64            `json:"conflict"`

	order []string
}

// Run combines the sources in the file that the argument names.
func (f *Fuse) Run(cmd *cobra.Command, args []string) error {
	if err := f.Rule.Validate(); err != nil {
		return cli.Usagef("--rule: %w", err)
	}
	path := args[0]
	file, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer file.Close()
	problem, err := fusion.ReadProblem(file)
	if err != nil {
		return blame(path, err)
	}
	if len(problem.Ignored) > 0 {
		cmd.PrintErrf("%s: ignoring the unknown keys %q\n", path, problem.Ignored)
	}
	frame, result, err := problem.Solve(f.Rule)
	if err != nil {
		return blame(path, err)
	}
	fused := &fusedMasses{
		Rule: f.Rule, Conflict: result.Conflict,
		Mass: map[string]float64{}, Belief: map[string]float64{}, Plausibility: map[string]float64{},
	}
	belief, plausibility := result.Measures()
	for i, focal := range result.Mass {
		name := frame.Format(focal.Set)
		fused.order, fused.Mass[name] = append(fused.order, name), focal.Mass
		fused.Belief[name], fused.Plausibility[name] = belief[i], plausibility[i]
	}
	return cli.Print(cmd, fused, fused.rows, "PROPOSITION", "MASS", "BELIEF", "PLAUSIBILITY")
}

func (fused *fusedMasses) rows(table *cli.Table) {
	for _, name := range fused.order {
		table.Row(cmp.Or(name, "(empty)"), sixDigits(fused.Mass[name]), sixDigits(fused.Belief[name]), sixDigits(fused.Plausibility[name]))
	}
	table.Row()
	table.Row("conflict", sixDigits(fused.Conflict))
}
