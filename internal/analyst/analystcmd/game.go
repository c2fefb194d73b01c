package analystcmd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner/csvfile"
	"example.org/edge-agent/reasoner/exposure"
)

// Game sets up the game between the owner of some credentials and an attacker.
type Game struct {
	Exposure
	Target  string
	Control []string // the attributes in play
	Reduce  int
}

// setUp loads the network, and makes the game that the flags describe.
func (g *Game) setUp(cmd *cobra.Command, args []string) (game *exposure.Game, err error) {
	if g.Reduce < 0 || g.Reduce > exposure.MaxInPlay {
		return nil, cli.Usagef("--reduce %d is not from 1 to %d", g.Reduce, exposure.MaxInPlay)
	} else if err := g.Load(cmd, args); err != nil {
		return nil, err
	}
	setup := exposure.Setup{Target: g.eco.Target, Known: g.known, Keep: g.Reduce}
	if g.Target != "" {
		if setup.Target, err = g.eco.Index(g.Target); err != nil {
			return nil, blame("--target", err)
		}
	} else if setup.Target < 0 {
		return nil, cli.Usagef("no attribute is tagged target; name one with --target")
	}
	if setup.InPlay, err = indices(g.eco.Index, g.Control); err != nil {
		return nil, blame("--control", err)
	}
	game, err = exposure.NewGame(g.eco, setup)
	if _, tooLarge := errors.AsType[*exposure.TooLargeError](err); tooLarge {
		err = fmt.Errorf("%w; choose some with --control, or keep the most relevant with --reduce 12", err)
	}
	return game, err
}

// solveGame solves the game, and reports each iteration once two seconds have passed.
func solveGame(cmd *cobra.Command, game *exposure.Game) (*exposure.Solution, error) {
	began := time.Now()
	return game.Solve(cmd.Context(), func(iteration int, residual float64) {
		if time.Since(began) > 2*time.Second {
			cmd.PrintErrf("iteration %d: Bellman residual %.3g\n", iteration, residual)
		}
	})
}

// Solve is "exposure solve".
type Solve struct {
	Game
	OneRound, Policy bool
}

// Run prints the best play: from the start, in every state, or for one round.
func (s *Solve) Run(cmd *cobra.Command, args []string) error {
	if s.OneRound && s.Policy {
		return cli.Usagef("a game of --one-round has no --policy")
	}
	game, err := s.setUp(cmd, args)
	if err != nil {
		return err
	} else if s.OneRound {
		return s.printOneRound(cmd, game)
	}
	solution, err := solveGame(cmd, game)
	if err != nil {
		return err
	} else if s.Policy {
		return printPolicy(cmd, solution)
	}
	return printSolution(cmd, s.eco.Attributes[game.Target].Name, solution)
}

// stateProfile is the best play in one state.
type stateProfile struct {
	Exposed  []string           `json:"exposed"`
	Value    float64            `json:"value"`
	Owner    map[string]float64 `json:"owner"`
	Attacker map[string]float64 `json:"attacker"`
}

func profileOf(s *exposure.Solution, state exposure.State) stateProfile {
	named := func(policy exposure.Policy) map[string]float64 {
		mix := map[string]float64{}
		for action, p := range policy.Mix(state) {
			if p > 0 {
				mix[s.Game.ActionName(exposure.Action(action))] = p
			}
		}
		return mix
	}
	return stateProfile{s.Game.Exposed(state), s.Values[state], named(s.Owner), named(s.Attacker)}
}

// describeMix names the one action that is always taken, or each with its probability.
func describeMix(mix map[string]float64) string {
	names := slices.Sorted(maps.Keys(mix))
	if len(names) > 1 {
		for i, name := range names {
			names[i] = fmt.Sprintf("%s %.3g", name, mix[name])
		}
	}
	return describeNames(names)
}

func describeNames(names []string) string {
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, ", ")
}

