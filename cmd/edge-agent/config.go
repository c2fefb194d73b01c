package main

import (
	"errors"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/technician/doctor"
)

func configCommand() *cobra.Command {
	return cli.Group("config", "Work with a booth's config", configCheckCommand())
}

func configCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Report every mistake in a config and the files that it names, without touching a device",
		Args:  cobra.NoArgs,
	}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, mistakes := doctor.CheckConfig(*path)
		return errors.Join(mistakes, cli.Print(cmd, result, result.Rows))
	}
	return cmd
}
