package fleet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.org/edge-agent/internal/common/durable"
)

// File is one that [Save] wrote.
type File struct {
	Path  string `json:"file"`
	Site  string `json:"site,omitempty"`
	Booth string `json:"booth,omitempty"`
}

// Save writes each lane's kit, for its owner only, and then the broker's ACL.
func Save(folder string, lanes []Lane) (files []File, err error) {
	for _, lane := range lanes {
		path := filepath.Join(folder, "booths", lane.Booth, KitFile)
		kit, err := lane.Kit.Marshal()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, kit, 0o600)); err != nil {
			return nil, err
		}
		files = append(files, File{path, lane.Site, lane.Booth})
	}
	acl := filepath.Join(folder, "acl")
	return append(files, File{Path: acl}), durable.WriteFileMode(acl, ACL(lanes), 0o644)
}
