// Package yamlfile reads the YAML files that people type into structs, strictly.
// It reports all their mistakes at once, each with its line and the likely fix,
// and never repeats a value, which may be a password.
//
// [Decode] walks the library's tree of nodes beside the struct, and returns a [Report], to
// which the caller may add what its own checks find. Model files have another reader, in
// package netfile, since their keys are names of nodes and states and not a struct's fields.
package yamlfile

import (
	"fmt"

	"example.org/edge-agent/internal/common/textfile"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 256 << 10

// Read returns a file's content, or just more of it than [Decode] allows.
func Read(path string) ([]byte, error) { return textfile.ReadUpTo(path, MaxBytes) }

// Load reads a file into a pointer to a struct, and validates that.
func Load(path string, into interface{ Validate() error }) error {
	text, err := Read(path)
	if err != nil {
		return err
	}
	if err := Decode(path, text, into).Err(); err != nil {
		return err
	}
	if err := into.Validate(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
