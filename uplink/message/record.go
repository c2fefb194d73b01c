package message

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Header is what every journal record has besides its body.
type Header struct {
	Booth   string    `json:"booth"`
	Journal string    `json:"journal"` // an id made when the journal was, or when it moved
	Seq     uint64    `json:"seq"`     // from 1, with a gap only where an alert declares one
	Site    string    `json:"site"`
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	// Clock is whether Time can be believed. If not, Time is a lower bound.
	Clock bool `json:"clock"`
	// Seal is the salted hash of the evidence that the booth keeps.
	Seal Hash `json:"seal,omitzero"`
	// Chain is the hash of the journal up to and including this record.
	Chain Hash `json:"chain,omitzero"`
}

// Hash is a SHA-256 hash, written in hexadecimal.
type Hash [sha256.Size]byte

// Extend returns the chain that follows h with a record of the given digest.
// Before a journal's first record the chain is zero.
func (h Hash) Extend(digest Hash) Hash {
	var both [2 * sha256.Size]byte
	copy(both[copy(both[:], h[:]):], digest[:])
	return sha256.Sum256(both[:])
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes 64 hexadecimal digits.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads 64 hexadecimal digits.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) == hex.EncodedLen(len(h)) {
		if _, err := hex.Decode(h[:], text); err == nil {
			return nil
		}
	}
	return errors.New("a hash or reference must be 64 hexadecimal digits")
}

// Record is a journal record as it is published. The body that its Kind names
// is set.
type Record struct {
	Header
	Summary *Summary
	Outcome *Outcome
	Alert   *Alert
	Payload []byte // as it came, which is also how a Record marshals
}

// ParseRecord reads the payload of a summary, outcome or alert, and keeps it.
func ParseRecord(payload []byte) (Record, error) {
	// As booths write it, a record shows its kind, and one pass reads it all.
	_, rest, _ := bytes.Cut(payload, []byte(`"kind":"`))
	shown, _, _ := bytes.Cut(rest, []byte(`"`))
	r, err := parseAs(Kind(shown), payload)
	if r.Kind != Kind(shown) {
		r, err = parseAs(r.Kind, payload)
	}
	switch {
	case err != nil && r.Seq == 0:
		return r, fmt.Errorf("not a record: %w", err)
	case err != nil:
		return r, fmt.Errorf("record %d: %w", r.Seq, err)
	case r.Journal == "" || r.Seq == 0:
		return r, errors.New("not a record: it needs a journal and a seq")
	case r.Summary == nil && r.Outcome == nil && r.Alert == nil:
		return r, fmt.Errorf("record %d: unknown kind %.20q", r.Seq, r.Kind)
	}
	return r, nil
}

func parseAs(kind Kind, payload []byte) (r Record, err error) {
	switch r.Payload = payload; kind {
	case KindSummary:
		r.Summary = new(Summary)
		err = json.Unmarshal(payload, &struct {
			*Header
			*Summary
		}{&r.Header, r.Summary})
	case KindOutcome:
		r.Outcome = new(Outcome)
		err = json.Unmarshal(payload, &struct {
			*Header
			*Outcome
		}{&r.Header, r.Outcome})
	case KindAlert:
		r.Alert = new(Alert)
		err = json.Unmarshal(payload, &struct {
			*Header
			*Alert
		}{&r.Header, r.Alert})
	default:
		err = json.Unmarshal(payload, &r.Header)
	}
	return r, err
}

// MarshalJSON returns the payload.
func (r Record) MarshalJSON() ([]byte, error) { return r.Payload, nil }

// Digest returns what the record adds to the chain: the hash of its payload up
// to the member "chain" or, for a tombstone, the digest of what was erased.
func (r Record) Digest() Hash {
	if r.Alert != nil && r.Alert.Code == AlertTombstone {
		return r.Alert.Digest
	}
	covered, _, _ := bytes.Cut(r.Payload, appendChain(nil, r.Chain))
	return sha256.Sum256(covered)
}

// Encode joins a header and a body, which is a JSON object with at least one
// member. The chain comes last, and extends previous unless the header has one.
func Encode(h Header, body []byte, previous Hash) (payload []byte, digest Hash, err error) {
	chain := h.Chain
	h.Chain = Hash{}
	head, err := json.Marshal(h)
	if err != nil {
		return nil, digest, err
	}
	const chainRoom = 80
	payload = append(make([]byte, 0, len(head)+len(body)+chainRoom), head[:len(head)-1]...)
	payload = append(append(payload, ','), body[1:len(body)-1]...)
	digest = sha256.Sum256(payload)
	if chain == (Hash{}) {
		chain = previous.Extend(digest)
	}
	return append(appendChain(payload, chain), '}'), digest, nil
}

func appendChain(payload []byte, chain Hash) []byte {
	return append(hex.AppendEncode(append(payload, `,"chain":"`...), chain[:]), '"')
}

// Evidence is what lies behind a record. It stays on the booth unless the site
// asks for it; then it follows the chain as the member "evidence".
type Evidence struct {
	Model string          `json:"model,omitempty"` // the hash of the model that it cites
	Data  json.RawMessage `json:"data,omitempty"`  // findings, settings and random draws
}
