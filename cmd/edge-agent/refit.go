package main

import (
	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/technician/perceive"
)

func refitCommand() *cobra.Command {
	var r perceive.Refit
	var carrying, clean string
	cmd := &cobra.Command{
		Use:   "refit --carrying DIR --clear DIR --out FILE",
		Short: "Fit the radar's object detector to a site's labelled recordings",
		Long: `Fit the radar's object detector to a site's labelled recordings.

Each .npz file under the two folders is one person standing at the kiosk, with an
object or without. Give each person a subfolder of the same name in both, so that
the detector is scored on people whom it has not seen.`,
		Example: "  edge-agent refit --carrying trial/with --clear trial/without --out detector.json --plot roc.svg",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return r.Run(cmd, carrying, clean) },
	}
	flags := cmd.Flags()
	flags.StringVar(&carrying, "carrying", "", "the `folder` of recordings with an object")
	flags.StringVar(&clean, "clear", "", "the `folder` of recordings without")
	flags.StringVar(&r.Out, "out", "", "write the detector to this JSON `file`")
	flags.StringVar(&r.Plot, "plot", "", "draw the ROC curve in this SVG `file`")
	radarZoneFlags(cmd, &r.Zone, r.Zone.WithDefaults().Far)
	for _, name := range []string{"carrying", "clear", "out"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}
