package facefiles

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/edge-agent/internal/common/yamlfile"
	"example.org/edge-agent/perception/face"
	"example.org/edge-agent/perception/face/nn"
	"example.org/edge-agent/perception/face/weights"
)

// Imported is the contents of a weights folder.
type Imported struct {
	Files   map[string][]byte // by name
	Missing []weights.Source  // that a booth can do without
}

// ImportWeights verifies the makers' files, each of which is one of paths or lies
// in one, and converts them if their networks work together. Embedder is empty,
// or the YAML file that describes one to use in place of dlib's.
func ImportWeights(paths []string, embedder string) (Imported, error) {
	imported, err := convertSources(paths)
	if err == nil && embedder != "" {
		imported.Files[weights.EmbedderFile], err = convertEmbedder(embedder)
	}
	if err != nil {
		return Imported{}, err
	}
	others := slices.DeleteFunc([]string{weights.MBFFile, weights.MFNFile}, func(file string) bool { return imported.Files[file] == nil })
	networks, err := face.LoadNetworks(func(name string) (*nn.Network, error) {
		if imported.Files[name] == nil {
			return nil, fs.ErrNotExist
		}
		return nn.Parse(imported.Files[name])
	}, weights.EmbedderFile, others...)
	if err == nil {
		_, err = face.NewReader(networks)
	}
	return imported, err
}

func convertSources(paths []string) (Imported, error) {
	imported := Imported{Files: map[string][]byte{}}
	candidates, err := listFiles(paths)
	if err != nil {
		return imported, err
	}
	for _, source := range weights.Sources() {
		data, err := findSource(source, candidates)
		switch {
		case err != nil:
			return imported, err
		case data == nil && source.URL == "":
			return imported, fmt.Errorf("%s is not in %s; 'npm pack %s' downloads it", source.File, strings.Join(paths, " or "), source.Package)
		case data == nil:
			imported.Missing = append(imported.Missing, source)
			continue
		}
		converted, err := source.Convert(data)
		if err != nil {
			return imported, withPath(source.File, err)
		}
		for _, f := range converted {
			imported.Files[f.Name] = f.Data
		}
	}
	return imported, nil
}

// listFiles replaces each folder among paths by what is in it.
func listFiles(paths []string) (files []string, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, withPath(path, err)
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, withPath(path, err)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, nil
}

// findSource returns the contents of a maker's file, whatever a browser has named
// it, or nil. With no sound copy, a file that bears its name is an error.
func findSource(source weights.Source, candidates []string) (_ []byte, damage error) {
	for _, path := range candidates {
		named := filepath.Base(path) == source.File
		if info, err := os.Stat(path); !named && (err != nil || info.Size() != source.Size) {
			continue
		}
		data, err := readFile(path)
		if err == nil {
			err = withPath(path, source.Verify(data))
		}
		if err == nil {
			return data, nil
		} else if named {
			damage = err
		}
	}
	return nil, damage
}

func convertEmbedder(description string) ([]byte, error) {
	var custom weights.Custom
	if err := yamlfile.Load(description, &custom); err != nil {
		return nil, err
	}
	path := Beside(description, custom.Model)
	model, err := readFile(path)
	if err != nil {
		return nil, err
	}
	file, err := custom.Convert(model)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Beside resolves a path that was written in a file.
func Beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
