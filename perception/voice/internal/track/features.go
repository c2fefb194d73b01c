package track

import "example.org/edge-agent/perception/voice/internal/dsp"

// frameLevels is a frame with the levels, in decibels, that prevailed around it.
type frameLevels struct {
	Spectrum
	level, floor, mean, peak float32
	bands, excess            [Bands]float32 // levels, and the same over each band's floor
	brief                    [2]float32     // levels of the middle 10 ms in the correlators' bands
}

// fromPeak scales a level against the loudest lately, for a net.
func (h *frameLevels) fromPeak(level float32) float32 { return clamp((level-h.peak)/20+1, -2.5, 1.5) }

// loudness follows the noise floor, in all and by band, and the mean and peak level.
type loudness struct {
	floor      floor
	bands      [Bands]floor
	mean, peak float32
}

func (l *loudness) follow(frame *frameLevels, age int) {
	const peakFall = 0.03 // decibels a frame
	pace, level := paceAt(age), dsp.Level(frame.Power)
	l.floor.follow(level, pace)
	for b, power := range frame.Bands {
		frame.bands[b] = dsp.Level(power)
		frame.excess[b] = l.bands[b].follow(frame.bands[b], pace)
	}
	if age <= frontLag {
		l.mean, l.peak = level, level
	}
	l.mean += (level - l.mean) / float32(age+1)
	l.peak = max(l.peak-peakFall, level)
	frame.level, frame.floor, frame.mean, frame.peak = level, l.floor.level, l.mean, l.peak
}

// usualPitch is the pitch that the strongest voice has had lately.
type usualPitch struct{ bin, weight float32 }

func (f *usualPitch) follow(bin int, weight float32) (usual float32) {
	const keep = 0.996
	weight += 1e-9
	f.weight = keep*f.weight + weight
	f.bin += weight / f.weight * (float32(bin) - f.bin)
	return f.bin
}

// features is the number of the voicing net's inputs.
const features = 2*Bands + salienceChannels + 12 + 19

// writeFeatures describes the frame at FeaturesLag, and the bin that the path takes
// through it. Each feature is scaled to be about 1 in size.
func (t *Tracker) writeFeatures(next, bin, previous int) {
	frame := &t.frames[(t.now-salienceLag-pathLag)%depth]
	out := t.voicing.next()[:0]
	for b := range Bands {
		out = append(out, frame.fromPeak(frame.bands[b]+15), clamp(frame.excess[b]/20, -0.5, 2.5))
	}

	last := len(t.salience.Layers) - 1
	hidden := t.salience.frame(last, pathLag+t.salience.Layers[last].Delay)
	for channel := range salienceChannels {
		out = append(out, plane(hidden, channel)[bin]/4)
	}
	evidence := t.salience.frame(0, salienceLag+pathLag)
	for i := range 4 {
		out = append(out, plane(evidence, heightPlanes+i)[bin], plane(evidence, excessPlanes+i)[bin], 2*plane(evidence, periodPlanes+i)[bin])
	}

	const apart = 4 // bins from a pitch to the nearest that is another's
	scores := t.salienceAt(pathLag)
	salience, runnerUp := scores[bin], float32(2*leastSalience)
	for other, score := range scores {
		if score > runnerUp && (other <= bin-apart || other >= bin+apart) {
			runnerUp = score
		}
	}
	strength := clamp(1+(frame.level-frame.peak)/12, 0, 1)
	fromUsual := (float32(bin) - t.usualPitch.follow(bin, strength*clamp((salience+1)/4, 0, 1))) / 15
	_ = append(out,
		clamp(salience/4, -3, 3), runnerUp/4,
		float32(bin)*(2.0/Bins)-1, clamp(float32(next-bin)/3, -2, 2), clamp(float32(bin-previous)/3, -2, 2),
		clamp(fromUsual, -2, 0), clamp(fromUsual, 0, 2), min(t.usualPitch.weight/15, 2),
		frame.fromPeak(frame.level), frame.fromPeak(frame.brief[0]), frame.fromPeak(frame.brief[1]),
		clamp((frame.brief[0]-frame.level)/6, -3, 1), frame.fromPeak(frame.floor), frame.fromPeak(frame.mean),
		clamp((frame.level-frame.floor)/10, -1, 3), clamp((frame.level-frame.mean)/10, -3, 3),
		clamp((t.loudness.peak-frame.peak)/6, 0, 3), clamp(frame.peak/20+1.5, -2.5, 1.5), float32(t.age)/settled,
	)
}
