package facefiles_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/perception/face/identity"
	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := cmp.Or(errs...); err != nil {
		t.Fatal(err)
	}
}

// folderWith returns a weights folder that has the given embedders.
func folderWith(t *testing.T, embedders ...string) string {
	folder := t.TempDir()
	for _, file := range append(embedders, weights.DetectorFile, weights.LandmarksFile, weights.ExpressionFile) {
		check(t, os.Symlink(filepath.Join(testenv.Weights(t, file), file), filepath.Join(folder, file)))
	}
	return folder
}

// importedFolder returns weights with a site's own embedder, and its calibration.
func importedFolder(t *testing.T, calibration string) (folder, fitted string) {
	folder = folderWith(t, weights.MBFFile)
	notes, err := json.Marshal(weights.Embedder{Name: "custom-1", Anchors: []weights.Anchor{{Landmarks: []int{33}}, {Landmarks: []int{263}, At: [2]float64{1, 0}}}})
	g := nn.NewGraph(nn.Input{Side: 8, Scale: 1})
	network, noNetwork := g.Encode(notes, g.Conv(nn.Picture, nn.Window{Size: 8, Stride: 1}, make([]float32, 8*8*3*8), make([]float32, 8)))
	text, noText := os.ReadFile(calibration)
	fitted = filepath.Join(folder, "site.yaml")
	check(t, err, noNetwork, noText, os.WriteFile(filepath.Join(folder, weights.EmbedderFile), network, 0o600),
		os.WriteFile(fitted, []byte(strings.Replace(string(text), identity.Dlib, "custom-1", 1)), 0o600))
	return folder, fitted
}

func TestASitesFilesKeepTheirEmbedderAndSayHowToMoveOn(t *testing.T) {
	all, released := folderWith(t, weights.MBFFile, weights.MFNFile, weights.EmbedderFile), folderWith(t, weights.EmbedderFile)
	list, calibration := testenv.RefData(t, "released", "watch.list"), testenv.RefData(t, "released", "calibration.yaml")
	imported, fitted := importedFolder(t, calibration)
	for name, c := range map[string]struct {
		paths                   facefiles.Paths
		embedder, advice, fault string
	}{
		"nothing of its own": {facefiles.Paths{Weights: all}, identity.MBF, "", ""},
		"MBF alone":          {facefiles.Paths{Weights: folderWith(t, weights.MBFFile)}, identity.MBF, "", ""},
		"a slow board":       {facefiles.Paths{Weights: all, Embedder: facefiles.MFN}, identity.MFN, "", ""},
		"dlib by choice":     {facefiles.Paths{Weights: all, Embedder: facefiles.Dlib, Watchlist: list}, identity.Dlib, "", ""},
		"released weights":   {facefiles.Paths{Weights: released, Watchlist: list}, identity.Dlib, "lack mbf.net", ""},
		"released list":      {facefiles.Paths{Weights: all, Watchlist: list}, identity.MBF, "watchlist build --embedder mbf", ""},
		"released fit":       {facefiles.Paths{Weights: all, Calibration: calibration, Watchlist: list}, identity.Dlib, "face.calibration", ""},
		"fit for the list":   {facefiles.Paths{Weights: all, Embedder: facefiles.MBF, Calibration: calibration, Watchlist: list}, identity.MBF, "watchlist build", ""},
		"imported":           {facefiles.Paths{Weights: imported, Calibration: fitted}, "custom-1", "without --embedder", ""},
		"imported, not fit":  {facefiles.Paths{Weights: imported}, "", "", "custom-1 has no built-in calibration"},
		"fit for another":    {facefiles.Paths{Weights: all, Embedder: facefiles.MBF, Calibration: calibration}, "", "", "calibration is for the embedder dlib"},
		"chosen, but absent": {facefiles.Paths{Weights: released, Embedder: facefiles.MBF}, "", "", "embedder mbf is not there"},
		"the list's is gone": {facefiles.Paths{Weights: imported, Calibration: fitted, Watchlist: list}, "", "", "watch.list: the watchlist was built with the embedder dlib"},
		"a misspelt choice":  {facefiles.Paths{Weights: all, Embedder: "MFB"}, "", "", `"MFB"; it must be mbf`},
		"no embedder at all": {facefiles.Paths{Weights: folderWith(t)}, "", "", "mbf.net: no such file"},
	} {
		c.paths.TrustedKeys = testenv.RefData(t, "released", "site.pub")
		options, err := facefiles.Open(c.paths)
		if err != nil || c.fault != "" {
			if err == nil || c.fault == "" || !strings.Contains(err.Error(), c.fault) {
				t.Errorf("%s: error %v, want %q", name, err, c.fault)
			}
			continue
		}
		if got := options.Networks.Embedding.Name; got != c.embedder || options.Calibration.Embedder != got {
			t.Errorf("%s: the embedder is %s, calibrated as %s", name, got, options.Calibration.Embedder)
		}
		if advice := c.paths.Advise(options); len(advice) != min(len(c.advice), 1) || len(advice) > 0 && !strings.Contains(advice[0].Text, c.advice) {
			t.Errorf("%s: the advice is %v, want %q", name, advice, c.advice)
		}
		if c.paths.Watchlist != "" && (options.ListCalibration.Threshold == identity.BuiltIn(identity.Dlib).Threshold) != (c.paths.Calibration == "") {
			t.Errorf("%s: the list is searched by %+v", name, options.ListCalibration)
		}
	}
}
