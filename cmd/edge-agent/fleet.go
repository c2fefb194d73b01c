package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/technician/fleet"
	"example.org/edge-agent/reasoner/csvfile"
)

func fleetCommand() *cobra.Command {
	var base, folder string
	cmd := &cobra.Command{
		Use:   "fleet LANES.csv --config FILE",
		Short: "Make each board's provisioning file, and the broker's ACL, from a sheet of lanes",
		Long: "Make each board's provisioning file, and the broker's ACL, from a sheet of lanes.\n" +
			"The sheet has a column \"booth\", and one for any other key of the config that differs by lane.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			rows, err := csvfile.Load(args[0])
			if err != nil {
				return err
			}
			lanes, err := fleet.Plan(rows, base)
			if err != nil {
				return err
			}
			files, err := fleet.Save(folder, lanes)
			if err != nil {
				return err
			}
			return cli.PrintAll(cmd, files, func(t *cli.Table, f fleet.File) { t.Row(f.Path, f.Site, f.Booth) }, "FILE", "SITE", "BOOTH")
		},
	}
	cmd.Flags().StringVarP(&base, "config", "c", "", "the config `file` that all lanes share")
	cmd.Flags().StringVar(&folder, "out", "fleet", "write into this `folder`")
	cobra.CheckErr(cmd.MarkFlagRequired("config"))
	return cmd
}

func provisionCommand() *cobra.Command {
	board := fleet.Board{Check: func(cfg *config.Config) error {
		_, err := agent.Check(cfg)
		return err
	}}
	cmd := &cobra.Command{
		Use:   "provision BOOT_DIR",
		Short: "Take a config and a certificate from the boot partition, as the package does at each boot",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			type result struct {
				Event string `json:"event"`
			}
			board.BootDir, board.Hardware = args[0], strings.TrimSpace(board.Hardware)
			events, err := board.Provision()
			for _, event := range events {
				err = errors.Join(err, cli.Print(cmd, result{event}, func(t *cli.Table) { t.Row(event) }))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&board.ConfigDir, "config-dir", filepath.Dir(defaultConfig), "the `folder` of config.yaml")
	cmd.Flags().StringVar(&board.StateDir, "state", fleet.StateDir, "the state `folder`")
	cmd.Flags().StringVar(&board.Hardware, "hardware", "", "the card's `serial` number, by which a copy of a used card is noticed")
	return cmd
}
