package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/technician/gallery"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/identity"
)

type calibrationResult struct {
	Calibration *identity.Calibration `json:"calibration"`
	Groups      []identity.Errors     `json:"groups"`
	Unusable    int                   `json:"unusable"`
}

func weightsCalibrateCommand() *cobra.Command {
	var (
		paths        facefiles.Paths
		out          string
		falseMatches float64
	)
	cmd := &cobra.Command{
		Use:   "calibrate PICTURES",
		Short: "Measure face verification on labelled pictures, and fit a calibration to them",
		Long: `Measure face verification on labelled pictures, and fit a calibration to them.

PICTURES is a folder with a folder for each person, or a CSV file with the columns
file and person. Each further column, such as ethnicity or sex, divides the people
into groups, and the threshold is set by the worst group.

Without --out nothing is fitted, and the errors are those of the present calibration.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !(falseMatches >= 1e-6 && falseMatches <= 0.05) {
				return cli.Usagef("--false-matches must be from 0.000001 to 0.05")
			}
			result, err := calibrateFaces(cmd, args[0], paths, out, falseMatches)
			if err != nil {
				return err
			}
			return cli.Print(cmd, result, result.rows, "GROUP", "PEOPLE", "MATCH DISTANCE", "FALSE MATCHES", "FALSE NON-MATCHES")
		},
	}
	faceFlags(cmd, &paths)
	cmd.Flags().StringVar(&out, "out", "", "fit a calibration and write it to this `file`")
	cmd.Flags().Float64Var(&falseMatches, "false-matches", 0.001, "the highest false match `rate` in any group")
	cmd.MarkFlagsMutuallyExclusive("out", "calibration")
	return cmd
}

func calibrateFaces(cmd *cobra.Command, source string, paths facefiles.Paths, out string, falseMatches float64) (r calibrationResult, err error) {
	labels, err := gallery.ReadLabels(source)
	if err != nil {
		return r, err
	}
	var options face.Options
	if out == "" {
		options, err = facefiles.Open(paths)
	} else { // A new embedder has no calibration yet.
		options.Networks, err = facefiles.OpenWeights(paths)
	}
	if err != nil {
		return r, err
	}
	portraits, err := readPortraits(cmd, options.Networks, labels.Files)
	if err != nil {
		return r, err
	}
	usable := labels.Samples(portraits)
	if r.Unusable = len(portraits) - len(usable); len(usable) < 2 {
		return r, fmt.Errorf("%s: %d of its pictures can be used, which makes no pair", source, len(usable))
	}
	pairs := identity.Compare(usable)
	if r.Calibration = options.Calibration; out != "" {
		if r.Calibration, err = pairs.Fit(options.Networks.Embedding.Name, falseMatches); err != nil {
			return r, fmt.Errorf("%s: %w", source, err)
		}
		text, err := yaml.Marshal(r.Calibration)
		if err == nil {
			err = writePublic(out, text)
		}
		if err != nil {
			return r, err
		}
	}
	r.Groups = pairs.Errors(r.Calibration.Threshold)
	return r, nil
}

func (r *calibrationResult) rows(t *cli.Table) {
	share := func(n, of int) string {
		return fmt.Sprintf("%d of %d (%.2f%%)", n, of, 100*float64(n)/float64(max(of, 1)))
	}
	for _, g := range r.Groups {
		t.Row(g.Group, strconv.Itoa(g.People), fmt.Sprintf("%.3f", r.Calibration.Threshold),
			share(g.FalseMatches, g.ImpostorPairs), share(g.FalseNonMatches, g.GenuinePairs))
	}
}
