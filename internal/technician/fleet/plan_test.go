package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/reasoner/csvfile"
)

// planIn plans lanes that share these settings, in a folder with a file "learned".
func planIn(t testing.TB, dir, lanes, shared string) ([]Lane, error) {
	for name, text := range map[string]string{"shared.yaml": "site: yyc\nbroker: {url: 'tls://127.0.0.1'}\n" + shared, "learned": strings.Repeat("a line\n", 2000)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	rows, err := csvfile.Parse("lanes.csv", []byte(lanes))
	if err != nil {
		t.Fatal(err)
	}
	return Plan(rows, filepath.Join(dir, "shared.yaml"))
}

func TestACellChangesOnlyItsOwnKey(t *testing.T) {
	lanes, err := planIn(t, t.TempDir(), "booth;sensors.thermal.rotate;screening.impacts.impostor\nlane-1;180;12,5\n",
		"sensors:\n  thermal: {driver: lepton, rotate: &turn 90}\n  camera: {driver: v4l2, rotate: *turn}\n")
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse("c.yaml", lanes[0].Kit.Config)
	if err != nil || cfg.Sensors.Thermal.Rotate != 180 || cfg.Sensors.Camera.Rotate != 90 || cfg.Screening.Impacts["impostor"] != 12.5 {
		t.Errorf("%v:\n%s", err, lanes[0].Kit.Config)
	}
}

func TestAKitCarriesTheAnalystsFilesUpToItsLimit(t *testing.T) {
	dir := t.TempDir()
	lanes, err := planIn(t, dir, "booth\nlane-1\n", "estimator: learned\ncredentials: learned\n")
	if err != nil || lanes[0].Kit.Files["estimator"] == "" || lanes[0].Kit.Files["credentials"] == "" {
		t.Errorf("%.300v, %v", lanes, err)
	}
	if err := os.WriteFile(filepath.Join(dir, "huge"), make([]byte, maxKitBytes), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := planIn(t, dir, "booth,model\nlane-1,\nlane-2,huge\n", ""); err == nil || !strings.Contains(err.Error(), "lanes.csv:3: a config and its files may take up 16 MiB") {
		t.Error(err)
	}
}

func BenchmarkPlanAndSave(b *testing.B) {
	for _, count := range []int{100, 1000} {
		dir, rows := b.TempDir(), []byte("booth\n")
		for i := range count {
			rows = fmt.Appendf(rows, "lane-%d\n", i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				lanes, err := planIn(b, dir, string(rows), "model: learned\nsensors: {thermal: {driver: lepton}}\n")
				if err == nil {
					_, err = Save(dir, lanes)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
