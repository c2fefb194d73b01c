package main

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/perception/face/weights"
)

// defaultWeights is where "make weights" puts them.
const defaultWeights = "build/weights"

func weightsCommand() *cobra.Command {
	return cli.Group("weights", "Install and calibrate the face networks",
		weightsSourcesCommand(), weightsPackagesCommand(), weightsImportCommand(), weightsCalibrateCommand())
}

func weightsSourcesCommand() *cobra.Command {
	type result struct {
		File   string `json:"file"`
		SHA256 string `json:"sha256"`
		From   string `json:"from"`
	}
	return &cobra.Command{
		Use:   "sources",
		Short: "List the makers' files of all the standard networks, each with its npm package or URL",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			out := cli.NewOutput(cmd, func(t *cli.Table, r result) { t.Row(r.File, r.SHA256, r.From) }, "FILE", "SHA256", "FROM")
			for _, s := range weights.Sources() {
				err = errors.Join(err, out.Print(result{s.File, s.SHA256, cmp.Or(s.Package, s.URL)}))
			}
			return errors.Join(err, out.Flush())
		},
	}
}

func weightsPackagesCommand() *cobra.Command {
	type result struct {
		Package string `json:"package"`
		File    string `json:"file"`
		SHA256  string `json:"sha256"`
	}
	return &cobra.Command{
		Use:     "packages",
		Short:   "List those of the sources that are npm packages",
		Example: "  npm pack $(edge-agent weights packages)",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			out := cli.NewOutput(cmd, func(t *cli.Table, r result) { t.Row(r.Package) })
			for _, s := range weights.Sources() {
				if s.Package != "" {
					err = errors.Join(err, out.Print(result{s.Package, s.File, s.SHA256}))
				}
			}
			return errors.Join(err, out.Flush())
		},
	}
}

func weightsImportCommand() *cobra.Command {
	var folder, embedder string
	cmd := &cobra.Command{
		Use:   "import PATH...",
		Short: "Verify the makers' files, or the folders that hold them, and convert their networks, offline",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			imported, err := facefiles.ImportWeights(args, embedder)
			if err != nil {
				return err
			}
			if err := installWeights(cmd, folder, imported.Files); err != nil {
				return err
			}
			reportMissing(cmd, folder, imported.Missing)
			return nil
		},
	}
	cmd.Flags().StringVar(&folder, "out", defaultWeights, "write the networks into this `folder`")
	cmd.Flags().StringVar(&embedder, "embedder", "", "use the embedder that this YAML `file` describes in place of the standard one")
	return cmd
}

func installWeights(cmd *cobra.Command, folder string, files map[string][]byte) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	type result struct {
		File  string `json:"file"`
		Bytes int    `json:"bytes"`
	}
	out := cli.NewOutput(cmd, func(t *cli.Table, r result) { t.Row(r.File, strconv.Itoa(r.Bytes)) }, "FILE", "BYTES")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(folder, name)
		if err := writePublic(path, files[name]); err != nil {
			return err
		}
		if err := out.Print(result{path, len(files[name])}); err != nil {
			return err
		}
	}
	return out.Flush()
}

func reportMissing(cmd *cobra.Command, folder string, missing []weights.Source) {
	lacking := false
	for _, s := range missing {
		path := filepath.Join(folder, s.Network)
		if _, err := os.Stat(path); err == nil {
			cmd.PrintErrf("Kept %s as it was: %s was not found.\n", path, s.File)
			continue
		}
		lacking = true
		cmd.PrintErrf("Missing %s, for lack of %s: %s.\n", path, s.File, s.Cost)
	}
	if lacking {
		cmd.PrintErrln("'edge-agent weights sources' says where to get these files. Import them too, or run 'make weights WEIGHT_FILES=FOLDER'.")
	}
}

// writePublic replaces a file that the agent's own user must be able to read.
func writePublic(path string, data []byte) error { return durable.WriteFileMode(path, data, 0o644) }
