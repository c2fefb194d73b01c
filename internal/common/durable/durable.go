// Package durable replaces files so that a power cut leaves either the old
// content or the new.
package durable

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// WriteFile replaces the file at path, readable by its owner only, and returns
// once the change is on the disk.
func WriteFile(path string, data []byte) error { return WriteFileMode(path, data, 0o600) }

// WriteFileMode is [WriteFile] for a file that others read too. A new file gets
// that mode whatever the umask, and an old one keeps its own.
func WriteFileMode(path string, data []byte, mode os.FileMode) error {
	return Stream(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is [WriteFileMode] for content that write produces piece by piece. If
// write fails, the old file stays.
func Stream(path string, mode os.FileMode, write func(io.Writer) error) error {
	dir := filepath.Dir(path)
	file, err := renameio.NewPendingFile(path,
		renameio.WithPermissions(mode), renameio.WithExistingPermissions(), renameio.IgnoreUmask(), renameio.WithTempDir(dir))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // A leftover only wastes space.
	buffered := bufio.NewWriter(file)
	if err := errors.Join(write(buffered), buffered.Flush()); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return SyncDir(dir)
}

// SyncDir puts a folder's list of files on the disk.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Prepare makes a folder for [WriteFile], or clears from it the hidden files
// of writes that a crash cut short. The caller must be the folder's only user.
func Prepare(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		return SyncDir(filepath.Dir(dir))
	}
	for _, entry := range entries {
		if entry.Name()[0] == '.' {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // A leftover only wastes space.
		}
	}
	return err
}

// WriteJSON is [WriteFile] for a value, in a folder that only its caller writes.
func WriteJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err == nil {
		err = Prepare(filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	return WriteFile(path, text)
}
