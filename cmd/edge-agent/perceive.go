package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/daemon/sensors"
	"example.org/edge-agent/internal/technician/perceive"
	"example.org/edge-agent/perception/heat"
	"example.org/edge-agent/perception/radar"
)

func perceiveCommand() *cobra.Command {
	return cli.Group("perceive", "Show what the booth would observe in a recording",
		perceiveFaceCommand(), perceiveThermalCommand(), perceiveRadarCommand(), perceiveVoiceCommand())
}

// bindJob makes a command run a job, with --plot to draw a picture.
func bindJob(cmd *cobra.Command, job *perceive.Job, picture string) {
	cmd.Args, cmd.RunE = cobra.MinimumNArgs(1), job.Run
	cmd.Flags().StringVar(&job.Plot, "plot", "", "draw "+picture+" in this SVG `file`")
}

func bindRecordingsJob(cmd *cobra.Command, job *perceive.Job, picture string) {
	bindJob(cmd, job, picture)
	cmd.Flags().BoolVar(&job.Track, "track", false, "with --json, add each frame's result")
}

func perceiveFaceCommand() *cobra.Command {
	var (
		viewer   perceive.Viewer
		paths    facefiles.Paths
		portrait string
	)
	cmd := &cobra.Command{
		Use:     "face FILE...",
		Short:   "Find and grade the faces in pictures",
		Example: "  edge-agent perceive face live.jpg --portrait passport.jpg --plot face.svg",
	}
	job := &perceive.Job{Header: perceive.FaceHeader}
	job.Prepare = func(context.Context) error {
		if err := viewer.Open(paths); err != nil || portrait == "" {
			return err
		}
		return viewer.SetPortrait(portrait)
	}
	job.Summarise = func(_ context.Context, path string, detail perceive.Detail) (perceive.Summary, error) {
		return viewer.Faces(path, detail)
	}
	bindJob(cmd, job, "the boxes and landmarks, without the pictures,")
	faceFlags(cmd, &paths)
	cmd.Flags().BoolVar(&viewer.Embedding, "embedding", false, "add each face's template to the JSON")
	cmd.Flags().BoolVar(&viewer.Expression, "expression", false, "add each face's tension")
	cmd.Flags().StringVar(&portrait, "portrait", "", "compare each face with the portrait in this `file`")
	cmd.Flags().StringVar(&paths.Watchlist, "watchlist", "", "search the watchlist in this `file` with each face")
	cmd.Flags().StringVar(&paths.TrustedKeys, "keys", "", "the `file` of trusted public keys, one of which signed the watchlist")
	cmd.MarkFlagsRequiredTogether("watchlist", "keys")
	return cmd
}

func perceiveThermalCommand() *cobra.Command {
	var (
		options heat.Options
		rotate  frame.Rotation
	)
	cmd := &cobra.Command{
		Use:     "thermal FILE...",
		Short:   "Find who stood at the kiosk in thermal recordings, and measure their face",
		Example: "  edge-agent perceive thermal thermal.npz --plot heat.svg\n  edge-agent perceive thermal thermal.npz --reference 0.22,0.83,37",
	}
	job := &perceive.Job{Header: perceive.HeatHeader}
	job.Summarise = func(ctx context.Context, path string, detail perceive.Detail) (perceive.Summary, error) {
		return perceive.Heat(ctx, path, rotate, options, detail)
	}
	bindRecordingsJob(cmd, job, "the heat map and the face's temperature")
	flags, zone := cmd.Flags(), &options.Zone
	flags.IntVar((*int)(&rotate), "rotate", 0, "the clockwise turn that makes the images upright: 0, 90, 180 or 270")
	flags.Float64Var(&options.FieldOfView, "field-of-view", 0, "`degrees` across the longer side (default 57)")
	flags.Float64Var((*float64)(&zone.Reach), "reach", 0, "`metres` within which someone is at the kiosk (default 1)")
	flags.Float64Var((*float64)(&zone.Far), "far", 0, "`metres` within which bodies count (default 0.4 beyond the reach)")
	reference := flags.Float64Slice("reference", nil, "the reference source: `X,Y,CELSIUS`, with X and Y as fractions of the image")
	flags.Lookup("reference").DefValue = ""
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch r := *reference; {
		case len(r) == 3:
			options.Reference = &heat.Reference{X: r[0], Y: r[1], Temperature: frame.Celsius(r[2])}
		case len(r) != 0:
			return errors.New("--reference wants X,Y,CELSIUS")
		}
		if !rotate.Valid() {
			return fmt.Errorf("--rotate is %d, want 0, 90, 180 or 270", rotate)
		}
		return options.Validate()
	}
	return cmd
}

func perceiveRadarCommand() *cobra.Command {
	var (
		options  radar.Options
		detector string
	)
	cmd := &cobra.Command{
		Use:     "radar FILE...",
		Short:   "Find people in radar recordings, and measure how they walk, stand and breathe",
		Example: "  edge-agent perceive radar radar.npz --plot range.svg\n  edge-agent perceive radar radar.npz --far 1    # as a booth would",
	}
	job := &perceive.Job{Header: perceive.RadarHeader}
	job.Prepare = func(context.Context) (err error) {
		options.Detector, err = sensors.ReadDetector(detector)
		return err
	}
	job.Summarise = func(ctx context.Context, path string, detail perceive.Detail) (perceive.Summary, error) {
		return perceive.Radar(ctx, path, options, detail)
	}
	bindRecordingsJob(cmd, job, "range against time")
	radarZoneFlags(cmd, &options.Zone, radar.MaxRange)
	cmd.Flags().StringVar(&detector, "detector", "", "weigh objects with this `file` from refit, not the simulated detector")
	return cmd
}

func radarZoneFlags(cmd *cobra.Command, zone *radar.Zone, far frame.Metres) {
	cmd.Flags().Float64Var((*float64)(&zone.Near), "near", float64(zone.WithDefaults().Near), "the zone's start, in `metres`")
	cmd.Flags().Float64Var((*float64)(&zone.Far), "far", float64(far), "the zone's end, in `metres`")
	cmd.PreRunE = func(*cobra.Command, []string) error { return zone.Validate() }
}

func perceiveVoiceCommand() *cobra.Command {
	var (
		options  perceive.VoiceOptions
		baseline string
	)
	cmd := &cobra.Command{
		Use:   "voice FILE...",
		Short: "Measure the pitch, level, quality and rhythm of speech in WAV files",
		Long: "Measure the strongest voice in each WAV file. What the sound cannot support is\n" +
			"a dash, or null in JSON. To try a booth's zone, give either of its limits.",
		Example: "  edge-agent perceive voice answer.wav --plot answer.svg\n  edge-agent perceive voice second.wav --baseline first.wav",
		PreRunE: func(*cobra.Command, []string) error { return options.Zone.Validate() },
	}
	job := &perceive.Job{Header: perceive.VoiceHeader, Summarise: options.Voice}
	job.Prepare = func(ctx context.Context) error {
		if baseline == "" {
			return nil
		}
		return options.SetBaseline(ctx, baseline)
	}
	bindRecordingsJob(cmd, job, "the pitch and the level")
	flags := cmd.Flags()
	flags.StringVar(&baseline, "baseline", "", "compare with the same speaker in this WAV `file`")
	flags.Float64Var((*float64)(&options.Zone.MinLevel), "min-level-db", 0, "the zone's least loudness, in `dB` against full scale")
	flags.Float64Var((*float64)(&options.Zone.MinSNR), "min-snr-db", 0, "the zone's least rise over the noise, in `dB`")
	return cmd
}
