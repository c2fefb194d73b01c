package interfaces

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"example.org/edge-agent/internal/testenv"
)

// network writes net.bif. Each node has three states and up to three parents
// among the six before it, so the work grows in step with the size.
func (d workdir) network(nodes int) {
	var bif strings.Builder
	bif.WriteString("network generated {}\n")
	for n := range nodes {
		fmt.Fprintf(&bif, "variable n%d { type discrete [ 3 ] { a, b, c }; }\n", n)
	}
	fmt.Fprintf(&bif, "probability ( n0 ) { table %s; }\n", d.row())
	for n := 1; n < nodes; n++ {
		var parents []string
		rows := []string{""}
		for _, back := range d.rng.Perm(min(n, 6))[:min(n, 1+d.rng.IntN(3))] {
			parents = append(parents, fmt.Sprint("n", n-1-back))
			var longer []string
			for _, row := range rows {
				longer = append(longer, row+", a", row+", b", row+", c")
			}
			rows = longer
		}
		fmt.Fprintf(&bif, "probability ( n%d | %s ) {\n", n, strings.Join(parents, ", "))
		for _, row := range rows {
			fmt.Fprintf(&bif, "  (%s) %s;\n", row[2:], d.row())
		}
		bif.WriteString("}\n")
	}
	d.write("net.bif", bif.String())
}

func (d workdir) row() string {
	a, b := 1+d.rng.IntN(49), 1+d.rng.IntN(49)
	return fmt.Sprintf("0.%02d, 0.%02d, 0.%02d", a, b, 100-a-b)
}

// networkWithCases adds cases.jsonl, in which a share of the nodes is observed.
func (d workdir) networkWithCases(nodes, cases int, observed float64) {
	d.network(nodes)
	d.write("cases.jsonl", d.run("edge-agent model sample net.bif --count %d --observed %v", cases, observed))
}

// networkAs also converts the network to each other format.
func (d workdir) networkAs(nodes int) {
	d.network(nodes)
	d.run("edge-agent model convert net.bif net.yaml")
	d.run("edge-agent model convert net.bif net.xdsl")
}

// sources writes sources.json: three sources, each of so many focal sets.
func (d workdir) sources(focalSets int) {
	hypotheses := strings.Split("ABCDEFGH", "")
	var sources []string
	for range 3 {
		var masses []string
		for _, set := range d.rng.Perm(1<<len(hypotheses) - 1)[:focalSets] {
			var members []string
			for i, h := range hypotheses {
				if (set+1)>>i&1 == 1 {
					members = append(members, h)
				}
			}
			masses = append(masses, fmt.Sprintf("%q: %v", strings.Join(members, "|"), 1/float64(focalSets)))
		}
		sources = append(sources, "{"+strings.Join(masses, ", ")+"}")
	}
	d.write("sources.json", fmt.Sprintf(`{"frame": ["%s"], "sources": [%s]}`, strings.Join(hypotheses, `", "`), strings.Join(sources, ", ")))
}

// writeCSV writes a CSV file, under a header if there is one.
func (d workdir) writeCSV(name, header string, rows int, row func(i int) string) {
	var text strings.Builder
	if header != "" {
		fmt.Fprintln(&text, header)
	}
	for i := range rows {
		fmt.Fprintln(&text, row(i))
	}
	d.write(name, text.String())
}

func (d workdir) payoffs(moves int) {
	d.writeCSV("payoffs.csv", "", moves, func(int) string {
		cells := make([]string, moves)
		for i := range cells {
			cells[i] = fmt.Sprintf("%.3f", d.rng.NormFloat64())
		}
		return strings.Join(cells, ",")
	})
}

func (d workdir) regression(rows int) {
	d.writeCSV("data.csv", "a,b,c,d,y", rows, func(int) string {
		a, b, c := d.rng.NormFloat64(), d.rng.NormFloat64(), d.rng.NormFloat64()
		return fmt.Sprintf("%.4f,%.4f,%.4f,%.4f,%.4f", a, b, c, d.rng.NormFloat64(), math.Sin(a)+b*c/4+d.rng.NormFloat64()/10)
	})
}

func (d workdir) credentials(attributes int) {
	d.write("credentials.yaml", d.run("edge-agent exposure generate --attributes %d", attributes))
}

func (d workdir) lanes(count int) {
	d.write("shared.yaml", "site: yyc\nbroker: {url: 'tcp://127.0.0.1:1883'}\nsensors: {thermal: {driver: lepton}}\n")
	d.writeCSV("lanes.csv", "booth,sensors.thermal.rotate", count, func(i int) string { return fmt.Sprintf("lane-%d,%d", i, i%4*90) })
}

// journal fills state/lane-1 with simulated crossings and their outcomes. Each
// size is simulated once, and then copied.
func (d workdir) journal(crossings int) {
	master := filepath.Join(scratch, fmt.Sprint("journal-", crossings))
	if _, err := os.Stat(master); err != nil {
		d.write("lot.yaml", "random_referrals: 0.2\n")
		d.run("lane-sim --signals=false --speed 0 --console off --site yyc --settings lot.yaml --state %s --travellers %d --broker %s",
			master, crossings, testenv.StartMosquitto(d).URL())
	}
	d.check(os.CopyFS(d.path("state"), os.DirFS(master)))
}
