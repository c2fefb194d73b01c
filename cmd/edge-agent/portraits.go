package main

import (
	"errors"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/technician/gallery"
	"example.org/edge-agent/perception/face"
)

// faceFlags adds the flags of every command that runs the face networks.
func faceFlags(cmd *cobra.Command, paths *facefiles.Paths) {
	cmd.Flags().StringVar(&paths.Weights, "weights", defaultWeights, "the `folder` of face networks")
	cmd.Flags().StringVar(&paths.Calibration, "calibration", "", "use this calibration `file` in place of the built-in one")
	cmd.Flags().StringVar((*string)(&paths.Embedder), "embedder", "", "the embedder's `name`: mbf, mfn, dlib or custom (default: the calibration's, an imported one, or mbf)")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if paths.Weights == "" {
			return errors.New("--weights must name a folder")
		}
		if err := paths.Embedder.Validate(); err != nil {
			return cli.Usagef("--embedder %v", err)
		}
		return nil
	}
}

// readPortraits shows its progress, and names each photograph that cannot be used.
func readPortraits(cmd *cobra.Command, networks *face.Networks, files []string) ([]gallery.Portrait, error) {
	progress := cli.NewProgress(cmd, "reading photographs", len(files))
	portraits, err := gallery.ReadPortraits(cmd.Context(), networks, files, progress.Step)
	progress.Close()
	for _, p := range portraits {
		if p.Err != nil {
			cmd.PrintErrln("left out", p.Err)
		}
	}
	return portraits, err
}
