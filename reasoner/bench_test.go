package reasoner_test

import (
	"fmt"
	"testing"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/internal/testnet"
)

// benchmark runs an action on a usual network and on one ten times as large.
func benchmark(b *testing.B, action func(*reasoner.Engine, *reasoner.Evidence) error) {
	for _, nodes := range testnet.Sizes {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			rng := testnet.Rand(1)
			net := testnet.Network(nodes, rng)
			engine, evidence := compile(net), testnet.Case(net, rng)
			b.ReportAllocs()
			for b.Loop() {
				if err := action(engine, evidence); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkUpdate(b *testing.B) { benchmark(b, (*reasoner.Engine).Update) }

func BenchmarkCompile(b *testing.B) {
	benchmark(b, func(engine *reasoner.Engine, _ *reasoner.Evidence) error {
		_, err := reasoner.Compile(engine.Network(), reasoner.Options{})
		return err
	})
}

func BenchmarkExplain(b *testing.B) {
	benchmark(b, func(engine *reasoner.Engine, evidence *reasoner.Evidence) error {
		_, err := engine.Explain(evidence, 10, 0)
		return err
	})
}
