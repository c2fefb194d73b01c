package analystcmd

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/reasoner/exposure"
)

// Compare is "exposure evaluate".
type Compare struct {
	Game
	Watch, Rules []string
	Games        int
	Seed         uint64
	Plot         string // a file for the survival curves
}

// strategyResult is a strategy of the owner, and how it fared.
type strategyResult struct {
	Strategy  string     `json:"strategy"`
	Detail    string     `json:"detail,omitempty"`
	Rounds    float64    `json:"rounds"`
	Payoff    float64    `json:"payoff"`
	Games     int        `json:"games,omitempty"`
	Simulated float64    `json:"simulated,omitempty"`
	Interval  [2]float64 `json:"interval,omitzero"`

	policy     exposure.Policy
	evaluation *exposure.Evaluation
	simulation *exposure.Simulation
}

// Run plays each of the owner's strategies against the minimax attacker.
func (c *Compare) Run(cmd *cobra.Command, args []string) error {
	if c.Games != 0 && (c.Games < exposure.MinGames || c.Games > exposure.MaxGames) {
		return cli.Usagef("--games %d is neither 0 nor from %d to %d", c.Games, exposure.MinGames, exposure.MaxGames)
	}
	if c.Plot != "" {
		if err := checkOutput(c.Plot, args...); err != nil {
			return err
		}
	}
	game, err := c.setUp(cmd, args)
	if err != nil {
		return err
	}
	results, err := fixedStrategies(game, c.Watch, c.Rules)
	if err != nil {
		return err
	}
	solution, err := solveGame(cmd, game)
	if err != nil {
		return err
	}
	results = append(results, &strategyResult{Strategy: "minimax", policy: solution.Owner})
	for _, s := range results {
		if err := s.measure(cmd.Context(), solution, c.Games, c.Seed); err != nil {
			return err
		}
	}
	err = cli.PrintAll(cmd, results, strategyRow, "STRATEGY", "ROUNDS", "WITH COSTS", "SIMULATED", "95% INTERVAL", "")
	if err != nil || c.Plot == "" {
		return err
	}
	return plotSurvival(cmd.Context(), c.Plot, results)
}

// fixedStrategies returns the strategies that need no solution.
func fixedStrategies(game *exposure.Game, watch, rules []string) ([]*strategyResult, error) {
	if len(watch) == 0 {
		watch = game.Costliest(2)
	}
	passive, err := game.Watchlist(watch...)
	if err != nil {
		return nil, fmt.Errorf("--watch: %w", err)
	}
	results := []*strategyResult{
		{Strategy: "idle", policy: game.Policy(exposure.Idle)},
		{Strategy: "passive", Detail: describeNames(watch), policy: game.Policy(passive)},
		{Strategy: "random", policy: game.Policy(exposure.Random)},
	}
	for i, text := range rules {
		rule, err := game.Rule(text)
		if err != nil {
			return nil, fmt.Errorf("--rule: %w", err)
		}
		results = append(results, &strategyResult{Strategy: fmt.Sprint("rule ", i+1), Detail: strings.TrimSpace(text), policy: game.Policy(rule)})
	}
	return results, nil
}

// measure computes the strategy's expected result exactly, and also simulates so many
// games unless that is 0.
func (c *strategyResult) measure(ctx context.Context, solution *exposure.Solution, games int, seed uint64) (err error) {
	if c.evaluation, err = solution.Evaluate(ctx, c.policy); err != nil {
		return err
	}
	if c.Rounds, c.Payoff = c.evaluation.Rounds, c.evaluation.Payoff; games == 0 {
		return nil
	}
	if c.simulation, err = c.evaluation.Simulate(ctx, games, rand.New(rand.NewPCG(seed, 0))); err != nil {
		return fmt.Errorf("--games: %w", err)
	}
	c.Games, c.Simulated, c.Interval = games, c.simulation.Mean, [2]float64{c.simulation.Low, c.simulation.High}
	return nil
}

func strategyRow(table *cli.Table, c *strategyResult) {
	simulated, interval := "-", "-"
	if c.simulation != nil {
		simulated, interval = fmt.Sprintf("%.2f", c.Simulated), fmt.Sprintf("%.2f to %.2f", c.Interval[0], c.Interval[1])
	}
	table.Row(c.Strategy, fmt.Sprintf("%.3f", c.Rounds), fmt.Sprintf("%.3f", c.Payoff), simulated, interval, c.Detail)
}

// plotSurvival draws the chance that the target is still safe after each round. The axis
// runs to three times the longest mean, by when about 95% of games are over.
func plotSurvival(ctx context.Context, path string, results []*strategyResult) error {
	const mostRounds, marks = 2000, 20
	horizon := 0
	for _, c := range results {
		horizon = max(horizon, int(min(3*c.Rounds, mostRounds)))
	}
	chart := plot.Chart{
		Title: "Survival against the minimax attacker: exact lines, simulated points", Height: 320,
		X: plot.Axis{Label: "rounds"}, Y: plot.Axis{Label: "chance that the target is safe", Max: 1},
	}
	for i, c := range results {
		curve, err := c.evaluation.Survival(ctx, horizon)
		if err != nil {
			return err
		}
		exact := plot.Series{Name: fmt.Sprintf("%s, %.1f", c.Strategy, c.Rounds), Colour: plot.Colour(i)}
		simulated := plot.Series{Style: plot.Points, Colour: exact.Colour}
		for round, p := range curve {
			exact.Add(float64(round), p)
			if c.simulation != nil && round%(1+horizon/marks) == 0 {
				simulated.Add(float64(round), c.simulation.Survival(round))
			}
		}
		chart.Series = append(chart.Series, exact, simulated)
	}
	return plot.Save(path, chart)
}
