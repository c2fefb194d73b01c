// Package referral remembers the documents whose referral no officer has decided,
// so that a second try cannot undo it.
//
// A [Store] is one small file. It names a document only by a hash under a key of
// its own, so it works at a site without a reference key, and holds nothing that
// central could link to a traveller.
package referral

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/booth/judge"
)

const (
	// Memory is how long an undecided referral is remembered.
	Memory = 24 * time.Hour
	// maxEntries is more than a lane can refer in a day.
	maxEntries = 10_000
	// maxRetries is how many of a document's later crossings can settle its entry.
	maxRetries = 16

	format  = 1
	keySize = 32
)

// Moment is a point in time that no wrong clock can move. A host or a board may
// have any time, so only running time and the network's time count.
type Moment struct {
	Running time.Duration `json:"running"`          // of the booth, in all
	Network time.Time     `json:"network,omitzero"` // if the clock was synchronised
}

func (m Moment) lapsed(now Moment) bool {
	return now.Running-m.Running > Memory || !m.Network.IsZero() && now.Network.Sub(m.Network) > Memory
}

// entry is one document of one crossing.
type entry struct {
	booth.Document
	Referred bool `json:"referred,omitempty"` // or else only its chip is owed
	// Crossings begins with its own. A decision on any of them ends the entry.
	Crossings []string `json:"crossings"`
	Since     Moment   `json:"since"`
}

type file struct {
	Format  int     `json:"format"`
	Key     []byte  `json:"key"`
	Entries []entry `json:"entries"`
}

// Store serves one caller at a time.
type Store struct {
	file
	path    string
	write   func(path string, content []byte) error
	unsaved bool
}

// ErrDamaged means that referrals may have been forgotten.
var ErrDamaged = errors.New("the list of undecided referrals is damaged")

// Open reads the file at path, which write is to replace whole. With [ErrDamaged]
// or [fs.ErrNotExist] it returns an empty store, which writes the file when it is saved.
func Open(path string, write func(path string, content []byte) error, now Moment) (*Store, error) {
	s := &Store{path: path, write: write}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	err = cmp.Or(err, json.Unmarshal(text, &s.file))
	if s.Format > format {
		return nil, fmt.Errorf("%s: written in a newer format; upgrade edge-agent", path)
	}
	if err == nil && len(s.Key) == keySize {
		for i := range s.Entries { // Running time starts again with a new journal.
			s.Entries[i].Since.Running = min(s.Entries[i].Since.Running, now.Running)
		}
		return s, nil
	}
	s.file, s.unsaved = file{Format: format, Key: make([]byte, keySize)}, true
	rand.Read(s.Key)
	if errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	return s, ErrDamaged
}

// KeyOf returns a document's key. It leaves out the issuer, which no check digit
// covers.
func (s *Store) KeyOf(zone *frame.Document) booth.DocumentKey {
	mac := hmac.New(sha256.New, s.Key)
	mac.Write([]byte(zone.Number + "|" + zone.Birth))
	return booth.DocumentKey(binary.LittleEndian.Uint64(mac.Sum(nil)) | 1)
}

// Find returns what is remembered of a document.
func (s *Store) Find(key booth.DocumentKey, now Moment) (history judge.History, chipOwed bool) {
	history = judge.NotReferred
	for _, e := range s.Entries {
		if e.Key != key || e.Since.lapsed(now) {
			continue
		}
		if chipOwed = chipOwed || e.ChipOwed; e.Referred {
			history = judge.Referred
		}
	}
	return history, chipOwed
}

// Add remembers what a crossing's record holds against its documents. Adding it
// again changes nothing.
func (s *Store) Add(r *booth.Record, now Moment) {
	// A second try that adds nothing is settled with the first, and does not prolong it.
	adverse := r.Adverse() && !r.Evidence.Findings.Refuted.Only(judge.EarlierReferral)
	id := r.Summary.Crossing
	for _, d := range r.Documents {
		known := false
		for i := range s.Entries {
			switch e := &s.Entries[i]; {
			case e.Key != d.Key:
			case slices.Contains(e.Crossings, id):
				known = known || e.Crossings[0] == id && (e.Referred || !adverse)
			case e.Referred && r.Adverse():
				e.Crossings, s.unsaved = append(e.Crossings[:min(len(e.Crossings), maxRetries)], id), true
			}
		}
		if !known && (adverse || d.ChipOwed) {
			s.add(entry{booth.Document{Key: d.Key, ChipOwed: d.ChipOwed}, adverse, []string{id}, now})
		}
	}
}

// Decided forgets what an officer has now dealt with.
func (s *Store) Decided(crossing string) {
	s.remove(func(e entry) bool { return slices.Contains(e.Crossings, crossing) })
}

// Refused remembers the documents of a traveller whom an officer has turned back.
func (s *Store) Refused(crossing string, documents []booth.Document, now Moment) {
	for _, d := range documents {
		if history, _ := s.Find(d.Key, now); history != judge.Referred {
			s.add(entry{booth.Document{Key: d.Key}, true, []string{crossing}, now})
		}
	}
}

// Documents returns those that are remembered for a crossing's referral.
func (s *Store) Documents(crossing string) (documents []booth.Document) {
	for _, e := range s.Entries {
		if e.Referred && slices.Contains(e.Crossings, crossing) {
			documents = append(documents, e.Document)
		}
	}
	return documents
}

// Latest returns the crossing that was referred last, if any, and for how long the
// booth has run since.
func (s *Store) Latest(now Moment) (crossing string, age time.Duration) {
	for _, e := range slices.Backward(s.Entries) {
		if e.Referred {
			return e.Crossings[0], now.Running - e.Since.Running
		}
	}
	return "", 0
}

func (s *Store) add(e entry) {
	s.Entries, s.unsaved = append(s.Entries[max(0, len(s.Entries)+1-maxEntries):], e), true
}

// Expire forgets what has lapsed.
func (s *Store) Expire(now Moment) { s.remove(func(e entry) bool { return e.Since.lapsed(now) }) }

func (s *Store) remove(gone func(entry) bool) {
	n := len(s.Entries)
	s.Entries = slices.DeleteFunc(s.Entries, gone)
	s.unsaved = s.unsaved || len(s.Entries) < n
}

// Save returns once every change is on the disk.
func (s *Store) Save() error {
	if !s.unsaved {
		return nil
	}
	text, err := json.Marshal(s.file)
	if err == nil {
		err = s.write(s.path, text)
	}
	s.unsaved = err != nil
	return err
}
