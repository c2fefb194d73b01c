package interfaces

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// commands has every command whose time a user waits for. In a line, SIZE is
// the size and PHOTOS the photographs. Whatever it writes under out/ is removed
// between runs.
var commands = []struct {
	name    string
	usual   int
	unit    string
	prepare func(d workdir, size int)
	line    string
}{
	{"version", 0, "", nothing, "edge-agent --version"},
	{"init", 0, "", nothing, "edge-agent init --yes --config out/booth.yaml --audio none --thermal none --camera none --uwb none --document none"},
	{"config check", 0, "", func(d workdir, _ int) { d.replay(1) }, "edge-agent config check --config booth.yaml"},
	{"fleet", 50, "lanes", workdir.lanes, "edge-agent fleet lanes.csv --config shared.yaml --out out/fleet"},
	{"run --once", 20, "s", workdir.replay, "edge-agent run --once --config booth.yaml"},
	{"sign desired", 0, "", withKey(boothModel), "edge-agent sign desired model model.yaml --key site.key --site yyc --version 1"},

	{"perceive voice", 20, "s", workdir.voice, "edge-agent perceive voice voice.wav --json --track"},
	{"perceive thermal", 20, "s", workdir.heat, "edge-agent perceive thermal thermal.npz --json --track"},
	{"perceive radar", 20, "s", workdir.radar, "edge-agent perceive radar radar.npz --json --track"},
	{"perceive face", 2, "pictures", workdir.photographs, "edge-agent perceive face PHOTOS --json --embedding"},
	{"watchlist build", 10, "pictures", withKey(workdir.photographs), "edge-agent watchlist build photos --key site.key --out out/watch.list"},
	{"refit", 48, "people", workdir.radarTrial, "edge-agent refit --carrying carrying --clear clear --out out/detector.json"},

	{"model check", 50, "nodes", workdir.network, "edge-agent model check net.bif"},
	{"model convert from BIF", 50, "nodes", workdir.network, "edge-agent model convert net.bif out/net.yaml"},
	{"model convert from YAML", 50, "nodes", workdir.networkAs, "edge-agent model convert net.yaml out/net.xdsl"},
	{"model convert from XDSL", 50, "nodes", workdir.networkAs, "edge-agent model convert net.xdsl out/net.bif"},
	{"model infer", 50, "nodes", workdir.network, "edge-agent model infer net.bif --evidence n49=a"},
	{"model infer --metric all", 50, "nodes", workdir.network, "edge-agent model infer net.bif --evidence n49=a --metric all --odds 1.2 --discount 0.01"},
	{"model infer --cases", 1000, "cases", func(d workdir, n int) { d.networkWithCases(50, n, 0.2) }, "edge-agent model infer net.bif --cases cases.jsonl --json"},
	{"model explain", 50, "nodes", workdir.network, "edge-agent model explain net.bif --target n20=a --evidence n49=a --evidence n3=b"},
	{"model sample", 1000, "cases", func(d workdir, _ int) { d.network(50) }, "edge-agent model sample net.bif --count SIZE"},
	{"model draw", 50, "nodes", workdir.network, "edge-agent model draw net.bif --evidence n49=a"},
	{"model fuse", 10, "focal sets", workdir.sources, "edge-agent model fuse sources.json --rule pcr6"},
	{"model learn", 1000, "cases", func(d workdir, n int) { d.networkWithCases(50, n, 0.7) }, "edge-agent model learn net.bif cases.jsonl --out out/learned.yaml"},

	{"exposure matrix", 20, "moves", workdir.payoffs, "edge-agent exposure matrix payoffs.csv"},
	{"exposure risk", 60, "attributes", workdir.credentials, "edge-agent exposure risk credentials.yaml"},
	{"exposure cost", 60, "attributes", workdir.credentials, "edge-agent exposure cost credentials.yaml"},
	{"exposure solve", 60, "attributes", workdir.credentials, "edge-agent exposure solve credentials.yaml --reduce 8"},
	{"exposure evaluate", 10_000, "games", nothing, "edge-agent exposure evaluate --games SIZE"},
	{"estimate train", 1000, "rows", workdir.regression, "edge-agent estimate train data.csv --out out/fit.json"},
	{"estimate predict", 1000, "rows", fitted, "edge-agent estimate predict fit.json data.csv --json"},
	{"estimate learn", 300, "crossings", workdir.journal, "edge-agent estimate learn state/lane-1 --out out/estimator.json"},
	{"model learn from a journal", 300, "crossings", workdir.journal, "edge-agent model learn built-in state/lane-1 --out out/learned.yaml"},

	{"journal list", 300, "crossings", workdir.journal, "edge-agent journal list --state state/lane-1"},
	{"journal show", 300, "crossings", workdir.journal, "edge-agent journal show SIZE --state state/lane-1"},
	{"journal verify", 300, "crossings", workdir.journal, "edge-agent journal verify --state state/lane-1"},
	{"journal replay", 300, "crossings", workdir.journal, "edge-agent journal replay --state state/lane-1"},
	{"journal causes", 300, "crossings", workdir.journal, "edge-agent journal causes --state state/lane-1"},
	{"journal export", 300, "crossings", workdir.journal, "edge-agent journal export --evidence --state state/lane-1"},
	{"journal export as CSV", 300, "crossings", workdir.journal, "edge-agent journal export --format csv --state state/lane-1"},

	{"lane-sim", 1, "travellers", nothing, "lane-sim --speed 0 --console off --travellers SIZE"},
	{"lane-sim without signals", 100, "travellers", nothing, "lane-sim --speed 0 --console off --signals=false --travellers SIZE"},
}

func nothing(workdir, int) {}

func boothModel(d workdir, _ int) { d.run("edge-agent model convert built-in model.yaml") }

func withKey(prepare func(workdir, int)) func(workdir, int) {
	return func(d workdir, size int) {
		d.run("edge-agent key generate site")
		prepare(d, size)
	}
}

// fitted leaves a regression of the usual size, and so many rows to predict.
func fitted(d workdir, rows int) {
	d.regression(1000)
	d.run("edge-agent estimate train data.csv --out fit.json")
	d.regression(rows)
}

// BenchmarkCommand times whole processes, from start to exit.
func BenchmarkCommand(b *testing.B) {
	for _, c := range commands {
		atBothSizes(b, c.name, c.usual, c.unit, func(d workdir, size int) {
			c.prepare(d, size)
			photos, _ := filepath.Glob(filepath.Join(d.dir, "photos", "*"))
			line := strings.NewReplacer("SIZE", strconv.Itoa(size), "PHOTOS", strings.Join(photos, " ")).Replace(c.line)
			out := d.path("out")
			var cpu time.Duration
			for d.Loop() {
				d.StopTimer()
				d.check(os.RemoveAll(out))
				d.check(os.Mkdir(out, 0o700))
				cmd := d.command(line)
				cmd.Stdout = io.Discard // Through a pipe, so that printing is paid for.
				d.StartTimer()
				d.await(cmd)

				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			d.ReportMetric(cpu.Seconds()*1000/float64(d.N), "cpu-ms/op")
		})
	}
}
