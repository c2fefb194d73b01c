// Package setup is the command "init": it writes a booth's first config from
// what is plugged in.
//
// A [Board] is probed for [Findings], by asking each driver's descriptor. A [Plan]
// starts from those, is completed by flags and by an [Interview] at the terminal,
// and gives the config's text. [Save] writes that, if the agent would accept it.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/cli"
)

// Init is one run of the command.
type Init struct {
	Plan
	Board Board
	Path  string // of the config
	Force bool   // replace a config that is there
	// Named is what each sensor's flag says, as [Findings.Name] takes it.
	Named [frame.NumSensors]string
	// Given reports whether a flag, such as "site" or "audio", was given.
	Given func(flag string) bool
	// Terminal gives the answers to questions. With nil, nothing is asked.
	Terminal io.Reader
	Log      io.Writer // takes notes and questions
}

// Run probes the board, completes the plan and saves the config.
func (i *Init) Run(ctx context.Context) (saved Saved, err error) {
	if err := checkAbsent(i.Path); err != nil && !i.Force {
		return saved, err
	}
	if _, err := os.Stat(PackagedWeights); err == nil && !i.Given("weights") {
		i.Weights = PackagedWeights
	}
	found := i.Board.Probe()
	for _, note := range found.Notes {
		fmt.Fprintln(i.Log, note)
	}
	i.Adopt(found)
	for sensor := range frame.NumSensors {
		if i.Given(sensor.String()) {
			if i.Sensors[sensor], err = found.Name(sensor, i.Named[sensor]); err != nil {
				return saved, cli.Usagef("--%s: %w", sensor, err)
			}
		}
	}
	if i.Terminal != nil {
		if err := i.interview(ctx); err != nil {
			return saved, fmt.Errorf("%w; nothing was written", err)
		}
	}
	saved, err = Save(i.Path, i.Config(), i.Force)
	saved.Warnings = append(append([]string{}, saved.Warnings...), found.Warnings...)
	return saved, err
}

// interview returns at an interrupt, which does not end a read from the terminal.
func (i *Init) interview(ctx context.Context) error {
	questions := Interview{In: i.Terminal, Out: i.Log, Settled: i.Given}
	done := make(chan error, 1)
	go func() { done <- questions.Complete(&i.Plan) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		fmt.Fprintln(i.Log)
		return errors.New("interrupted")
	}
}

// Rows prints the chosen sensors and what was saved, for a person.
func (i *Init) Rows(t *cli.Table, saved Saved) {
	for sensor, device := range i.Sensors {
		t.Row(frame.Sensor(sensor).String(), device.String())
	}
	for _, warning := range saved.Warnings {
		t.Row("warning: " + warning)
	}
	if saved.Backup != "" {
		t.Row("The old config is in " + saved.Backup + ".")
	}
	t.Row(fmt.Sprintf("Wrote %s. Next: edge-agent doctor --config %[1]s", saved.File))
}
