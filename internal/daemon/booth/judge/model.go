package judge

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/netfile"
	"example.org/edge-agent/uplink/message"
)

// Model is a belief network that has every node which a booth needs. It does
// not change, so many judges can share one.
type Model struct {
	// Text is the network as it was given, in the project's YAML. It is what the
	// journal keeps, and the same whichever format the network came in.
	Text []byte
	// Hash is "sha256:" and the hash of Text.
	Hash string
	// Added names the nodes that Text lacks, and that come from the built-in model.
	Added []string

	net         *reasoner.Network
	nodes       []int // by Node
	addedDigest message.Digest
	leakPriors  [3]float64
}

var builtInNetwork = sync.OnceValue(func() *reasoner.Network {
	net, err := netfile.Parse("model.yaml", configs.BoothModel)
	if err != nil {
		panic(err)
	}
	return net
})

// DefaultModel returns the model that is built in.
var DefaultModel = sync.OnceValue(func() *Model {
	model, err := NewModel(builtInNetwork())
	if err != nil {
		panic(err)
	}
	return model
})

// ParseModel reads a model in the project's YAML, such as [Model.Text].
func ParseModel(text []byte) (*Model, error) {
	net, err := netfile.Parse("model.yaml", text)
	if err != nil {
		return nil, err
	}
	return NewModel(net)
}

// NewModel checks that a network can serve a booth.
func NewModel(given *reasoner.Network) (*Model, error) {
	net, err := complete(given, builtInNetwork)
	if err != nil {
		return nil, err
	}
	m := &Model{net: net, addedDigest: digestAdded(net, len(given.Nodes))}
	for _, spec := range nodeSpecs {
		i, _ := net.Index(spec.name)
		if !slices.Equal(net.Nodes[i].States, spec.states) {
			return nil, fmt.Errorf("a booth's model needs the node %q to have the states %v, in that order", spec.name, spec.states)
		}
		if _, lacked := given.Index(spec.name); lacked != nil {
			m.Added = append(m.Added, spec.name)
		}
		m.nodes = append(m.nodes, i)
	}
	if err := m.findLeakPriors(); err != nil {
		return nil, err
	}
	if _, missing := net.Index(trustName); missing == nil {
		return nil, fmt.Errorf("a booth's model may not have a node %q: the booth adds it, from the required stages", trustName)
	}
	if m.Text, err = netfile.Marshal("model.yaml", given); err != nil {
		return nil, err
	}
	m.Hash = fmt.Sprintf("sha256:%x", sha256.Sum256(m.Text))
	return m, nil
}

// Network returns the model's network, with any added nodes after its own. It is
// read-only.
func (m *Model) Network() *reasoner.Network { return m.net }

// Cite returns a basis with this release's share of it, for this model.
func (m *Model) Cite(b message.Basis) message.Basis {
	b.Rules, b.Curves, b.AddedNodes = Rules, curvesDigest, m.addedDigest
	return b
}

const trustName = "trust"

// withTrust returns the network with one more node: all the required stages
// are credible.
func (m *Model) withTrust(policy *Policy) *reasoner.Network {
	trust := reasoner.Node{Name: trustName, Title: "Trust", Source: "Logic.", States: noYes, Width: &reasoner.Width{}}
	for _, s := range stages {
		if policy.requires(s.name) {
			trust.Parents = append(trust.Parents, m.nodes[s.credible])
		}
	}
	trust.Table = append(slices.Repeat([]float64{1, 0}, 1<<len(trust.Parents)-1), 0, 1)
	net := *m.net
	net.Nodes = append(slices.Clip(net.Nodes), trust)
	return &net
}
