package journal

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"example.org/edge-agent/uplink/message"
)

// A model's file is named by its hash. Beside it, a file with citedSuffix names
// the last segment that may cite it.
const (
	modelsName  = "models"
	citedSuffix = ".cited"
	hashPrefix  = "sha256:"
)

// ModelHash returns the name under which a model is kept and cited.
func ModelHash(model []byte) string { return hashPrefix + message.Hash(sha256.Sum256(model)).String() }

func modelFile(hash string) (string, bool) {
	digits, ok := strings.CutPrefix(hash, hashPrefix)
	return filepath.Join(modelsName, digits), ok && new(message.Hash).UnmarshalText([]byte(digits)) == nil
}

// Model returns the model with a hash.
func (l *Log) Model(hash string) ([]byte, error) { return readModel(l.dir, hash) }

func readModel(dir, hash string) ([]byte, error) {
	name, ok := modelFile(hash)
	if !ok {
		return nil, fmt.Errorf("%.80q is not a model's hash", hash)
	}
	path := filepath.Join(dir, name)
	model, err := os.ReadFile(path)
	if err == nil && ModelHash(model) != hash {
		return nil, fmt.Errorf("%s: the model is damaged", path)
	}
	return model, err
}

// modelStore keeps each model or estimator for as long as a record cites it, so
// that the record can be replayed.
type modelStore struct {
	folder folder

	mu    sync.Mutex
	cited map[string]uint64 // for each model in use, the last segment known to cite it
}

// StoreModel keeps a model while the journal is open, and from then on for as
// long as a record cites it. It returns the model's hash.
func (m *modelStore) StoreModel(model []byte) (string, error) {
	hash := ModelHash(model)
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, inUse := m.cited[hash]; !inUse {
		m.cited[hash] = 0
	}
	if _, err := readModel(m.folder.dir, hash); err == nil {
		return hash, nil
	}
	name, _ := modelFile(hash)
	return hash, m.folder.replace(filepath.Join(m.folder.dir, name), model)
}

// cite notes, once for each segment, that a record there is about to cite a model.
func (m *modelStore) cite(hash string, at segment) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if hash == "" || m.cited[hash] == at.first {
		return nil
	}
	name, _ := modelFile(hash)
	if err := m.folder.replace(filepath.Join(m.folder.dir, name+citedSuffix), strconv.AppendUint(nil, at.first, 10)); err != nil {
		return err
	}
	m.cited[hash] = at.first
	return nil
}

// probe finds out whether a citation could be written.
func (m *modelStore) probe() error {
	path := filepath.Join(m.folder.dir, modelsName, ".probe")
	return errors.Join(m.folder.replace(path, []byte("probe")), os.Remove(path))
}

// removeUncited removes the models that no segment from first on cites. It keeps
// any whose citation cannot be read.
func (m *modelStore) removeUncited(first uint64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries, err := os.ReadDir(filepath.Join(m.folder.dir, modelsName))
	for _, entry := range entries {
		hash := hashPrefix + entry.Name()
		name, isModel := modelFile(hash)
		if _, inUse := m.cited[hash]; inUse || !isModel {
			continue
		}
		path := filepath.Join(m.folder.dir, name)
		text, unread := os.ReadFile(path + citedSuffix)
		last, unparsed := strconv.ParseUint(string(text), 10, 64)
		if errors.Is(unread, os.ErrNotExist) || unparsed == nil && last < first {
			err = errors.Join(err, os.Remove(path), os.RemoveAll(path+citedSuffix))
		}
	}
	return err
}
