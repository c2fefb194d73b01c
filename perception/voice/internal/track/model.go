package track

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"sync"
)

// Model is the tracker's two networks.
type Model struct {
	// Salience scores every pitch, with the same weights for each, from the
	// evidence at its harmonics and its period.
	Salience Net
	// Voicing says whether the pitch that was followed is the nearest speaker's
	// voice, and whether that speaker is talking.
	Voicing Net
}

// The outputs of the voicing net, as log odds.
const (
	VoicedOutput = iota
	SpeechOutput
	outputs
)

const (
	salienceChannels = 8
	voicingChannels  = 32
)

// NewModel returns a model whose weights are all zero.
func NewModel() *Model {
	const s, v = salienceChannels, voicingChannels
	here := []Tap{{}}
	three := func(step int) []Tap { return []Tap{{}, {Back: step}, {Back: 2 * step}} }
	m := &Model{
		Salience: Net{Width: Bins, Layers: []Layer{
			{In: planes, Out: 2 * s, Taps: here},
			{In: 2 * s, Out: s, Taps: here},
			{In: s, Out: s, Taps: []Tap{{0, -1}, {0, 1}, {2, -1}, {2, 0}, {2, 1}, {4, -1}, {4, 1}}, Delay: 2},
			{In: s, Out: 1, Taps: three(1), Delay: 1},
		}},
		Voicing: Net{Width: 1, Layers: []Layer{
			{In: features, Out: v, Taps: here},
			{In: v, Out: v, Taps: three(1), Delay: 1},
			{In: v, Out: v, Taps: three(2), Delay: 2},
			{In: v, Out: v, Taps: three(7), Delay: 7},
			{In: v, Out: v, Taps: three(20)},
			{In: v, Out: v, Taps: []Tap{{}, {Back: 3}, {Back: 60}}},
			{In: v, Out: outputs, Taps: here},
		}},
	}
	for _, layer := range m.layers() {
		layer.Weights = make([]float32, layer.Size())
	}
	return m
}

func (m *Model) layers() (all []*Layer) {
	for _, net := range []*Net{&m.Salience, &m.Voicing} {
		for i := range net.Layers {
			all = append(all, &net.Layers[i])
		}
	}
	return all
}

// MarshalBinary returns every layer's weights in order, as little-endian floats.
func (m *Model) MarshalBinary() (data []byte, err error) {
	for _, layer := range m.layers() {
		if data, err = binary.Append(data, binary.LittleEndian, layer.Weights); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	for _, layer := range m.layers() {
		n, err := binary.Decode(data, binary.LittleEndian, layer.Weights)
		if err != nil {
			return fmt.Errorf("too few weights: %w", err)
		}
		data = data[n:]
	}
	if len(data) > 0 {
		return fmt.Errorf("%d bytes of weights too many", len(data))
	}
	return nil
}

//go:generate go run ../../train -out weights.bin
//go:embed weights.bin
var weights []byte

// Trained returns the model that is built into the program.
var Trained = sync.OnceValue(func() *Model {
	m := NewModel()
	if err := m.UnmarshalBinary(weights); err != nil {
		panic("track: the networks have changed since they were trained: " + err.Error())
	}
	return m
})
