package journal

import (
	"fmt"
	"testing"

	"example.org/edge-agent/uplink/message"
)

// BenchmarkJournal leaves out the syncs.
func BenchmarkJournal(b *testing.B) {
	for _, crossings := range []int{300, 3000} {
		j, evidence, n := open(b, b.TempDir()), evidenceOf(2400), 0
		write := func(reference message.Hash) {
			n++
			id := fmt.Sprint("c", n)
			check(j.SetNote(id, nil))
			must(j.AppendSummary(message.Summary{Crossing: id, Reference: reference.String()}, evidence))
			must(j.AppendOutcome(message.Outcome{Crossing: id}, message.Evidence{}))
		}
		for range crossings {
			write(message.Hash{1})
		}
		run := func(name string, once func()) {
			b.Run(fmt.Sprint(name, "/", crossings), func(b *testing.B) {
				for b.Loop() {
					once()
				}
			})
		}
		run("inspect", func() { must(Inspect(j.dir)) })
		run("verify", func() { must(j.Verify(b.Context())) })
		run("find the first", func() { must(j.Crossing("c1", Everything)) })
		run("erase", func() {
			write(message.Hash{2})
			must(j.Erase(b.Context(), message.Hash{2}))
		})
		run("write a crossing", func() { write(message.Hash{1}) })
	}
}
