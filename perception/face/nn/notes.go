package nn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// ReadNotes returns a file's notes without reading, or checking, its weights.
func ReadNotes(file io.Reader) (json.RawMessage, error) {
	first := make([]byte, len(magic))
	if _, err := io.ReadFull(file, first); err != nil || string(first) != magic {
		return nil, errors.New("not a network file")
	}
	var h struct{ Notes json.RawMessage }
	if err := json.NewDecoder(file).Decode(&h); err != nil {
		return nil, fmt.Errorf("the graph is damaged: %w", err)
	}
	return h.Notes, nil
}
