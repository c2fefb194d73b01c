package main

import (
	"bytes"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"example.org/edge-agent/perception/voice/internal/dsp"
	"example.org/edge-agent/perception/voice/internal/track"
)

func TestGradientAgreesWithDifferences(t *testing.T) {
	const frames, nudge = 12, 1e-3
	model, random := track.NewModel(), rand.New(rand.NewPCG(1, 1))
	for _, net := range []*track.Net{&model.Salience, &model.Voicing} {
		l := newLearner(net, frames, 1, 0, random)
		for channel := range net.Layers[0].In {
			for t := range frames {
				for i, row := 0, l.at(l.values[0], channel, t); i < len(row); i++ {
					row[i] = float32(random.NormFloat64())
				}
			}
		}
		loss := func() float64 {
			l.loss = 0
			l.learn(func(_ int, outputs, slopes [][]float32) float64 {
				copy(slopes[0], outputs[0])
				return float64(dsp.Dot(outputs[0], outputs[0])) / 2
			})
			return l.loss
		}
		for i, layer := range net.Layers {
			clear(l.gradient[i])
			loss()
			w := dsp.Highest(l.gradient[i])
			want := float64(l.gradient[i][w])
			layer.Weights[w] += nudge
			above := loss()
			layer.Weights[w] -= 2 * nudge
			if got := (above - loss()) / (2 * nudge); !(math.Abs(got/want-1) < 0.03) {
				t.Errorf("width %d, layer %d: slope %g, but differences give %g", net.Width, i, want, got)
			}
		}
	}
}

// The learner and the tracker compute the same net in different orders.
func TestLearnerAgreesWithTracker(t *testing.T) {
	const frames = 150
	model := track.NewModel()
	l := newLearner(&model.Voicing, frames, 1, 0, rand.New(rand.NewPCG(2, 2)))
	model.Salience = track.Trained().Salience
	scene, tracker, verdicts := newGenerator(1, 1).scene(frames), track.New(model, 0), make([]track.Verdict, frames)
	for i := range verdicts {
		tracker.Push(scene.hop(i))
		verdicts[i] = tracker.Judge()
		l.setInput(i, tracker.Features())
	}
	l.learn(func(i int, odds, _ [][]float32) float64 {
		if got := 1 / (1 + math.Exp(-float64(odds[track.VoicedOutput][0]))); !(math.Abs(got-float64(verdicts[i].Voiced)) < 1e-4) {
			t.Fatalf("frame %d: %g, but the tracker says %g", i, got, verdicts[i].Voiced)
		}
		return 0
	})
}

func TestTrainingRepeats(t *testing.T) {
	log.SetOutput(io.Discard)
	var weights [2][]byte
	for i := range weights {
		path := filepath.Join(t.TempDir(), "weights.bin")
		err := run(plan{seed: 1, noises: 1, salienceSteps: 1, scenes: 2, epochs: 3}, path)
		if err == nil {
			weights[i], err = os.ReadFile(path)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := track.NewModel().UnmarshalBinary(weights[0]); err != nil || !bytes.Equal(weights[0], weights[1]) {
		t.Errorf("two runs with one seed differ, or cannot be read: %v", err)
	}
}
