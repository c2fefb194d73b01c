package perceive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/edge-agent/drivers/uwb"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/internal/daemon/sensors"
	"example.org/edge-agent/perception/radar"
)

// Refit fits the radar's object detector to two folders of labelled recordings.
// It marshals to the command's JSON.
type Refit struct {
	Zone radar.Zone `json:"-"`
	Plot string     `json:"-"` // the SVG file for the ROC curve, if any
	Out  string     `json:"out"`

	Carrying int     `json:"carrying"`
	Clear    int     `json:"clear"`
	Skipped  int     `json:"skipped"`
	AUC      float64 `json:"auc"`

	examples []radar.Example
	people   []string
	skipped  []string
}

// Run fits the detector, saves it, and prints how well it does.
func (r *Refit) Run(cmd *cobra.Command, carryingFolder, clearFolder string) (err error) {
	if err := checkPlotPath(r.Plot); err != nil {
		return err
	}
	if r.Carrying, err = r.add(cmd.Context(), carryingFolder, true); err != nil {
		return err
	}
	if r.Clear, err = r.add(cmd.Context(), clearFolder, false); err != nil {
		return err
	}
	for _, file := range r.skipped {
		cmd.PrintErrf("%q: skipped, since nobody stood alone in the zone for long enough\n", file)
	}
	detector, heldOut, err := radar.Fit(r.examples)
	if err != nil {
		return err
	}
	r.Skipped, r.AUC = len(r.skipped), detector.AUC
	if err := sensors.WriteDetector(r.Out, detector); err != nil {
		return err
	}
	if r.Plot != "" {
		curve := plot.Series{Name: fmt.Sprintf("held out, AUC %.2f", r.AUC)}
		curve.X, curve.Y = radar.ROC(heldOut)
		err = plot.Save(r.Plot, plot.ROC("Carried objects", curve))
	}
	return errors.Join(err, cli.Print(cmd, r, func(t *cli.Table) {
		t.Row(r.Out, strconv.Itoa(r.Carrying), strconv.Itoa(r.Clear), strconv.Itoa(r.Skipped), fmt.Sprintf("%.2f", r.AUC))
	}, "DETECTOR", "CARRYING", "CLEAR", "SKIPPED", "HELD-OUT AUC"))
}

// add analyses the recordings under a folder, and returns how many were of use.
// Those in subfolders of one name are of one person, in every call.
func (r *Refit) add(ctx context.Context, folder string, carrying bool) (used int, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("%s: %w", filepath.Join(folder, name), pathErr.Err)
		}
		// The record command leaves a thermal.npz beside each radar.npz, and macOS a "._" file.
		if base := path.Base(name); err != nil || entry.IsDir() || !strings.EqualFold(path.Ext(base), ".npz") || base == "thermal.npz" || base[0] == '.' {
			return err
		}
		file := filepath.Join(folder, name)
		example, err := r.analyse(ctx, file)
		if err != nil {
			return err
		}
		if len(example.Looks) < radar.LeastLooks {
			r.skipped = append(r.skipped, file)
			return nil
		}
		person, _, _ := strings.Cut(name, "/")
		if !slices.Contains(r.people, person) {
			r.people = append(r.people, person)
		}
		example.Carrying, example.Person = carrying, slices.Index(r.people, person)
		r.examples, used = append(r.examples, example), used+1
		return nil
	})
	return used, err
}

func (r *Refit) analyse(ctx context.Context, path string) (example radar.Example, err error) {
	file, err := uwb.OpenFile(path)
	if err != nil {
		return example, err
	}
	analyser := radar.New(radar.Options{Zone: r.Zone})
	err = eachFrame(ctx, file, func(f *frame.Radar) {
		analyser.Analyse(f)
		example.Follow(analyser)
	})
	return example, err
}
