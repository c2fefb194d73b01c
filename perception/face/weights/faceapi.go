package weights

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/perception/face/identity"
	"example.org/edge-agent/perception/face/nn"
)

// The face-api package holds only weights, so its two graphs are spelt out here.
// Its tarball has been verified, so its contents are trusted.

var faceAPIMean = [3]float32{122.782, 117.001, 104.298}

func convertFaceAPI(members [][]byte) ([]File, error) {
	recognition, err1 := readTFJS(members[0], members[1])
	expressions, err2 := readTFJS(members[2], members[3])
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	embedder, err1 := recognition.dlibResNet()
	expression, err2 := expressions.expressionNet()
	return []File{{EmbedderFile, embedder}, {ExpressionFile, expression}}, errors.Join(err1, err2)
}

// tfjs is a TensorFlow.js model's tensors by name.
type tfjs map[string][]float32

func readTFJS(manifest, blob []byte) (tfjs, error) {
	var groups []struct {
		Weights []struct {
			Name         string
			Shape        []int
			Quantization *struct{ Scale, Min float64 }
		}
	}
	if err := json.Unmarshal(manifest, &groups); err != nil {
		return nil, err
	}
	model := tfjs{}
	for _, w := range groups[0].Weights {
		count := product(w.Shape)
		if w.Quantization == nil {
			model[w.Name], blob = float32s(blob[:4*count]), blob[4*count:]
			continue
		}
		numbers := make([]float32, count)
		for i, b := range blob[:count] {
			// The conversion forbids a fused multiply-add, which would miss zero.
			numbers[i] = float32(float64(float64(b)*w.Quantization.Scale) + w.Quantization.Min)
		}
		model[w.Name], blob = numbers, blob[count:]
	}
	return model, nil
}

func (m tfjs) dlibResNet() ([]byte, error) {
	g := nn.NewGraph(nn.Input{Side: 150, Mean: faceAPIMean, Scale: 1.0 / 256})
	conv := func(x nn.Value, name string, w nn.Window) nn.Value {
		scale, bias := m[name+"/scale/weights"], slices.Clone(m[name+"/scale/biases"])
		weights := transpose(m[name+"/conv/filters"], len(bias))
		for i := range weights {
			weights[i] *= scale[i/(len(weights)/len(bias))]
		}
		for c := range bias {
			bias[c] += m[name+"/conv/bias"][c] * scale[c]
		}
		if in := g.Shape(x); in.Side == 1 { // All but the filter's middle lies on padding.
			var middles []float32
			for filter := range slices.Chunk(weights, 9*in.Channels) {
				middles = append(middles, filter[4*in.Channels:5*in.Channels]...)
			}
			weights, w = middles, pixelwise
		}
		return g.Conv(x, w, weights, bias)
	}
	halving := nn.Window{Size: 3, Stride: 2}
	x := g.MaxPool(g.ReLU(conv(nn.Picture, "conv32_down", nn.Window{Size: 7, Stride: 2})), halving)
	for block := range strings.FieldsSeq("32_1 32_2 32_3 64_down 64_1 64_2 64_3 128_down 128_1 128_2 256_down 256_1 256_2 256_down_out") {
		first, skip := same3x3, x
		if strings.Contains(block, "down") {
			first, skip = halving, g.MeanPool(x, nn.Window{Size: 2, Stride: 2})
		}
		y := conv(g.ReLU(conv(x, "conv"+block+"/conv1", first)), "conv"+block+"/conv2", same3x3)
		if short := g.Shape(skip).Side - g.Shape(y).Side; short > 0 {
			y = g.Pad(y, 0, short)
		}
		x = g.ReLU(g.Add(y, skip))
	}
	const width = 128
	template := g.Conv(globalMean(g, x), pixelwise, transpose(m["fc"], width), make([]float32, width))

	// dlib's five points, the eyes' corners and the base of the nose, with its
	// margin of a quarter.
	anchor := func(landmark int, x, y float64) Anchor {
		return Anchor{[]int{landmark}, [2]float64{(0.25 + x) / 1.5, (0.25 + y) / 1.5}}
	}
	notes, err := json.Marshal(Embedder{Name: identity.Dlib, Anchors: []Anchor{
		anchor(263, 0.85957, 0.21350), anchor(362, 0.64606, 0.22897), anchor(33, 0.12058, 0.21373),
		anchor(133, 0.33409, 0.22906), anchor(2, 0.49011, 0.62780),
	}})
	if err != nil {
		return nil, err
	}
	return g.Encode(notes, template)
}

// expressionNet yields logits: neutral, happy, and five others.
func (m tfjs) expressionNet() ([]byte, error) {
	g := nn.NewGraph(nn.Input{Side: 112, Mean: faceAPIMean, Scale: 1.0 / 255})
	g.Bytes = true
	conv := func(x nn.Value, w nn.Window, name, filter string) nn.Value {
		bias := m[name+"/bias"]
		return g.Conv(x, w, transpose(m[name+"/"+filter], len(bias)), bias)
	}
	separable := func(x nn.Value, w nn.Window, name string) nn.Value {
		filtered := g.Depthwise(x, w, m[name+"/depthwise_filter"], make([]float32, g.Shape(x).Channels))
		return conv(filtered, pixelwise, name, "pointwise_filter")
	}
	x, halving := nn.Picture, nn.Window{Size: 3, Stride: 2, After: 1}
	for block := range 4 {
		name := func(layer int) string { return fmt.Sprintf("dense%d/conv%d", block, layer) }
		if block == 0 {
			x = g.ReLU(conv(x, halving, name(0), "filters"))
		} else {
			x = g.ReLU(separable(x, halving, name(0)))
		}
		for layer, active := 1, x; layer < 4; layer++ {
			x = g.Add(separable(active, same3x3, name(layer)), x)
			if active = g.ReLU(x); layer == 3 {
				x = active
			}
		}
	}
	return g.Encode(nil, conv(globalMean(g, x), pixelwise, "fc", "weights"))
}
