package analystcmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/exposure"
	"example.org/edge-agent/reasoner/netfile"
)

// Exposure is a network of identity attributes, and what is known of them.
type Exposure struct {
	Exposed, Safe []string
	Inference     exposure.Options

	eco        *exposure.Ecosystem
	known      exposure.Known
	analyst    *exposure.Analyst
	assessment *exposure.Assessment
}

// Load reads the network that the argument names, or else the built-in credentials.
func (e *Exposure) Load(_ *cobra.Command, args []string) (err error) {
	var net *reasoner.Network
	name := "credentials.yaml"
	if len(args) > 0 {
		name = args[0]
		net, err = netfile.Load(name)
	} else {
		net, err = netfile.Parse(name, configs.Credentials)
	}
	if err != nil {
		return err
	}
	if e.eco, err = exposure.New(net); err != nil {
		return blame(name, err)
	}
	if e.known.Exposed, err = indices(e.eco.Index, e.Exposed); err != nil {
		return blame("--exposed", err)
	}
	e.known.Safe, err = indices(e.eco.Index, e.Safe)
	return blame("--safe", err)
}

// prepareAnalyst checks the flags of inference, and compiles the network.
func (e *Exposure) prepareAnalyst() (err error) {
	options := e.Inference
	if !slices.Contains([]exposure.Method{exposure.Auto, exposure.Exact, exposure.Gibbs}, options.Method) {
		return cli.Usagef("--method %q: want auto, exact or gibbs", options.Method)
	}
	if !(options.Tolerance > 0) || options.MaxSweeps <= 0 {
		return cli.Usagef("--tolerance and --max-sweeps must be more than 0")
	}
	options.Queries = 2 // without the exposures, and with them
	e.analyst, err = exposure.NewAnalyst(e.eco, options)
	return err
}

// Assess infers what the three Print methods need.
func (e *Exposure) Assess(cmd *cobra.Command, _ []string) error {
	err := e.prepareAnalyst()
	if err == nil {
		e.assessment, err = e.analyst.Assess(cmd.Context(), e.known)
	}
	return err
}

type attributeRisk struct {
	Attribute     string          `json:"attribute"`
	Before        float64         `json:"before"`
	P             float64         `json:"p"`
	Share         *float64        `json:"share,omitempty"` // of a cause
	StandardError float64         `json:"standard_error"`  // of the last figure
	Method        exposure.Method `json:"method"`
}

func (e *Exposure) line(r exposure.Risk) attributeRisk {
	return attributeRisk{e.eco.Attributes[r.Attribute].Name, r.Before, r.After, nil, r.StandardError, e.analyst.Method()}
}

func describeError(method exposure.Method, standardError float64) string {
	if method == exposure.Exact {
		return "exact"
	}
	return fmt.Sprintf("±%.4f", standardError)
}

// PrintRisks is "exposure risk".
func (e *Exposure) PrintRisks(cmd *cobra.Command) error {
	var lines []attributeRisk
	for _, r := range e.assessment.Risks() {
		lines = append(lines, e.line(r))
	}
	return cli.PrintAll(cmd, lines, func(table *cli.Table, r attributeRisk) {
		table.Row(r.Attribute, formatProbability(r.Before), formatProbability(r.P), describeError(r.Method, r.StandardError))
	}, "ATTRIBUTE", "BEFORE", "NOW", "STANDARD ERROR")
}

// PrintCauses is "exposure cause".
func (e *Exposure) PrintCauses(cmd *cobra.Command) error {
	causes, err := e.assessment.Causes(cmd.Context())
	if err != nil {
		return err
	}
	if len(causes) == 0 {
		cmd.PrintErrln("No attribute of unknown status can have led to this.")
	}
	var lines []attributeRisk
	for _, c := range causes {
		line := e.line(c.Risk)
		line.Share, line.StandardError, line.Method = &c.Share, c.ShareError, c.Method
		lines = append(lines, line)
	}
	return cli.PrintAll(cmd, lines, func(table *cli.Table, r attributeRisk) {
		table.Row(r.Attribute, formatProbability(r.Before), formatProbability(r.P), fmt.Sprintf("%.4f", *r.Share), describeError(r.Method, r.StandardError))
	}, "ATTRIBUTE", "BEFORE", "NOW", "SHARE OF BLAME", "STANDARD ERROR")
}

type expectedCost struct {
	Expected      float64         `json:"expected"`
	Before        float64         `json:"before"`
	StandardError float64         `json:"standard_error"`
	Method        exposure.Method `json:"method"`
	Attributes    []attributeCost `json:"attributes"`
}

type attributeCost struct {
	Attribute string  `json:"attribute"`
	Loss      float64 `json:"loss"`
	P         float64 `json:"p"`
	Before    float64 `json:"before"`
	Expected  float64 `json:"expected"`
}

// PrintCost is "exposure cost".
func (e *Exposure) PrintCost(cmd *cobra.Command) error {
	cost := e.assessment.Cost()
	if len(cost.Parts) == 0 {
		return errors.New("no attribute has a loss; give some a tag such as loss=500")
	}
	c := expectedCost{Expected: cost.After, Before: cost.Before, StandardError: cost.StandardError, Method: e.analyst.Method()}
	for _, r := range cost.Parts {
		a := e.eco.Attributes[r.Attribute]
		c.Attributes = append(c.Attributes, attributeCost{a.Name, a.Loss, r.After, a.Loss * r.Before, a.Loss * r.After})
	}
	return cli.Print(cmd, c, func(table *cli.Table) {
		for _, a := range c.Attributes {
			table.Row(a.Attribute, sixDigits(a.Loss), formatProbability(a.P), sixDigits(a.Before), sixDigits(a.Expected))
		}
		table.Row("total", "", "", sixDigits(c.Before), fmt.Sprintf("%s (%s)", sixDigits(c.Expected), describeError(c.Method, c.StandardError)))
	}, "ATTRIBUTE", "LOSS", "RISK", "EXPECTED BEFORE", "EXPECTED NOW")
}

// Generate is "exposure generate".
type Generate struct {
	Attributes int
	Seed       uint64
}

// Run prints a random network as YAML.
func (g *Generate) Run(cmd *cobra.Command, _ []string) error {
	if g.Attributes < 2 || g.Attributes > 10_000 {
		return cli.Usagef("--attributes %d is not from 2 to 10000", g.Attributes)
	}
	if cli.WantsJSON(cmd) {
		return cli.Usagef("a network is printed as YAML; leave out --json")
	}
	text, err := netfile.Marshal("generated.yaml", exposure.Generate(g.Attributes, g.Seed))
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}
