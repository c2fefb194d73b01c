package testenv

import (
	"cmp"
	"os"
	"path/filepath"
)

// Weights returns the folder of face weights: the one named by
// EDGE_AGENT_WEIGHTS, or else the one that "make weights" fills. It must
// hold the needed files, which a folder may lack.
func Weights(t T, needed ...string) string {
	root, _ := os.Getwd()
	for ; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
	}
	folder := cmp.Or(os.Getenv("EDGE_AGENT_WEIGHTS"), filepath.Join(root, "build", "weights"))
	if _, err := os.Stat(folder); err != nil {
		Missing(t, "face weights from 'make weights'")
	}
	for _, file := range needed {
		if _, err := os.Stat(filepath.Join(folder, file)); err != nil {
			Missing(t, file+" from 'make weights'")
		}
	}
	return folder
}
