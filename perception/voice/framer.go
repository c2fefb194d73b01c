package voice

import (
	"math"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
)

const (
	hopTime = time.Second * track.Hop / track.Rate

	minRate, maxRate = 4_000, 384_000
	// slack is how far a block's time may stray before sound counts as lost.
	slack = 15 * time.Millisecond
)

// stamp is what is known of a hop before it is analysed.
type stamp struct {
	time    frame.Time
	real    bool // not the padding before or after a stream
	clipped bool
	broken  bool // sound was lost here, or was not a number
}

// framer cuts blocks of any size and rate into the tracker's hops.
type framer struct {
	rate      int
	resampler *dsp.Resampler
	origin    frame.Time // of the samples counted
	counted   int64
	stamp     stamp // of the hop being filled
	faults    faults
	hop       [track.Hop]float32
}

// begin notes a block's time and rate, and reports whether it can be used.
func (in *framer) begin(block *frame.Audio) bool {
	if !(block.Rate >= minRate && block.Rate <= maxRate) {
		return false
	}
	rate, late := int(math.Round(float64(block.Rate))), time.Duration(0)
	if in.counted > 0 {
		late = block.Time.Sub(in.next())
	}
	switch {
	case in.counted == 0 || rate != in.rate:
		if rate != in.rate {
			in.wipe()
			in.rate, in.resampler = rate, dsp.NewResampler(rate, track.Rate, track.Hop)
		}
		in.origin, in.counted, in.stamp.time = block.Time, 0, block.Time
	case late.Abs() > slack:
		// A clock that merely runs slow loses nothing.
		in.origin, in.stamp.time, in.stamp.broken = in.origin.Add(late), in.stamp.time.Add(late), late > 0
	}
	return true
}

// next returns the time of the next sample.
func (in *framer) next() frame.Time {
	return in.origin + frame.Seconds(float64(in.counted)/float64(in.rate))
}

// take consumes samples up to the end of a hop. If it completes one, it fills
// in.hop and returns a real stamp.
func (in *framer) take(samples []float32) (rest []float32, done stamp) {
	taken, ready := in.resampler.Take(samples)
	in.counted += int64(len(taken))
	clipped, broken := in.faults.inspect(taken, in.rate)
	in.stamp.clipped, in.stamp.broken = in.stamp.clipped || clipped, in.stamp.broken || broken
	if ready {
		in.resampler.Read(in.hop[:])
		done, in.stamp = in.stamp, stamp{time: in.stamp.time.Add(hopTime)}
		done.real = true
	}
	return samples[len(taken):], done
}

func (in *framer) wipe() {
	if in.resampler != nil {
		in.resampler.Wipe()
	}
	*in = framer{rate: in.rate, resampler: in.resampler}
}
