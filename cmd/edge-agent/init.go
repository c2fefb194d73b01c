package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/fleet"
	"example.org/edge-agent/internal/sensors"
	"example.org/edge-agent/internal/setup"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a config for what is plugged in",
		Long:  "Write a config for what is plugged in. On a terminal it asks for whatever no flag gives.",
		Example: "  edge-agent init\n" +
			"  edge-agent init --yes --site yyc --booth lane-1 --broker tls://mqtt.example.org --document serial\n" +
			"  edge-agent init --yes --config booth.yaml --audio file:voice.wav",
		Args: cobra.NoArgs,
	}
	var plan setup.Plan
	board := setup.Board{OpenI2C: openIdleI2C}
	path, broker, flags := configFlag(cmd), brokerFlags(cmd), cmd.Flags()
	flags.StringVar(&plan.Site, "site", "", "the site's `name`")
	flags.StringVar(&plan.Booth, "booth", "", "the booth's `name`")
	flags.StringVar(&plan.StateDir, "state-dir", "", "the `folder` for the journal (default \"state\", beside the config)")
	flags.StringVar(&plan.Weights, "weights", "", "the `folder` of face weights (default the packaged ones, if they are there)")
	for sensor := range frame.NumSensors {
		flags.String(sensor.String(), "", fmt.Sprintf("a `driver`, with its place if need be (%s, file:PATH), or none", sensors.KindOf(sensor).Example))
	}
	flags.IntVar(&board.I2C, "i2c-bus", 1, "the `number` of the I2C bus to look at")
	flags.StringVar(&board.Root, "root", "/", "list the devices under this `folder`")
	_ = flags.MarkHidden("root")
	yes := flags.BoolP("yes", "y", false, "ask nothing, even on a terminal")
	force := flags.Bool("force", false, "replace an existing config, and keep a copy of it")

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := setup.Vacant(*path); err != nil && !*force {
			return err
		}
		if _, err := os.Stat(setup.PackagedWeights); err == nil && !flags.Changed("weights") {
			plan.Weights = setup.PackagedWeights
		}
		found := board.Probe()
		for _, note := range found.Notes {
			cmd.PrintErrln(note)
		}
		plan.Broker = *broker
		plan.Adopt(found)
		for sensor := range frame.NumSensors {
			if flag := flags.Lookup(sensor.String()); flag.Changed {
				if plan.Sensors[sensor], err = found.Name(sensor, flag.Value.String()); err != nil {
					return cli.Usagef("--%s: %w", sensor, err)
				}
			}
		}
		if !*yes && term.IsTerminal(int(os.Stdin.Fd())) {
			if err := interview(cmd, &plan); err != nil {
				return fmt.Errorf("%w; nothing was written", err)
			}
		}
		saved, err := setup.Save(*path, plan.Config(), *force)
		if err != nil {
			return err
		}
		saved.Warnings = append(saved.Warnings, found.Warnings...)
		return printSaved(cmd, saved, &plan)
	}
	return cmd
}

// openIdleI2C leaves the bus to the service while that runs.
func openIdleI2C(number int) (setup.Bus, error) {
	inUse, err := central.InUse(fleet.StateDir)
	if inUse {
		err = errors.New("the service is running and may be using the bus")
	}
	if err != nil {
		return nil, err
	}
	return setup.OpenI2C(number)
}

// interview ends at an interrupt, which a read from the terminal would sit out.
func interview(cmd *cobra.Command, plan *setup.Plan) error {
	questions := setup.Interview{In: os.Stdin, Out: cmd.ErrOrStderr(), Settled: cmd.Flags().Changed}
	done := make(chan error, 1)
	go func() { done <- questions.Complete(plan) }()
	select {
	case err := <-done:
		return err
	case <-cmd.Context().Done():
		cmd.PrintErrln()
		return errors.New("interrupted")
	}
}

func printSaved(cmd *cobra.Command, s setup.Saved, plan *setup.Plan) error {
	s.Warnings = append([]string{}, s.Warnings...)
	return cli.Print(cmd, s, func(t *cli.Table) {
		for sensor, device := range plan.Sensors {
			entry := setup.None
			if device.Driver != "" {
				entry = device.String()
			}
			t.Row(frame.Sensor(sensor).String(), entry)
		}
		for _, warning := range s.Warnings {
			t.Row("warning: " + warning)
		}
		if s.Backup != "" {
			t.Row("The old config is in " + s.Backup + ".")
		}
		t.Row(fmt.Sprintf("Wrote %s. Next: edge-agent doctor --config %[1]s", s.File))
	})
}
