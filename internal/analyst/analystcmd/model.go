package analystcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/casefile"
	"example.org/edge-agent/reasoner/netfile"
)

// BuiltIn stands for the default booth model, in place of a file.
const BuiltIn = "built-in"

// Model is a network and the findings of one case, as a command line gives them.
type Model struct {
	MaxMemory MemoryLimit
	// Each of these is a list of "node=value".
	Hard, Likelihoods, Intervals, Masses, Interventions []string

	path     string
	net      *reasoner.Network
	evidence *reasoner.Evidence
}

// Load reads the model that the first argument names, applies the interventions, and
// enters the findings.
func (m *Model) Load(_ *cobra.Command, args []string) (err error) {
	if m.path = args[0]; m.path == BuiltIn {
		m.net = judge.DefaultModel().Network()
	} else if m.net, err = netfile.Load(m.path); err != nil {
		return err
	}
	held := reasoner.NewEvidence(m.net)
	if err := addFindings(held, reasoner.Hard, "do", m.Interventions...); err != nil {
		return err
	}
	for _, node := range held.Nodes() {
		m.net = m.net.Do(node, held.State(node))
	}
	m.evidence = reasoner.NewEvidence(m.net)
	return cmp.Or(
		addFindings(m.evidence, reasoner.Hard, "evidence", m.Hard...),
		addFindings(m.evidence, reasoner.Likelihood, "likelihood", m.Likelihoods...),
		addFindings(m.evidence, reasoner.IntervalFinding, "interval", m.Intervals...),
		addFindings(m.evidence, reasoner.MassFinding, "mass", m.Masses...))
}

func addFindings(evidence *reasoner.Evidence, kind reasoner.Kind, flag string, arguments ...string) error {
	for _, argument := range arguments {
		switch err := casefile.Add(evidence, kind, argument); {
		case errors.Is(err, casefile.ErrNoValue):
			return cli.Usagef("--%s %s: %w", flag, argument, err)
		case err != nil:
			return fmt.Errorf("--%s %s: %w", flag, argument, err)
		}
	}
	return nil
}

// compile returns the point engine, to answer about so many queries, or any number if 0.
func (m *Model) compile(queries int) (*reasoner.Engine, error) {
	engine, err := reasoner.Compile(m.net, reasoner.Options{MaxMemory: int64(m.MaxMemory), Queries: queries})
	return engine, blame(m.path, err)
}

func millisecondsSince(start time.Time) float64 {
	return float64(time.Since(start).Microseconds()) / 1e3
}

type modelReport struct {
	File        string  `json:"file"`
	OK          bool    `json:"ok"`
	Nodes       int     `json:"nodes"`
	Arcs        int     `json:"arcs"`
	Unsourced   int     `json:"nodes_without_source"`
	MemoryBytes float64 `json:"memory_bytes"`
	CompileMS   float64 `json:"compile_ms"`
}

// Check is "model check". It also reports on a model that needs too much memory.
func (m *Model) Check(cmd *cobra.Command, _ []string) error {
	start := time.Now()
	engine, refusal := m.compile(0)
	r := modelReport{File: m.path, OK: refusal == nil, Nodes: len(m.net.Nodes), CompileMS: millisecondsSince(start)}
	if tooLarge, ok := errors.AsType[*reasoner.TooLargeError](refusal); ok {
		r.MemoryBytes = tooLarge.Need
	} else if refusal != nil {
		return refusal
	} else {
		r.MemoryBytes = float64(engine.MemoryBytes())
	}
	for _, node := range m.net.Nodes {
		r.Arcs += len(node.Parents)
		if node.Source == "" {
			r.Unsourced++
		}
	}
	return errors.Join(cli.Print(cmd, r, r.rows), refusal)
}

func (r modelReport) rows(t *cli.Table) {
	t.Row("nodes", strconv.Itoa(r.Nodes))
	t.Row("arcs", strconv.Itoa(r.Arcs))
	t.Row("nodes without a source", strconv.Itoa(r.Unsourced))
	t.Row("memory", reasoner.FormatBytes(r.MemoryBytes))
	t.Row("compile time", strconv.FormatFloat(r.CompileMS, 'f', 1, 64)+" ms")
}

// Convert is "model convert".
type Convert struct {
	Model
	Force bool
}

type conversion struct {
	File  string `json:"file"`
	Nodes int    `json:"nodes"`
}

// Run writes the model to the file that the second argument names.
func (c *Convert) Run(cmd *cobra.Command, args []string) error {
	r := conversion{args[1], len(c.net.Nodes)}
	data, err := netfile.Marshal(r.File, c.net)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(r.File); err == nil && !c.Force {
		return fmt.Errorf("%s exists; --force replaces it, with any comments and layout in it", r.File)
	}
	if err := renameio.WriteFile(r.File, data, 0o644); err != nil {
		return err
	}
	return cli.Print(cmd, r, func(t *cli.Table) { t.Row(fmt.Sprintf("wrote %d nodes to %s", r.Nodes, r.File)) })
}
