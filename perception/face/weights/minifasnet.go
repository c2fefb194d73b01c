package weights

import (
	"fmt"
	"math"
	"slices"

	"example.org/edge-agent/perception/face/nn"
)

// fasNet builds either MiniFASNet from its verified file, which holds only weights.
type fasNet struct {
	*nn.Graph
	tensors map[string]torchTensor
}

// miniFASNet yields three logits, of which the second is for a live face.
func miniFASNet(data []byte) ([]byte, error) {
	tensors, err := readTorch(data)
	if err != nil {
		return nil, err
	}
	n := fasNet{nn.NewGraph(nn.Input{Side: 80, Scale: 1}), tensors}
	n.Bytes = true
	x := n.block(n.block(nn.Picture, "conv1", 2), "conv2_dw", 1)
	for i, blocks := range []int{4, 6, 2} {
		x = n.bottleneck(x, fmt.Sprintf("conv_%d%d", i+2, i+3), 2)
		for block := range blocks {
			x = n.Add(n.bottleneck(x, fmt.Sprintf("conv_%d.model.%d", i+3, block), 1), x)
		}
	}
	x = n.dense(n.block(n.block(x, "conv_6_sep", 1), "conv_6_dw", 1), "linear", "bn")
	last := tensors["prob.weight"]
	return n.Encode(nil, n.Conv(x, pixelwise, last.numbers, make([]float32, last.shape[0])))
}

// folded returns a layer's weights and bias with its batch normalisation folded in.
func (n fasNet) folded(layer, norm string) (weights, bias []float32) {
	const epsilon = 1e-5
	part := func(name string) []float32 { return n.tensors[norm+"."+name].numbers }
	weights, bias = slices.Clone(n.tensors[layer+".weight"].numbers), slices.Clone(part("bias"))
	each := len(weights) / len(bias)
	for c := range bias {
		scale := part("weight")[c] / float32(math.Sqrt(float64(part("running_var")[c])+epsilon))
		bias[c] -= float32(part("running_mean")[c] * scale) // not fused, so that every processor writes the same file
		for i := range each {
			weights[c*each+i] *= scale
		}
	}
	return weights, bias
}

func (n fasNet) dense(x nn.Value, layer, norm string) nn.Value {
	weights, bias := n.folded(layer, norm)
	return n.Conv(x, pixelwise, weights, bias)
}

func (n fasNet) block(x nn.Value, name string, stride int) nn.Value {
	shape := n.tensors[name+".conv.weight"].shape
	weights, bias := n.folded(name+".conv", name+".bn")
	w := nn.Window{Size: shape[2], Stride: stride}
	if w.Size == 3 {
		w.Before, w.After = 1, 1
	}
	if weights = channelsLast(weights, len(bias), w.Size); x == nn.Picture {
		for pixel := range slices.Chunk(weights, 3) {
			slices.Reverse(pixel) // The maker's pictures are BGR.
		}
	}
	if shape[1] == 1 {
		x = n.Depthwise(x, w, transpose(weights, w.Size*w.Size), bias)
	} else {
		x = n.Conv(x, w, weights, bias)
	}
	if slope, ok := n.tensors[name+".prelu.weight"]; ok {
		x = n.PReLU(x, slope.numbers)
	}
	return x
}

func (n fasNet) bottleneck(x nn.Value, name string, stride int) nn.Value {
	x = n.block(n.block(n.block(x, name+".conv", 1), name+".conv_dw", stride), name+".project", 1)
	excite := name + ".se_module."
	if _, ok := n.tensors[excite+"fc1.weight"]; ok {
		squeezed := n.ReLU(n.dense(globalMean(n.Graph, x), excite+"fc1", excite+"bn1"))
		x = n.Gate(x, n.dense(squeezed, excite+"fc2", excite+"bn2"))
	}
	return x
}
