package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/config"
)

// Saved is what Save did.
type Saved struct {
	File     string   `json:"file"`
	Backup   string   `json:"backup,omitempty"` // of the file that was there
	Warnings []string `json:"warnings"`
}

// checkAbsent returns an error if saving to path would replace a file.
func checkAbsent(path string) error {
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s exists; --force replaces it, and keeps a copy", path)
	}
	return nil
}

// Save writes a config, unless "config check" would refuse it. A file that is
// there is replaced only if that is asked for, and then a copy is kept.
func Save(path string, text []byte, replace bool) (saved Saved, err error) {
	saved.File = path
	cfg, err := config.Parse(path, text)
	if err == nil {
		saved.Warnings, err = agent.Check(cfg)
	}
	if err == nil && !replace {
		err = checkAbsent(path)
	}
	if err != nil {
		return saved, fmt.Errorf("%w\nnothing was written", err)
	}

	if target, err := filepath.EvalSymlinks(path); err == nil {
		if saved.Backup, err = backUp(target); err != nil {
			return saved, err
		}
		path = target
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return saved, err
	}
	// It holds no secret, and the service's user must read it whatever the umask.
	if err := renameio.WriteFile(path, text, 0o644, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o644)); err != nil {
		return saved, err
	}
	return saved, durable.SyncDir(dir)
}

// backUp copies a file to the first free name.
func backUp(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		backup := fmt.Sprintf("%s.%d.bak", path, n)
		if _, err := os.Lstat(backup); errors.Is(err, os.ErrNotExist) {
			return backup, durable.WriteFile(backup, text)
		} else if err != nil {
			return "", err
		}
	}
}
