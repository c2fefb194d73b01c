package booth

import (
	"testing"
	"time"

	"example.org/edge-agent/uplink/message"
)

// Each tenth of a second brings three reports, and a new match to weigh.
func BenchmarkCrossing(b *testing.B) {
	for _, stay := range []time.Duration{12 * time.Second, 120 * time.Second} {
		b.Run(stay.String(), func(b *testing.B) {
			l := newLane(b, func(s *Settings) { s.LeastStay, s.Timeout = stay, 2*stay })
			for b.Loop() {
				l.arrive(Declaration{})
				l.give(l.goodScan())
				for len(l.records) == 0 {
					l.match += 0.001
					l.wait(100 * time.Millisecond)
				}
				l.expect(message.Decided, message.Proceed)
			}
		})
	}
}
