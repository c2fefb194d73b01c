package weights

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.org/edge-agent/perception/face/nn"
)

// Field numbers and codes from TensorFlow Lite's schema.fbs.
const (
	modelCodes, modelSubgraphs, modelBuffers             = 1, 2, 4
	graphTensors, graphInputs, graphOutputs, graphLayers = 0, 1, 2, 3
	tensorShape, tensorType, tensorBuffer                = 0, 1, 2
	layerCode, layerInputs, layerOutputs, layerOptions   = 0, 1, 2, 4
	codeOld, codeNew                                     = 0, 3

	typeFloat32, typeFloat16 = 0, 1
)

type operator int

const (
	opAdd         operator = 0
	opMeanPool    operator = 1
	opConv        operator = 3
	opDepthwise   operator = 4
	opDequantise  operator = 6
	opDense       operator = 9
	opL2Normalise operator = 11
	opMaxPool     operator = 17
	opReLU        operator = 19
	opReshape     operator = 22
	opResize      operator = 23
	opPad         operator = 34
	opMean        operator = 40
	opSqueeze     operator = 43
	opPReLU       operator = 54
)

// converter rebuilds a TensorFlow Lite graph layer by layer.
type converter struct {
	*nn.Graph
	tensors, buffers []table
	values           map[int]nn.Value // by tensor
	normalised       bool             // the last layer was an L2 normalisation
	err              error
}

// tflite is what a model's file leaves unsaid.
type tflite struct {
	mean     [3]float32
	scale    float32
	bytes    bool      // as nn.Graph has it
	embedder *Embedder // goes into the file's notes
}

// convert converts a floating-point model.
func (m tflite) convert(data []byte) (file []byte, err error) {
	if len(data) < 8 || string(data[4:8]) != "TFL3" {
		return nil, errors.New("not a TensorFlow Lite model")
	}
	defer refuseDamage(&err)
	model := rootTable(data)
	graph, codes := model.tables(modelSubgraphs)[0], model.tables(modelCodes)
	c := converter{tensors: graph.tables(graphTensors), buffers: model.tables(modelBuffers)}
	input := graph.ints(graphInputs)[0]
	shape := c.shape(input)
	if len(shape) != 4 || shape[1] != shape[2] || shape[3] != 3 {
		return nil, fmt.Errorf("the model's input is %v; it must be a square picture, [1 side side 3]", shape)
	}
	c.Graph, c.values = nn.NewGraph(nn.Input{Side: shape[1], Mean: m.mean, Scale: m.scale}), map[int]nn.Value{input: nn.Picture}
	c.Bytes = m.bytes
	for i, layer := range graph.tables(graphLayers) {
		code := codes[layer.int32(layerCode)]
		c.convert(operator(max(code.int8(codeOld), code.int32(codeNew))), layer)
		if c.err != nil {
			return nil, fmt.Errorf("operator %d of the model: %w", i, c.err)
		}
	}
	var outputs []nn.Value
	for _, tensor := range graph.ints(graphOutputs) {
		outputs = append(outputs, c.values[tensor])
	}
	if m.embedder == nil {
		return c.Encode(nil, outputs...)
	}
	m.embedder.Normalise = m.embedder.Normalise || c.normalised
	notes, err := json.Marshal(m.embedder)
	if err != nil {
		return nil, err
	}
	return c.Encode(notes, outputs...)
}

// require keeps the first failure, be it the graph's own.
func (c *converter) require(ok bool, format string, args ...any) {
	c.err = cmp.Or(c.err, c.Err())
	if !ok && c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *converter) shape(tensor int) []int { return c.tensors[tensor].ints(tensorShape) }

func (c *converter) bytes(tensor int) []byte {
	return c.buffers[c.tensors[tensor].int32(tensorBuffer)].vector(0, 1)
}

func (c *converter) floats(tensor int) []float32 {
	kind := c.tensors[tensor].int8(tensorType)
	c.require(kind == typeFloat32 || kind == typeFloat16, "its weights are quantised; export the model in float32 or float16")
	if kind == typeFloat16 {
		return float16s(c.bytes(tensor))
	}
	return float32s(c.bytes(tensor))
}

