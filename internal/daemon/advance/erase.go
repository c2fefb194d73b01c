package advance

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/daemon/clock"
	"example.org/edge-agent/uplink/message"
)

const (
	erasedFile = "erased.json"
	// erasureMemory is how long an erasure outlasts its entries. Any entry that
	// expired longer ago is treated as erased, so none can come back.
	erasureMemory = 30 * 24 * time.Hour
)

// erasedForm stands for an erased reference, and cannot be turned back into it.
func erasedForm(reference message.Hash) message.Hash {
	return sha256.Sum256(append([]byte("edge-agent/v1/erased/"), reference[:]...))
}

// erasedReferences has the latest expiry, in Unix seconds, of the entries erased
// under each erased form. An entry that expires later is news of another journey.
type erasedReferences map[message.Hash]int64

func loadErased(dir string) erasedReferences {
	var saved erasedReferences
	if text, _ := os.ReadFile(filepath.Join(dir, erasedFile)); json.Unmarshal(text, &saved) != nil || saved == nil {
		return erasedReferences{}
	}
	return saved
}

func (r erasedReferences) covers(e packedEntry) bool {
	if len(r) == 0 {
		return false
	}
	until, erased := r[erasedForm(e.reference)]
	return erased && e.expires <= until
}

func (a *replica) erase(reference message.Hash, until time.Time) error {
	a.receiveMu.Lock()
	defer a.receiveMu.Unlock()
	form := erasedForm(reference)
	if _, known := a.erasures[form]; !known && len(a.erasures) >= message.MaxAdvanceEntries {
		first := slices.Min(slices.Collect(maps.Values(a.erasures)))
		maps.DeleteFunc(a.erasures, func(_ message.Hash, until int64) bool { return until == first })
	}
	a.erasures[form] = max(a.erasures[form], until.Unix())
	for name, batch := range a.batches {
		entries := slices.Concat(entriesOf(batch.adverse, reference), entriesOf(batch.cleared, reference))
		for _, e := range entries {
			a.erasures[form] = max(a.erasures[form], e.expires)
		}
		if len(entries) > 0 {
			p := a.newPacker(name, 0)
			p.copy(batch)
			a.put(name, p.batch())
		}
	}
	return errors.Join(a.saveErasures(), a.flush())
}

func (a *replica) saveErasures() error {
	return durable.WriteJSON(filepath.Join(a.dir, erasedFile), a.erasures)
}

func (a *replica) forgetErasures(now clock.Reading) error {
	before, limit := len(a.erasures), now.Earliest().Add(-erasureMemory).Unix()
	if maps.DeleteFunc(a.erasures, func(_ message.Hash, until int64) bool { return until < limit }); len(a.erasures) == before {
		return nil
	}
	return a.saveErasures()
}
