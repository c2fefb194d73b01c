package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/technician/gallery"
	"example.org/edge-agent/perception/face/identity"
)

func watchlistCommand() *cobra.Command {
	return cli.Group("watchlist", "Build and inspect signed face watchlists", watchlistBuildCommand(), watchlistShowCommand())
}

type watchlistResult struct {
	File       string `json:"file"`
	Templates  int    `json:"templates"`
	Skipped    int    `json:"skipped"`
	Lookalikes int    `json:"lookalikes"`
	identity.Forecast
}

type watchlistBuilder struct {
	paths    facefiles.Paths
	out, key string
	skip     bool
}

func watchlistBuildCommand() *cobra.Command {
	var b watchlistBuilder
	cmd := &cobra.Command{
		Use:   "build PHOTO|FOLDER... --key FILE --out FILE",
		Short: "Make a signed watchlist from photographs, and report the false alarms to expect",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := b.build(cmd, args)
			if err != nil {
				return err
			}
			return cli.Print(cmd, r, func(t *cli.Table) {
				t.Row("templates", fmt.Sprintf("%d in %s (%d files skipped)", r.Templates, r.File, r.Skipped))
				t.Row("hit distance", fmt.Sprintf("%.3f", r.Threshold))
				t.Row("false alarms", fmt.Sprintf("about %.2g in 1,000 unlisted travellers of the worst group", 1000*r.FalseAlarms))
				t.Row("lookalikes", fmt.Sprintf("%d entries would hit another: people listed twice, or false alarms", r.Lookalikes))
				t.Row("misses", fmt.Sprintf("about %.0f in 100 listed travellers, if the photographs are five years old", 100*r.Misses))
			})
		},
	}
	faceFlags(cmd, &b.paths)
	cmd.Flags().StringVar(&b.out, "out", "", "write the watchlist to this `file`")
	cmd.Flags().StringVar(&b.key, "key", "", "sign with the private key in this `file`")
	cmd.Flags().BoolVar(&b.skip, "skip-unusable", false, "leave out files that cannot be used, and do not fail")
	_, _ = cmd.MarkFlagRequired("out"), cmd.MarkFlagRequired("key") // Both flags exist.
	return cmd
}

func (b *watchlistBuilder) build(cmd *cobra.Command, args []string) (r watchlistResult, err error) {
	key, err := signing.LoadPrivateKey(b.key)
	if err != nil {
		return r, err
	}
	options, err := facefiles.Open(b.paths)
	if err != nil {
		return r, err
	}
	files, err := gallery.Files(args, identity.MaxWatchlist)
	if err != nil {
		return r, err
	}
	portraits, err := readPortraits(cmd, options.Networks, files)
	if err != nil {
		return r, err
	}
	list, err := gallery.Watchlist(portraits, options.Calibration.Embedder, time.Now())
	if err != nil {
		return r, err
	}
	if r.Skipped = len(files) - list.Len(); r.Skipped > 0 && !b.skip {
		return r, fmt.Errorf("%d of %d files cannot be used, so nothing was written; replace them, or pass --skip-unusable", r.Skipped, len(files))
	}
	r.File, r.Templates, r.Forecast = b.out, list.Len(), options.Calibration.Forecast(list.Len())
	r.Lookalikes = list.Lookalikes(r.Threshold)
	return r, facefiles.WriteWatchlist(b.out, list, key)
}

func watchlistShowCommand() *cobra.Command {
	type entry struct {
		Entry    int       `json:"entry"`
		Label    string    `json:"label"`
		Built    time.Time `json:"built"`
		Embedder string    `json:"embedder"`
	}
	var keys string
	cmd := &cobra.Command{
		Use:   "show FILE --keys FILE",
		Short: "Check a watchlist's signature, and list the photograph behind each entry",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, err := facefiles.ReadWatchlist(args[0], keys)
			if err != nil {
				return err
			}
			entries := make([]entry, list.Len())
			for i, label := range list.Labels {
				entries[i] = entry{i + 1, label, list.Built, list.Embedder}
			}
			return cli.PrintAll(cmd, entries, func(t *cli.Table, e entry) {
				t.Row(strconv.Itoa(e.Entry), e.Label, e.Built.Format(time.RFC3339))
			}, "ENTRY", "PHOTOGRAPH", "BUILT")
		},
	}
	cmd.Flags().StringVar(&keys, "keys", "", "the `file` of trusted public keys")
	_ = cmd.MarkFlagRequired("keys") // The flag exists.
	return cmd
}
