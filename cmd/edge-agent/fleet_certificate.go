package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/technician/fleet"
)

func certificateCommand() *cobra.Command {
	return cli.Group("certificate", "Get a booth its login for the broker; the key stays on the board",
		certificateRequestCommand(), certificateInstallCommand())
}

func certificateRequestCommand() *cobra.Command {
	type result struct {
		Booth   string `json:"booth"`
		Request string `json:"request"`
	}
	cmd := &cobra.Command{Use: "request", Short: "Print a request to be signed, making the key if there is none", Args: cobra.NoArgs}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		request, err := fleet.Request(cfg)
		if err != nil {
			return err
		}
		return cli.Print(cmd, result{cfg.Booth, string(request)}, func(t *cli.Table) {
			for line := range strings.Lines(string(request)) {
				t.Row(strings.TrimSpace(line))
			}
		})
	}
	return cmd
}

func certificateInstallCommand() *cobra.Command {
	type result struct {
		File    string    `json:"file"`
		Expires time.Time `json:"expires"`
	}
	cmd := &cobra.Command{Use: "install FILE", Short: "Install this board's certificate from a PEM file, which may hold a whole fleet's", Args: cobra.ExactArgs(1)}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, configErr := config.Load(*path)
		bundle, bundleErr := textfile.ReadText(args[0])
		if err := errors.Join(configErr, bundleErr); err != nil {
			return err
		}
		expiry, err := fleet.InstallCertificate(cfg, bundle)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return cli.Print(cmd, result{cfg.Broker.CertFile, expiry}, func(t *cli.Table) {
			t.Row(fmt.Sprintf("Installed %s, which runs out on %s.", cfg.Broker.CertFile, expiry.Format(time.DateOnly)))
		})
	}
	return cmd
}