func printPolicy(cmd *cobra.Command, s *exposure.Solution) error {
	profiles := make([]stateProfile, len(s.Values))
	for state := range profiles {
		profiles[state] = profileOf(s, exposure.State(state))
	}
	return cli.PrintAll(cmd, profiles, func(table *cli.Table, p stateProfile) {
		table.Row(sixDigits(p.Value), describeMix(p.Owner), describeMix(p.Attacker), describeNames(p.Exposed))
	}, "VALUE", "OWNER PROTECTS", "ATTACKER EXPOSES", "WHEN EXPOSED")
}

type solvedGame struct {
	Target string   `json:"target"`
	InPlay []string `json:"in_play"`
	States int      `json:"states"`
	stateProfile
	Iterations int     `json:"iterations"`
	Guarded    bool    `json:"guarded"`
	Residual   float64 `json:"residual"`
	ErrorBound float64 `json:"error_bound"`
}

func printSolution(cmd *cobra.Command, target string, s *exposure.Solution) error {
	g := solvedGame{
		Target: target, InPlay: s.Game.Exposed(exposure.State(len(s.Values) - 1)), States: len(s.Values), stateProfile: profileOf(s, s.Game.Start),
		Iterations: s.Iterations, Guarded: s.Guarded, Residual: s.Residual, ErrorBound: s.ErrorBound,
	}
	return cli.Print(cmd, g, func(table *cli.Table) {
		iterations := fmt.Sprint(g.Iterations)
		if g.Guarded {
			iterations += ", with the guard"
		}
		table.Row("target", g.Target)
		table.Row("in play", fmt.Sprintf("%s (%d states)", describeNames(g.InPlay), g.States))
		table.Row("exposed at first", describeNames(g.Exposed))
		table.Row("value", sixDigits(g.Value)+" rounds")
		table.Row("owner protects", describeMix(g.Owner))
		table.Row("attacker exposes", describeMix(g.Attacker))
		table.Row("iterations", iterations)
		table.Row("Bellman residual", fmt.Sprintf("%.2g, so no value is off by more than %.2g", g.Residual, g.ErrorBound))
	})
}

// SolveMatrix is "exposure matrix".
func SolveMatrix(cmd *cobra.Command, args []string) error {
	cells, err := csvfile.Load(args[0])
	if err != nil {
		return err
	}
	matrix, err := exposure.ReadMatrix(cells)
	if err != nil {
		return err
	}
	solved, err := solveMatrix(matrix)
	if err != nil {
		return blame(args[0], err)
	}
	return solved.print(cmd, "row", "column")
}

type solvedMatrix struct {
	Value       float64     `json:"value"`
	Row         []float64   `json:"row"`
	Column      []float64   `json:"column"`
	RowNames    []string    `json:"row_names"`
	ColumnNames []string    `json:"column_names"`
	Gap         float64     `json:"gap"`
	Payoffs     [][]float64 `json:"payoffs,omitempty"` // unless the user gave them
}

func solveMatrix(m *exposure.Matrix) (solvedMatrix, error) {
	e, err := m.Solve()
	return solvedMatrix{Value: e.Value, Row: e.Row, Column: e.Column, RowNames: m.Rows, ColumnNames: m.Columns, Gap: e.Gap}, err
}

func (m solvedMatrix) print(cmd *cobra.Command, rowPlayer, columnPlayer string) error {
	return cli.Print(cmd, m, func(table *cli.Table) {
		for i, p := range m.Row {
			table.Row(rowPlayer, m.RowNames[i], sixDigits(p))
		}
		for i, p := range m.Column {
			table.Row(columnPlayer, m.ColumnNames[i], sixDigits(p))
		}
		table.Row()
		table.Row("value", sixDigits(m.Value))
	}, "PLAYER", "ACTION", "PROBABILITY")
}

// printOneRound solves the single-round game that a network gives.
func (s *Solve) printOneRound(cmd *cobra.Command, game *exposure.Game) error {
	if err := s.prepareAnalyst(); err != nil {
		return err
	}
	matrix, err := game.OneRound(cmd.Context(), s.analyst)
	if err != nil {
		return err
	}
	solved, err := solveMatrix(matrix)
	if err != nil {
		return err
	}
	solved.Payoffs = slices.Collect(slices.Chunk(matrix.Payoffs, len(matrix.Columns)))
	return solved.print(cmd, "owner", "attacker")
}
