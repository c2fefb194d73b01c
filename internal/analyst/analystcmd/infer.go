package analystcmd

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/casefile"
	"example.org/edge-agent/reasoner/metrics"
)

// Infer is "model infer".
type Infer struct {
	Metrics
	Cases   string   // a file of cases, each of which adds to the findings
	Queries []string // the nodes to print, or none for all
}

// Run prints the posteriors for the findings, or for each case.
func (in *Infer) Run(cmd *cobra.Command, _ []string) error {
	nodes, err := indices(in.net.Index, in.Queries)
	if err != nil {
		return blame("--query", err)
	}
	slices.Sort(nodes)
	count := 1
	if in.Cases != "" {
		count = expectedCases(in.Cases)
	}
	engine, err := in.compileMetrics(cmd, slices.Compact(nodes), count)
	if err != nil {
		return err
	}
	out := &answerPrinter{Writer: bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10), net: in.net, engine: engine}
	if !cli.WantsJSON(cmd) {
		out.table = cli.NewTable(out.Writer)
	}
	if in.Cases != "" {
		err = out.answerCases(cmd, in.Cases, in.evidence)
	} else if err = engine.Update(in.evidence); err == nil {
		out.printAnswer()
	}
	return cmp.Or(out.Flush(), err)
}

// answerPrinter prints an engine's answers. Its writer keeps any error until Flush.
type answerPrinter struct {
	*bufio.Writer
	net    *reasoner.Network
	engine *metrics.Engine
	table  *cli.Table // nil for JSON
	line   []byte
}

// answerCases prints an answer or an error for every case. An impossible case is a valid
// answer. After any other fault the rest are still answered, and then the command fails.
func (p *answerPrinter) answerCases(cmd *cobra.Command, path string, common *reasoner.Evidence) error {
	input, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer input.Close()
	// A program at the other end of a pipe may wait for an answer before it asks again.
	cases := casefile.NewReader(path, watchedReader{input, p.Flush}, common)
	var first error
	failed := 0
	for cmd.Context().Err() == nil && cases.Next() {
		evidence, fault := cases.Evidence()
		if fault == nil {
			fault = p.engine.Update(evidence)
		}
		if fault == nil {
			p.printCase(cases)
			continue
		}
		if fault = fmt.Errorf("%s: %w", cases.Place(), fault); !errors.Is(fault, reasoner.ErrImpossible) {
			first, failed = cmp.Or(first, fault), failed+1
		}
		p.printFault(fault)
	}
	if err := cmp.Or(cmd.Context().Err(), cases.Err()); err != nil || first == nil {
		return err
	}
	return fmt.Errorf("%w (%d of %d cases failed)", first, failed, cases.Count())
}

func (p *answerPrinter) printFault(fault error) {
	if p.table == nil {
		lines := json.NewEncoder(p)
		lines.SetEscapeHTML(false)
		_ = lines.Encode(map[string]string{"error": fault.Error()})
	} else {
		p.printLine(fault.Error())
	}
}

func (p *answerPrinter) printLine(text string) {
	p.table.Row(text)
	_ = p.table.Flush()
}

func (p *answerPrinter) printCase(cases *casefile.Reader) {
	if p.table != nil {
		p.printLine(cases.Place())
		defer p.printLine("")
	}
	p.printAnswer()
}

func (p *answerPrinter) printAnswer() {
	if p.table == nil {
		p.line = p.engine.AppendJSON(p.line[:0])
		_, _ = p.Write(p.line)
		return
	}
	chosen, cells := p.engine.Metrics(), []string{"NODE", "STATE"}
	for _, m := range chosen {
		cells = append(cells, strings.ToUpper(m.String()))
	}
	note := "* outer bounds: the exact ones lie within them, and more --work may find them"
	if len(chosen) == 1 && chosen[0] == metrics.Point {
		logProbability, _ := p.engine.LogEvidence()
		cells[2], note = "PROBABILITY", fmt.Sprintf("log probability of the evidence: %.6f", logProbability)
	} else if p.engine.IsExact() {
		note = "all results are exact"
	}
	p.table.Row(cells...)
	for _, node := range p.engine.Nodes() {
		name := p.net.Nodes[node].Name
		for state, label := range p.net.Nodes[node].States {
			cells, name = append(cells[:0], name, label), ""
			for _, m := range chosen {
				cells = append(cells, formatReading(p.engine.Reading(m, node, state), m))
			}
			p.table.Row(cells...)
		}
	}
	p.printLine(note)
}

func formatReading(r metrics.Reading, m metrics.Metric) string {
	words := make([]string, 0, 4)
	for _, x := range r.AppendNumbers(make([]float64, 0, 3), m) {
		words = append(words, formatProbability(x))
	}
	if r.Outer {
		words = append(words, "*")
	}
	return strings.Join(words, " ")
}
