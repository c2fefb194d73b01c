package weights

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// MeshPoints is the number of landmarks on a face.
const MeshPoints = 468

// Embedder is what the agent must know of an embedder besides its layers. It is
// kept in the notes of the network's file.
type Embedder struct {
	// Name ties calibrations and watchlists to the network.
	Name    string   `json:"name" yaml:"-"`
	Anchors []Anchor `json:"anchors" yaml:"anchors"`
	// Normalise scales each template to a length of one.
	Normalise bool `json:"normalise" yaml:"normalise"`
}

// Anchor says where the network expects a part of the face.
type Anchor struct {
	Landmarks []int      `json:"landmarks" yaml:"landmarks"` // whose middle is the part
	At        [2]float64 `json:"at" yaml:"at"`               // in fractions of the input, across and down
}

// Validate reports anchors that cannot align a face.
func (e *Embedder) Validate() error {
	for _, a := range e.Anchors {
		if len(a.Landmarks) == 0 || slices.Min(a.Landmarks) < 0 || slices.Max(a.Landmarks) >= MeshPoints {
			return fmt.Errorf("each anchor needs landmarks from 0 to %d", MeshPoints-1)
		}
		if !(math.Abs(a.At[0]-0.5) <= 0.5 && math.Abs(a.At[1]-0.5) <= 0.5) {
			return errors.New("each anchor's place must be two fractions from 0 to 1")
		}
	}
	if !slices.ContainsFunc(e.Anchors, func(a Anchor) bool { return a.At != e.Anchors[0].At }) {
		return errors.New("an embedder needs anchors in at least two places")
	}
	return nil
}

// Custom describes a site's own embedder, which is shown (RGB - Mean) * Scale.
type Custom struct {
	Model    string     `yaml:"model" json:"-"` // the path of its file
	Mean     [3]float32 `yaml:"mean"`
	Scale    float32    `yaml:"scale"`
	Embedder `yaml:",inline"`
}

// Convert converts a TensorFlow Lite model to the contents of EmbedderFile. The
// network is named by a hash of the model and its description.
func (c Custom) Convert(model []byte) ([]byte, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	c.Name = ""
	description, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(append(description, model...))
	c.Name = fmt.Sprintf("custom-%x", sum[:8])
	return tflite{mean: c.Mean, scale: c.Scale, embedder: &c.Embedder}.convert(model)
}
