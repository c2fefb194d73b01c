// Package gallery turns photographs of people into a watchlist, or into the
// labelled samples that measure and fit a calibration.
package gallery

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.org/edge-agent/internal/daemon/portrait"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/identity"
)

// Portrait is the template of a photograph, or why there is none.
type Portrait struct {
	File     string
	Template identity.Template
	Quality  perception.Quality
	Err      error // it names the file
}

// ReadPortrait reads a photograph of one person, with [face.Reader.Portrait] or
// [face.Reader.DocumentPortrait].
func ReadPortrait(read func(identity.Template, []byte) (identity.Template, face.Capture, error), file string) Portrait {
	encoded, err := portrait.ReadFile(file)
	if err != nil {
		return Portrait{File: file, Err: err}
	}
	template, capture, err := read(nil, encoded)
	if err != nil {
		return Portrait{File: file, Err: fmt.Errorf("%s: %w", file, err)}
	}
	return Portrait{File: file, Template: template, Quality: capture.Quality}
}

// ReadPortraits reads photographs on every core. Any of them calls step after
// each photograph.
func ReadPortraits(ctx context.Context, networks *face.Networks, files []string, step func()) ([]Portrait, error) {
	const mostWorkers = 8 // Each may be decoding 50 megapixels.
	portraits := make([]Portrait, len(files))
	var (
		workers sync.WaitGroup
		next    atomic.Int32
	)
	defer workers.Wait()
	for range min(runtime.GOMAXPROCS(0), mostWorkers, len(files)) {
		reader, err := face.NewReader(networks)
		if err != nil {
			return nil, err
		}
		workers.Go(func() {
			for i := next.Add(1) - 1; int(i) < len(files) && ctx.Err() == nil; i = next.Add(1) - 1 {
				portraits[i] = ReadPortrait(reader.Portrait, files[i])
				step()
			}
		})
	}
	workers.Wait()
	return portraits, ctx.Err()
}

// Files lists files of every kind, so that a photograph in a format that
// cannot be read is reported, and its subject not silently left off the list.
func Files(roots []string, limit int) (files []string, err error) {
	for _, root := range roots {
		if isFolder(root) {
			root += string(filepath.Separator) // so that a link to a folder is followed
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			switch clutter := path != root && isClutter(entry.Name()); {
			case clutter && entry.IsDir():
				return fs.SkipDir
			case clutter || entry.IsDir():
			case len(files) == limit:
				return fmt.Errorf("there are more than %d files, which is the limit", limit)
			default:
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isClutter reports whether a name is one that macOS or Windows leaves in folders.
func isClutter(name string) bool {
	return name[0] == '.' || slices.Contains([]string{"__macosx", "thumbs.db", "desktop.ini"}, strings.ToLower(name))
}
