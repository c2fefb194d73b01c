// Command train fits the voice tracker's two networks to synthesised speech and
// noise. It reads no recording. On one processor family, the same seed gives
// the same weights.
//
// A generator makes labelled scenes, and a learner fits one network to them. The
// salience network comes first, since the voicing network learns from its output.
package main

import (
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
)

// plan is how much training to do.
type plan struct {
	seed          uint64
	noises        int // recordings of each kind of noise
	salienceSteps int
	scenes        int // that the voicing net learns from
	epochs        int
}

func main() {
	p := plan{noises: 60}
	out := flag.String("out", "weights.bin", "the `file` to write")
	flag.Uint64Var(&p.seed, "seed", 1, "of all random choices")
	flag.IntVar(&p.salienceSteps, "steps", 3500, "for the salience net; 0 keeps the one in the file")
	flag.IntVar(&p.scenes, "scenes", 3500, "for the voicing net")
	flag.IntVar(&p.epochs, "epochs", 8, "passes over those scenes")
	flag.Parse()
	if err := run(p, *out); err != nil {
		log.Fatal(err)
	}
}

func run(p plan, path string) error {
	model, generator := track.NewModel(), newGenerator(p.seed, p.noises)
	if p.salienceSteps > 0 {
		trainSalience(model, generator, p)
	} else {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := model.UnmarshalBinary(data); err != nil {
			return err
		}
	}
	trainVoicing(model, generator, p)
	data, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// trainSalience teaches the net to pick the true bin, or none, from scenes that
// it never sees twice.
func trainSalience(model *track.Model, generator *generator, p plan) {
	const frames, batch = 130, 4
	net, tracker := &model.Salience, track.New(model, 0)
	learner := newLearner(net, frames, p.salienceSteps, 0.01, rand.New(rand.NewPCG(p.seed, 1)))
	generator.seed(p.seed, 1)
	for range p.salienceSteps {
		for range batch {
			scene := generator.scene(frames)
			tracker.Wipe()
			for t := range frames {
				tracker.Push(scene.hop(t))
				learner.setInput(t, tracker.Evidence())
			}
			learner.learn(func(t int, scores, slopes [][]float32) float64 {
				return pitchLoss(scene.truth(t-track.EvidenceLag-net.Delay()), scores[0], slopes[0])
			})
		}
		learner.step("salience")
	}
}

// pitchLoss is the cross-entropy over the bins and "unvoiced", whose score is 0.
func pitchLoss(truth label, scores, slopes []float32) float64 {
	bin := 0.0
	if truth.Pitch > 0 {
		if bin = track.Bin(float64(truth.Pitch)); bin < -1 || bin > track.Bins {
			return 0
		}
	}
	top := max(0, scores[dsp.Highest(scores)])
	sum := float32(math.Exp(float64(-top)))
	for i, score := range scores {
		if score > top-12 {
			slopes[i] = float32(math.Exp(float64(score - top)))
			sum += slopes[i]
		}
	}
	for i := range slopes {
		slopes[i] /= sum
	}
	loss := float64(top) + math.Log(float64(sum))
	if truth.Pitch > 0 {
		bin = min(max(bin, 0), track.Bins-1.001)
		below, share := int(bin), float32(bin-math.Floor(bin))
		slopes[below] -= 1 - share
		slopes[below+1] -= share
		loss -= float64((1-share)*scores[below] + share*scores[below+1])
	}
	return loss
}

// trainVoicing teaches the net to judge what the trained salience net follows.
func trainVoicing(model *track.Model, generator *generator, p plan) {
	const frames, batch = 576, 3
	type example struct {
		features [frames][]float32
		truth    [frames]label
	}
	generator.seed(p.seed, 2)
	examples, tracker := make([]example, p.scenes), track.New(model, 0)
	for i := range examples {
		scene := generator.scene(frames)
		tracker.Wipe()
		for t := range frames {
			tracker.Push(scene.hop(t))
			tracker.Evidence()
			tracker.Follow()
			examples[i].features[t], examples[i].truth[t] = append([]float32(nil), tracker.Features()...), scene.truth(t-track.Lag)
		}
	}

	random := rand.New(rand.NewPCG(p.seed, 2))
	steps := p.epochs * p.scenes / batch
	learner := newLearner(&model.Voicing, frames, steps, 0.004, random)
	for range steps {
		for range batch {
			example := &examples[random.IntN(len(examples))]
			for t, features := range example.features {
				learner.setInput(t, features)
			}
			learner.learn(func(t int, odds, slopes [][]float32) float64 {
				const voiced, speech = track.VoicedOutput, track.SpeechOutput
				return yesNoLoss(example.truth[t].Pitch > 0, 1, odds[voiced][0], &slopes[voiced][0]) +
					yesNoLoss(example.truth[t].Speaking, 0.5, odds[speech][0], &slopes[speech][0])
			})
		}
		learner.step("voicing")
	}
}

// yesNoLoss is the cross-entropy of log odds, with a weight.
func yesNoLoss(truth bool, weight float64, odds float32, slope *float32) float64 {
	sign := 1.0
	if truth {
		sign = -1
	}
	against := math.Exp(min(max(sign*float64(odds), -20), 20))
	*slope = float32(weight * sign * against / (1 + against))
	return weight * math.Log1p(against)
}
