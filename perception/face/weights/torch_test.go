package weights_test

import (
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/perception/face/weights"
)

// tinyTorch holds module.w, which is the last two of the numbers 0, 1 and 2.
const tinyTorch = "\x80\x02\x8a\x01\x00." + "M\xe9\x03." + "}." +
	"ccollections\nOrderedDict\nq\x00)R(X\x08\x00\x00\x00module.w" +
	"ctorch._utils\n_rebuild_tensor_v2\n((X\x07\x00\x00\x00storagectorch\nFloatStorage\nX\x01\x00\x00\x00kq\x01NK\x03NtQ" +
	"K\x01K\x01K\x02\x86K\x02K\x01\x86\x89h\x00)RtRu." +
	"]X\x01\x00\x00\x00ka." +
	"\x03\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00" + "\x00\x00\x80\x3f" + "\x00\x00\x00\x40"

func TestTorchFilesAreReadAsData(t *testing.T) {
	// What a pickle names makes no difference, since nothing is called.
	for _, file := range []string{tinyTorch, strings.Replace(tinyTorch, "torch._utils\n_rebuild_tensor_v2", "builtins\nprint", 1)} {
		shape, numbers, err := weights.ReadTorch([]byte(file), "w")
		if err != nil || !slices.Equal(shape, []int{1, 2}) || !slices.Equal(numbers, []float32{1, 2}) {
			t.Errorf("got %v of shape %v, and %v", numbers, shape, err)
		}
	}
	for length := range len(tinyTorch) {
		if _, _, err := weights.ReadTorch([]byte(tinyTorch)[:length], "w"); err == nil {
			t.Errorf("the first %d bytes were taken for a file", length)
		}
	}
}

func FuzzTorch(f *testing.F) {
	f.Add([]byte(tinyTorch))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, numbers, err := weights.ReadTorch(file, "w"); err == nil && 4*len(numbers) > len(file) {
			t.Errorf("%d numbers came from %d bytes", len(numbers), len(file))
		}
	})
}
