package records

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink/message"
)

func must[V any](v V, err error) V {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t testing.TB) *journal.Journal {
	j := must(journal.Open(t.TempDir(), journal.Options{Address: message.Address{Site: "yyc", Booth: "lane-1"}, MaxBytes: 1 << 30, Volatile: true}))
	t.Cleanup(func() { j.Close() })
	return j
}

func BenchmarkCSV(b *testing.B) {
	for _, crossings := range []int{300, 3000} {
		j, evidence := open(b), message.Evidence{Data: fmt.Appendf(nil, "%2400s", "{}")}
		for n := range crossings {
			id := fmt.Sprint("c", n)
			must(j.AppendSummary(message.Summary{Crossing: id, Reference: message.Hash{1}.String()}, evidence))
			must(j.AppendOutcome(message.Outcome{Crossing: id}, message.Evidence{}))
		}
		b.Run(fmt.Sprint(crossings), func(b *testing.B) {
			for b.Loop() {
				check(WriteCSV(io.Discard, Selection{}.In(b.Context(), j.Log)))
			}
		})
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	j := open(t)
	for _, officer := range []string{"=1+1", " @SUM(A1)", "a;-2", "\t+3", "Zoë O-Neil"} {
		must(j.AppendOutcome(message.Outcome{Crossing: "c", Officer: officer, Findings: map[message.Hazard]bool{message.Impostor: true}}, message.Evidence{}))
	}
	var text strings.Builder
	check(WriteCSV(&text, Selection{}.In(t.Context(), j.Log)))
	rows := must(csv.NewReader(strings.NewReader(text.String())).ReadAll())
	for i, want := range []string{"'=1+1", "' @SUM(A1)", "a;'-2", "'\t'+3", "Zoë O-Neil"} {
		if row := rows[i+1]; row[slices.Index(rows[0], "officer")] != want || row[slices.Index(rows[0], "found_impostor")] != "true" {
			t.Errorf("%q lacks %q", row, want)
		}
	}
}
