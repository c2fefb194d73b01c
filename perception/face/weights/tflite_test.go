package weights_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"

	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

// fields is a FlatBuffers table. Each is nil, an int, a table, or a slice of
// tables, int32, int64, bytes, strings or units.
type fields []any

// units is a vector whose elements have 16 bytes.
type units []byte

func (f fields) build(b *flatbuffers.Builder) flatbuffers.UOffsetT {
	offsets := make([]flatbuffers.UOffsetT, len(f))
	for i, field := range f {
		switch v := field.(type) {
		case fields:
			offsets[i] = v.build(b)
		case []fields:
			var tables []flatbuffers.UOffsetT
			for _, table := range v {
				tables = append(tables, table.build(b))
			}
			offsets[i] = b.CreateVectorOfTables(tables)
		case []int32:
			b.StartVector(4, len(v), 4)
			for _, n := range slices.Backward(v) {
				b.PrependInt32(n)
			}
			offsets[i] = b.EndVector(len(v))
		case []int64:
			b.StartVector(8, len(v), 8)
			for _, n := range slices.Backward(v) {
				b.PrependInt64(n)
			}
			offsets[i] = b.EndVector(len(v))
		case []string:
			var texts []flatbuffers.UOffsetT
			for _, text := range v {
				texts = append(texts, b.CreateString(text))
			}
			offsets[i] = b.CreateVectorOfTables(texts)
		case units:
			b.StartVector(16, len(v)/16, 16)
			for _, n := range slices.Backward(v) {
				b.PrependByte(n)
			}
			offsets[i] = b.EndVector(len(v) / 16)
		case []byte:
			offsets[i] = b.CreateByteVector(v)
		}
	}
	b.StartObject(len(f))
	for i, field := range f {
		if n, ok := field.(int); ok {
			b.PrependInt32Slot(i, int32(n), 0)
		} else {
			b.PrependUOffsetTSlot(i, offsets[i], 0)
		}
	}
	return b.EndObject()
}

// tinyEmbedder is a convolution with a fused ReLU, the mean of its pixels, a dense
// layer without a bias, and a last operator.
func tinyEmbedder(last, weightType int) []byte {
	buffer := func(numbers any) fields { return fields{must(binary.Append(nil, binary.LittleEndian, numbers))} }
	layer := func(code int, in []int32, out int32, options any) fields {
		return fields{code, in, []int32{out}, nil, options}
	}
	graph := fields{
		[]fields{
			{[]int32{1, 8, 8, 3}}, {[]int32{2, 1, 1, 3}, weightType, 1}, {[]int32{2}, 0, 2}, {[]int32{1, 4, 4, 2}},
			{[]int32{2}, 2, 3}, {[]int32{1, 2}}, {[]int32{3, 2}, 0, 4}, {[]int32{1, 3}}, {[]int32{1, 3}},
		},
		[]int32{0}, []int32{8},
		[]fields{layer(0, []int32{0, 1, 2}, 3, fields{0, 2, 2, 1}), layer(1, []int32{3, 4}, 5, nil), layer(2, []int32{5, 6, -1}, 7, nil), layer(3, []int32{7}, 8, nil)},
	}
	buffers := []fields{{}, buffer([]float32{1, 0, 0, 0, -1, 0}), buffer([]float32{0.5, 0}), buffer([]int32{1, 2}), buffer([]float32{1, 9, 2, 9, -1, 9})}
	b := flatbuffers.NewBuilder(0)
	b.FinishWithFileIdentifier(fields{3, []fields{{3}, {40}, {9}, {last}}, []fields{graph}, nil, buffers}.build(b), []byte("TFL3"))
	return b.FinishedBytes()
}

const l2Normalisation = 11

func custom() weights.Custom {
	return weights.Custom{Mean: [3]float32{100, 100, 100}, Scale: 0.01, Embedder: weights.Embedder{Anchors: []weights.Anchor{
		{Landmarks: []int{33, 133}, At: [2]float64{0.3, 0.4}}, {Landmarks: []int{263, 362}, At: [2]float64{0.7, 0.4}},
	}}}
}

func TestASitesOwnEmbedderRuns(t *testing.T) {
	describe := func(c weights.Custom) (file []byte, e weights.Embedder) {
		file = must(c.Convert(tinyEmbedder(l2Normalisation, 0)))
		_ = json.Unmarshal(must(nn.Parse(file)).Notes(), &e)
		return file, e
	}
	file, embedder := describe(custom())
	program, arena := planFile(file)
	program.Run(arena, bytes.Repeat([]byte{200, 150, 0}, 8*8))
	for i, want := range []float64{1.5, 3, -1.5} {
		if got := float64(program.At(0, 0, i)); math.Abs(got-want) > 1e-3 {
			t.Errorf("number %d is %g, want %g", i, got, want)
		}
	}
	moved := custom()
	moved.Anchors[0].At[0] = 0.35
	if _, other := describe(moved); !embedder.Normalise || !strings.HasPrefix(embedder.Name, "custom-") || other.Name == embedder.Name {
		t.Errorf("described as %+v, and with other anchors as %s", embedder, other.Name)
	}
}

func TestUnsupportedModelsSayWhy(t *testing.T) {
	const softmax, int8Type = 25, 9
	for want, model := range map[string][]byte{
		"operator 25 is not supported": tinyEmbedder(softmax, 0),
		"quantised":                    tinyEmbedder(l2Normalisation, int8Type),
		"damaged or cut short":         tinyEmbedder(l2Normalisation, 0)[:300],
		"not a TensorFlow Lite model":  []byte("\x08\x07onnx...."),
	} {
		if _, err := custom().Convert(model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(tinyEmbedder(l2Normalisation, 0))
	f.Fuzz(func(t *testing.T, model []byte) {
		if file, err := custom().Convert(model); err == nil {
			if _, err := nn.Parse(file); err != nil {
				t.Error(err)
			}
		}
	})
}
