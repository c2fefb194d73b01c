package nn

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"

	"example.org/edge-agent/perception/face/nn/internal/kernel"
)

// A file is the magic line, a line of JSON padded to a cache line, each node's
// parameters (little-endian), and a CRC-32 of all that.
const (
	magic       = "edge-agent network\n"
	fileVersion = 1
	alignment   = 64
)

type header struct {
	Version int             `json:"version"`
	Input   Input           `json:"input"`
	Notes   json.RawMessage `json:"notes,omitempty"`
	Nodes   []node          `json:"nodes"`
	Outputs []Value         `json:"outputs"`
}

// Encode returns the file of the network that computes outputs. Notes are the
// caller's own JSON, or nil.
func (g *Graph) Encode(notes json.RawMessage, outputs ...Value) ([]byte, error) {
	if g.err != nil {
		return nil, g.err
	}
	drafts, outputs := g.fuse(outputs)
	h := header{Version: fileVersion, Input: g.input, Notes: notes, Outputs: outputs}
	for _, d := range drafts {
		h.Nodes = append(h.Nodes, d.node)
	}
	shapes, err := h.shapes()
	if err != nil {
		return nil, err
	}
	var params []kernel.Vector
	for i, d := range drafts {
		params = append(params, d.pack(shapes[d.Input], shapes[i+1])...)
		h.Nodes[i].Load = d.Load
	}
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	file := append([]byte(magic), text...)
	file = fmt.Appendf(file, "%*s", alignment-len(file)%alignment, "\n")
	file = append(file, kernel.View[byte](params)...)
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file)), nil
}

// shapes checks the graph and returns each value's shape.
func (h *header) shapes() ([]Shape, error) {
	if err := h.Input.check(); err != nil {
		return nil, err
	}
	shapes := []Shape{{h.Input.Side, 3}}
	for i := range h.Nodes {
		shape, err := h.Nodes[i].shape(shapes)
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
		shapes = append(shapes, shape)
	}
	for _, v := range h.Outputs {
		if v <= Picture || int(v) >= len(shapes) {
			return nil, errors.New("an output is not a layer")
		}
	}
	return shapes, nil
}

// Network is a parsed file. It never changes, so programs may share it.
type Network struct {
	header header
	shapes []Shape           // by value
	params [][]kernel.Vector // by node
}

// Parse checks a file. The network reads its weights from data for as long as it
// is used.
func Parse(data []byte) (*Network, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errors.New("not a network file")
	}
	content := data[:len(data)-crc32.Size]
	if len(content) < len(magic) || crc32.ChecksumIEEE(content) != binary.LittleEndian.Uint32(data[len(content):]) {
		return nil, errors.New("the file is damaged or cut short: its checksum is wrong")
	}
	text, body, _ := bytes.Cut(content[len(magic):], []byte("\n"))
	n := new(Network)
	err := json.Unmarshal(text, &n.header)
	if v := n.header.Version; v != fileVersion && (v != 0 || err == nil) {
		return nil, fmt.Errorf("the file has version %d; this release reads version %d", v, fileVersion)
	} else if err != nil {
		return nil, fmt.Errorf("the graph is damaged: %w", err)
	}
	if n.shapes, err = n.header.shapes(); err != nil {
		return nil, err
	}
	if reflect.ValueOf(body).Pointer()%4 != 0 {
		body = bytes.Clone(body) // 32-bit ARM cannot load a float from just anywhere.
	}
	rest := kernel.View[kernel.Vector](body)
	for i, node := range n.header.Nodes {
		size := node.block(n.shapes[node.Input]) * n.shapes[i+1].planes()
		if size > len(rest) {
			return nil, errors.New("the graph needs more weights than the file has")
		}
		n.params, rest = append(n.params, rest[:size]), rest[size:]
	}
	return n, nil
}

// Notes returns the JSON that was given to Encode.
func (n *Network) Notes() json.RawMessage { return n.header.Notes }
