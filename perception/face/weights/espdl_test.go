package weights_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"

	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

// tinyESPDL joins two halves of a convolution, which yield half of red and minus
// half of green in all their 16 channels, after the given activation.
func tinyESPDL(activation string) []byte {
	tensor := func(name string, kind int, data []byte, shape ...int64) fields {
		return fields{0: shape, 1: kind, 6: []byte(name), 8: units(data), 13: []int64{-1}}
	}
	notes := []fields{{0: []byte("strides"), 11: []int64{1, 1}}, {0: []byte("pads"), 11: []int64{0, 0, 0, 0}}}
	node := func(kind, out string, in ...string) fields {
		return fields{0: in, 1: []string{out}, 3: []byte(kind), 5: notes}
	}
	sixteen := func(numbers ...byte) (data []byte) {
		for _, n := range numbers {
			data = append(data, bytes.Repeat([]byte{n}, 16)...)
		}
		return data
	}
	graph := fields{
		0: []fields{
			node("Conv", "a", "input", "red", "bias"), node("Conv", "b", "input", "green", "bias"),
			node(activation, "c", "a", "slope"), node(activation, "d", "b", "slope"), node("Concat", "e", "c", "d"), node("Add", "f", "e", "e"),
		},
		2: []fields{
			tensor("red", 3, sixteen(1, 0, 0), 1, 1, 3, 16), tensor("green", 3, sixteen(0, 0xff, 0), 1, 1, 3, 16),
			tensor("bias", 6, sixteen(0, 0, 0, 0), 16), tensor("slope", 3, sixteen(1), 16, 1, 1),
		},
	}
	b := flatbuffers.NewBuilder(0)
	b.Finish(fields{7: graph}.build(b))
	return append([]byte("EDL2"+strings.Repeat("\x00", 12)), b.FinishedBytes()...)
}

func convertESPDL(model []byte) ([]byte, error) {
	return weights.FromESPDL(model, nn.Input{Side: 8, Scale: 1}, nil)
}

func TestESPDLHalvesAreJoined(t *testing.T) {
	program, arena := planFile(must(convertESPDL(tinyESPDL("PRelu"))))
	program.Run(arena, bytes.Repeat([]byte{200, 90, 50}, 8*8))
	if red, green := program.At(0, 0, 15), program.At(0, 0, 16); math.Hypot(float64(red)-200, float64(green)+45) > 0.01 {
		t.Errorf("got %g and %g, want 200 and -45", red, green)
	}
	for want, model := range map[string][]byte{
		"not an ESP-DL": []byte("EDL1"), "cut short": tinyESPDL("PRelu")[:300], `"Swish" is not supported`: tinyESPDL("Swish"),
	} {
		if _, err := convertESPDL(model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzESPDL(f *testing.F) {
	f.Add(tinyESPDL("PRelu"))
	f.Fuzz(func(t *testing.T, model []byte) {
		if file, err := convertESPDL(model); err == nil {
			if _, err := nn.Parse(file); err != nil {
				t.Error(err)
			}
		}
	})
}
