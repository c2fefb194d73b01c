package analystcmd

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
)

// Explain is "model explain".
type Explain struct {
	Model
	Target string // as "node=state"
}

// Run prints what bears on the target's probability.
func (e *Explain) Run(cmd *cobra.Command, _ []string) error {
	asked := reasoner.NewEvidence(e.net)
	if err := addFindings(asked, reasoner.Hard, "target", e.Target); err != nil {
		return err
	}
	engine, err := e.compile(10 + 2*len(e.evidence.Nodes()))
	if err != nil {
		return err
	}
	node := asked.Nodes()[0]
	x, err := engine.Explain(e.evidence, node, asked.State(node))
	if err != nil {
		return err
	}
	if x.MostProbableErr != nil {
		cmd.PrintErrf("%s: no most probable explanation: %v\n", e.path, x.MostProbableErr)
	}
	result := namedExplanation(x, e.Target, e.evidence)
	return cli.Print(cmd, result, result.rows)
}

// explanation is a [reasoner.Explanation] with names in place of indices.
type explanation struct {
	Target       string           `json:"target"`
	Probability  float64          `json:"probability"`
	Findings     []findingEffect  `json:"findings"`
	Conflict     float64          `json:"conflict"`
	Next         []expectedGain   `json:"next"`
	MostProbable []explainedState `json:"most_probable"` // null if a gate is too large
	JointP       *float64         `json:"most_probable_p"`
}

type findingEffect struct {
	Finding  string   `json:"finding"`
	Without  float64  `json:"without"`
	Weight   *float64 `json:"weight"` // null if the finding settles the matter
	Conflict float64  `json:"conflict"`
}

type expectedGain struct {
	Node string  `json:"node"`
	Bits float64 `json:"bits"`
}

type explainedState struct {
	Node  string `json:"node"`
	State string `json:"state"`
}

func namedExplanation(x *reasoner.Explanation, target string, evidence *reasoner.Evidence) *explanation {
	nodes := evidence.Network().Nodes
	named := &explanation{Target: target, Probability: x.Probability, Conflict: x.Conflict, Findings: []findingEffect{}, Next: []expectedGain{}}
	for _, in := range x.Influences {
		effect := findingEffect{Finding: evidence.Describe(in.Node), Without: in.Without, Conflict: x.Conflicts[in.Node]}
		if !math.IsInf(in.Weight, 0) {
			effect.Weight = &in.Weight
		}
		named.Findings = append(named.Findings, effect)
	}
	for _, node := range x.Informative {
		named.Next = append(named.Next, expectedGain{nodes[node].Name, x.Gains[node]})
	}
	if x.MostProbable != nil {
		named.MostProbable, named.JointP = []explainedState{}, &x.JointProbability
	}
	for node, state := range x.MostProbable {
		if evidence.Kind(node) != reasoner.Hard {
			named.MostProbable = append(named.MostProbable, explainedState{nodes[node].Name, nodes[node].States[state]})
		}
	}
	return named
}

func (x *explanation) rows(t *cli.Table) {
	const shownGains = 10
	t.Row(fmt.Sprintf("P(%s) = %s", x.Target, formatProbability(x.Probability)))
	t.Row()
	t.Row("FINDING", "ODDS TIMES", "P WITHOUT IT", "CONFLICT")
	for _, f := range x.Findings {
		factor := "decisive"
		if f.Weight != nil {
			factor = fmt.Sprintf("%.3g", math.Exp(*f.Weight))
		}
		t.Row(f.Finding, factor, formatProbability(f.Without), fmt.Sprintf("%+.2f", f.Conflict))
	}
	t.Row("all", "", "", fmt.Sprintf("%+.2f", x.Conflict))
	t.Row()
	t.Row("OBSERVE NEXT", "EXPECTED BITS")
	for _, gain := range x.Next[:min(len(x.Next), shownGains)] {
		t.Row(gain.Node, fmt.Sprintf("%.3g", gain.Bits))
	}
	if x.JointP == nil {
		return
	}
	var states []string
	for _, s := range x.MostProbable {
		states = append(states, s.Node+"="+s.State)
	}
	t.Row()
	t.Row(fmt.Sprintf("most probable explanation (%s): %s", formatProbability(*x.JointP), strings.Join(states, ", ")))
}