// bias returns a layer's third input, which is optional.
func (c *converter) bias(in []int, channels int) []float32 {
	if len(in) < 3 || in[2] < 0 {
		return make([]float32, min(channels, len(c.bytes(in[1]))))
	}
	return c.floats(in[2])
}

func (c *converter) value(tensor int) nn.Value {
	v, ok := c.values[tensor]
	c.require(ok, "it reads a constant where only a layer's result is supported")
	return v
}

func (c *converter) convert(op operator, layer table) {
	in, out, options := layer.ints(layerInputs), layer.ints(layerOutputs)[0], layer.table(layerOptions)
	if op == opDequantise {
		c.tensors[out] = c.tensors[in[0]]
		return
	}
	c.require(!c.normalised || op == opReshape, "L2 normalisation is supported only at the end")
	x, want := c.value(in[0]), c.shape(out)
	side, channels := c.Shape(x).Side, c.Shape(x).Channels
	y, activation := x, 0
	switch op {
	case opConv:
		c.require(max(options.int32(4), options.int32(5)) <= 1, "dilation is not supported")
		filter := c.shape(in[1])
		y, activation = c.Conv(x, c.window(options, side, filter[1], filter[2]), c.floats(in[1]), c.bias(in, filter[0])), options.int8(3)
	case opDepthwise:
		c.require(max(options.int32(5), options.int32(6)) <= 1, "dilation is not supported")
		filter := c.shape(in[1])
		y, activation = c.Depthwise(x, c.window(options, side, filter[1], filter[2]), c.floats(in[1]), c.bias(in, filter[3])), options.int8(4)
	case opDense:
		y, activation = c.Conv(x, nn.Window{Size: side, Stride: 1}, c.floats(in[1]), c.bias(in, c.shape(in[1])[0])), options.int8(0)
	case opMaxPool:
		y, activation = c.MaxPool(x, c.window(options, side, options.int32(4), options.int32(3))), options.int8(5)
	case opMeanPool:
		y, activation = c.MeanPool(x, c.window(options, side, options.int32(4), options.int32(3))), options.int8(5)
	case opMean:
		c.require(slices.Equal(ints(c.bytes(in[1])), []int{1, 2}), "a mean is supported only over rows and columns")
		y = globalMean(c.Graph, x)
	case opAdd:
		y, activation = c.Add(x, c.value(in[1])), options.int8(0)
	case opReLU:
		y = c.ReLU(x)
	case opPReLU:
		y = c.PReLU(x, c.floats(in[1]))
	case opResize:
		c.require(options.int8(3) != 0, "resizing is supported only between pixel centres")
		y = c.Upsample(x)
	case opPad:
		// Added channels need no layer: Add takes those that are missing as zeros.
		p := ints(c.bytes(in[1]))
		c.require(p[0] == 0 && p[1] == 0 && p[2] == p[4] && p[3] == p[5] && p[6] == 0, "padding %v is not supported", p)
		if want[3] = channels; p[2]+p[3] > 0 {
			y = c.Pad(x, p[2], p[3])
		}
	case opL2Normalise:
		c.normalised = true
	case opReshape, opSqueeze:
	default:
		c.require(false, "built-in operator %d is not supported", op)
	}
	if c.require(activation <= 1, "of the fused activations only ReLU is supported"); activation == 1 {
		y = c.ReLU(y)
	}
	got := c.Shape(y)
	c.require(len(want) != 4 || want[1] == got.Side && want[2] == got.Side && want[3] == got.Channels, "it should yield %v, but yields %v here", want, got)
	c.values[out] = y
}

// window reads the padding and strides with which all windows' options begin.
func (c *converter) window(options table, side, rows, columns int) nn.Window {
	w := nn.Window{Size: rows, Stride: options.int32(1)}
	c.require(rows == columns && w.Stride == options.int32(2), "only square windows and strides are supported")
	if same := options.int8(0) == 0; same && w.Stride > 0 {
		padding := max((side-1)/w.Stride*w.Stride+rows-side, 0)
		w.Before, w.After = padding/2, padding-padding/2
	}
	return w
}
