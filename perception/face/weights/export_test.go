package weights

var FromESPDL = fromESPDL

// ReadTorch returns one tensor of a file.
func ReadTorch(data []byte, name string) (shape []int, numbers []float32, err error) {
	tensors, err := readTorch(data)
	return tensors[name].shape, tensors[name].numbers, err
}
