package netfile_test

import (
	"fmt"
	"testing"

	"example.org/edge-agent/reasoner/internal/testnet"
	"example.org/edge-agent/reasoner/netfile"
)

func BenchmarkFormats(b *testing.B) {
	for _, format := range []string{"yaml", "bif", "xdsl"} {
		for _, nodes := range testnet.Sizes {
			name, net := "model."+format, testnet.Network(nodes, testnet.Rand(1))
			data := must(netfile.Marshal(name, net))
			b.Run(fmt.Sprint("read/", format, "/", nodes), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					must(netfile.Parse(name, data))
				}
			})
			b.Run(fmt.Sprint("write/", format, "/", nodes), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					must(netfile.Marshal(name, net))
				}
			})
		}
	}
}
