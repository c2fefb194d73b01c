package face

import (
	"encoding/json"
	"fmt"

	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

// Networks is the contents of a weights folder. Readers may share it.
type Networks struct {
	Embedding weights.Embedder
	// Allocate supplies each Reader's arena. It can be replaced by a function
	// whose memory the garbage collector does not count.
	Allocate func(bytes int) ([]byte, error)

	detector, landmarks, embedder, expression *nn.Network
	attacks                                   []*nn.Network // as attackViews, or none
}

// LoadNetworks asks load for each file of a weights folder, by name.
func LoadNetworks(load func(file string) (*nn.Network, error)) (n *Networks, err error) {
	get := func(file string) (network *nn.Network) {
		if err == nil {
			network, err = load(file)
		}
		return network
	}
	n = &Networks{
		Allocate: func(bytes int) ([]byte, error) { return make([]byte, bytes), nil },
		detector: get(weights.DetectorFile), landmarks: get(weights.LandmarksFile),
		embedder: get(weights.EmbedderFile), expression: get(weights.ExpressionFile),
	}
	if err == nil {
		n.attacks, err = loadAttackNetworks(load)
	}
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(n.embedder.Notes(), &n.Embedding) != nil || n.Embedding.Validate() != nil {
		return nil, fmt.Errorf("%s: the network is not an embedder", weights.EmbedderFile)
	}
	return n, nil
}
