package weights

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.org/edge-agent/perception/face/nn"
)

// An ESP-DL file is a header and then an ONNX graph as a FlatBuffer, with these
// field numbers and codes.
const (
	espMagic, espHeader = "EDL2", 16

	espModelGraph                                            = 7
	espGraphNodes, espGraphTensors                           = 0, 2
	espNodeInputs, espNodeOutputs, espNodeKind, espNodeNotes = 0, 1, 3, 5
	espNoteName, espNoteInts                                 = 0, 11

	espTensorShape, espTensorType, espTensorName, espTensorData, espTensorExponents = 0, 1, 6, 8, 13

	espInt8, espInt32 = 3, 6

	espBlock = 16 // bytes in a unit of data, and output channels that are stored together
)

// espressifEmbedder returns the converter of an embedder that takes ArcFace's crop.
func espressifEmbedder(name string) func([]byte) ([]byte, error) {
	const side = 112
	anchor := func(x, y float64, landmarks ...int) Anchor { return Anchor{landmarks, [2]float64{x / side, y / side}} }
	return func(model []byte) ([]byte, error) {
		// The eyes, the tip of the nose and the corners of the mouth.
		notes, err := json.Marshal(Embedder{Name: name, Normalise: true, Anchors: []Anchor{
			anchor(38.2946, 51.6963, 33, 133), anchor(73.5318, 51.5014, 362, 263), anchor(56.0252, 71.7366, 1),
			anchor(41.5493, 92.3655, 61), anchor(70.7299, 92.2041, 291),
		}})
		if err != nil {
			return nil, err
		}
		return fromESPDL(model, nn.Input{Side: side, Mean: [3]float32{127.5, 127.5, 127.5}, Scale: 1 / 127.5}, notes)
	}
}

// espLayer is a convolution and its activation, not yet in the graph. The maker
// splits wide ones in two and concatenates the halves, which are joined here.
type espLayer struct {
	input                nn.Value
	window               nn.Window
	depthwise            bool
	weights, bias, slope []float32
}

type espConverter struct {
	*nn.Graph
	tensors map[string]table
	layers  map[string]espLayer
	values  map[string]nn.Value // The picture has no entry.
}

func fromESPDL(data []byte, input nn.Input, notes json.RawMessage) (file []byte, err error) {
	if !bytes.HasPrefix(data, []byte(espMagic)) {
		return nil, errors.New("not an ESP-DL model")
	}
	defer refuseDamage(&err)
	graph := rootTable(data[espHeader:]).table(espModelGraph)
	c := espConverter{nn.NewGraph(input), map[string]table{}, map[string]espLayer{}, map[string]nn.Value{}}
	c.Bytes = true
	for _, t := range graph.tables(espGraphTensors) {
		c.tensors[t.text(espTensorName)] = t
	}
	var last string
	for i, node := range graph.tables(espGraphNodes) {
		last = node.texts(espNodeOutputs)[0]
		if err := errors.Join(c.convert(node, node.texts(espNodeInputs), last), c.Err()); err != nil {
			return nil, fmt.Errorf("operator %d of the model: %w", i, err)
		}
	}
	return c.Encode(notes, c.value(last))
}

func (c *espConverter) convert(node table, in []string, out string) error {
	switch kind := node.text(espNodeKind); kind {
	case "Conv":
		notes := map[string][]int{}
		for _, note := range node.tables(espNodeNotes) {
			notes[note.text(espNoteName)] = note.longs(espNoteInts)
		}
		shape := c.tensors[in[1]].longs(espTensorShape) // rows, columns, inputs, outputs
		l := espLayer{input: c.value(in[0]), depthwise: shape[3] == 1, bias: c.numbers(in[2])}
		l.window = nn.Window{Size: shape[0], Stride: notes["strides"][0], Before: notes["pads"][0], After: notes["pads"][2]}
		if l.weights = c.filters(in[1], len(l.bias)); l.depthwise {
			l.weights = transpose(l.weights, len(l.weights)/len(l.bias))
		}
		c.layers[out] = l
	case "Gemm": // It reads a tensor that was flattened channel by channel.
		l := espLayer{input: c.value(in[0]), bias: c.numbers(in[2])}
		side, filters := c.Shape(l.input).Side, c.filters(in[1], len(l.bias))
		l.window, l.weights = nn.Window{Size: side, Stride: 1}, channelsLast(filters, len(l.bias), side)
		c.layers[out] = l
	case "PRelu":
		l := c.layers[in[0]]
		l.slope = c.numbers(in[1])
		c.layers[out] = l
	case "Concat":
		a, b := c.layers[in[0]], c.layers[in[1]]
		if len(in) != 2 || a.input != b.input || a.window != b.window || a.depthwise || b.depthwise {
			return errors.New("only two halves of a convolution can be concatenated")
		}
		a.weights, a.bias, a.slope = slices.Concat(a.weights, b.weights), slices.Concat(a.bias, b.bias), slices.Concat(a.slope, b.slope)
		c.layers[out] = a
	case "Add":
		c.values[out] = c.Add(c.value(in[0]), c.value(in[1]))
	case "Transpose", "Flatten":
		c.values[out] = c.value(in[0])
	default:
		return fmt.Errorf("%q is not supported", kind)
	}
	return nil
}

// value adds a layer to the graph when it is first read.
func (c *espConverter) value(name string) nn.Value {
	if l, waiting := c.layers[name]; waiting {
		add := c.Conv
		if l.depthwise {
			add = c.Depthwise
		}
		if c.values[name] = add(l.input, l.window, l.weights, l.bias); l.slope != nil {
			c.values[name] = c.PReLU(c.values[name], l.slope)
		}
		delete(c.layers, name)
	}
	return c.values[name]
}

// numbers returns a tensor of integers, scaled by its power of two.
func (c *espConverter) numbers(name string) []float32 {
	t := c.tensors[name]
	data, unit := t.vector(espTensorData, espBlock), float32(math.Ldexp(1, t.longs(espTensorExponents)[0]))
	var numbers []float32
	switch t.int32(espTensorType) {
	case espInt8:
		numbers = decodeEach(data, 1, func(b []byte) float32 { return float32(int8(b[0])) * unit })
	case espInt32:
		numbers = decodeEach(data, 4, func(b []byte) float32 { return float32(ints(b[:4])[0]) * unit })
	}
	return numbers[:product(t.longs(espTensorShape))]
}

// filters returns weights by output channel, row, column and input channel.
func (c *espConverter) filters(name string, outputs int) (filters []float32) {
	numbers := c.numbers(name)
	for each := len(numbers) / outputs * espBlock; len(numbers) > 0 && each > 0; numbers = numbers[each:] {
		filters = append(filters, transpose(numbers[:each], espBlock)...)
	}
	return filters
}
