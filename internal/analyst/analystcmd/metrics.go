package analystcmd

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/draw"
	"example.org/edge-agent/reasoner/imprecise"
	"example.org/edge-agent/reasoner/metrics"
)

// MetricChoice is the value of the flag --metric.
type MetricChoice []metrics.Metric

// MetricNames lists the choices.
const MetricNames = "point, interval, ds, dsm, fuzzy or all"

// Type names the kind of value in the help.
func (c *MetricChoice) Type() string { return "name" }

func (c *MetricChoice) String() string {
	if len(*c) == 1 {
		return (*c)[0].String()
	}
	return "all"
}

// Set takes one of [MetricNames].
func (c *MetricChoice) Set(name string) error {
	*c = nil
	for _, m := range metrics.All() {
		if name == m.String() || name == "all" {
			*c = append(*c, m)
		}
	}
	if *c == nil {
		return errors.New("want " + MetricNames)
	}
	return nil
}

// Metrics is a model to be read in some of the five metrics.
type Metrics struct {
	Model
	Chosen MetricChoice
	Width  reasoner.Width // whose parts, if their flags are given, replace the model's
	Work   int
}

// compileMetrics applies the flags of width to a copy of the model, and compiles it for the
// given nodes (nil for all) and about so many cases (0 for any number).
func (m *Metrics) compileMetrics(cmd *cobra.Command, nodes []int, cases int) (*metrics.Engine, error) {
	if err := m.Width.Validate(); err != nil {
		return nil, cli.Usagef("%w", err)
	}
	wide, given := *m.net, cmd.Flags().Changed
	if given("radius") || given("odds") {
		wide.Width.Radius, wide.Width.Odds = m.Width.Radius, m.Width.Odds
	}
	if given("discount") {
		wide.Width.Discount = m.Width.Discount
	}
	options := metrics.Options{Metrics: m.Chosen, Nodes: nodes, MaxMemory: int64(m.MaxMemory), Queries: cases, Work: m.Work}
	if m.Work <= 0 {
		options.Work = imprecise.NoWork
	}
	engine, err := metrics.Compile(&wide, options)
	return engine, blame(m.path, err)
}

// Draw is "model draw".
type Draw struct {
	Metrics
	Out  string
	Dark bool
}

type drawing struct {
	File string `json:"file,omitempty"`
	SVG  string `json:"svg,omitempty"`
}

// Run draws the network with its posteriors.
func (d *Draw) Run(cmd *cobra.Command, args []string) error {
	if d.Out != "" && !strings.EqualFold(filepath.Ext(d.Out), ".svg") {
		return cli.Usagef("--out %s: the name must end in .svg", d.Out)
	} else if err := d.Load(cmd, args); err != nil {
		return err
	}
	engine, err := d.compileMetrics(cmd, nil, 1)
	if err != nil {
		return err
	}
	if err := engine.Update(d.evidence); err != nil {
		return err
	}
	view := draw.View{Posteriors: engine.Posteriors, Evidence: d.evidence}
	if d.Dark {
		view.Theme = draw.Dark
	}
	var svg bytes.Buffer
	if err := draw.New(d.net).WriteSVG(&svg, view); err != nil {
		return blame(d.path, err)
	}
	return deliverDrawing(cmd, d.Out, svg.Bytes())
}

// deliverDrawing writes the SVG to a file or, without a path, to standard output.
func deliverDrawing(cmd *cobra.Command, path string, svg []byte) error {
	result := drawing{File: path}
	switch {
	case path != "":
		if err := renameio.WriteFile(path, svg, 0o644); err != nil {
			return err
		}
	case cli.WantsJSON(cmd):
		result.SVG = string(svg)
	default:
		_, err := cmd.OutOrStdout().Write(svg)
		return err
	}
	return cli.Print(cmd, result, func(t *cli.Table) { t.Row("wrote " + path) })
}
