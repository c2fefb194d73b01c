package weights

import (
	"slices"
	"strings"
)

// torchTensor is indexed by output channel, input channel, row and column.
type torchTensor struct {
	shape   []int
	numbers []float32
}

// readTorch returns the float32 tensors, by name, in a file of PyTorch's legacy
// format: three pickles of header, one of the tensors, one of their storages'
// order, and then the storages.
func readTorch(data []byte) (tensors map[string]torchTensor, err error) {
	defer refuseDamage(&err)
	u := unpickler{rest: data}
	var pickles [5]*pickled
	for i := range pickles {
		if pickles[i], err = u.next(); err != nil {
			return nil, err
		}
	}
	// The entries follow the call that made their ordered dictionary. Each is a
	// call too, whose arguments begin with a storage, an offset and a shape.
	entries, isFloat := pickles[3].items[2:], map[string]bool{}
	for entry := range slices.Chunk(entries, 2) {
		storage := entry[1].items[1].items[0].items
		isFloat[storage[2].text] = storage[1].text == "torch\nFloatStorage\n"
	}
	storages := map[string][]float32{}
	for _, key := range pickles[4].items {
		if count := u.number(8); isFloat[key.text] {
			storages[key.text] = float32s(u.bytes(4 * count))
		} else {
			u.bytes(8 * count) // a normalisation's count of batches
		}
	}
	tensors = map[string]torchTensor{}
	for entry := range slices.Chunk(entries, 2) {
		arguments := entry[1].items[1].items
		if key := arguments[0].items[2].text; isFloat[key] {
			var t torchTensor
			for _, size := range arguments[2].items {
				t.shape = append(t.shape, size.number)
			}
			t.numbers = storages[key][arguments[1].number:][:product(t.shape)]
			tensors[strings.TrimPrefix(entry[0].text, "module.")] = t
		}
	}
	return tensors, nil
}
