package uplink

import (
	"cmp"
	"encoding/hex"
	"time"

	"example.org/edge-agent/uplink/message"
)

// Position is how far a consumer has come in one journal. Save all of it.
type Position struct {
	Site    string       `json:"site"`
	Booth   string       `json:"booth"`
	Journal string       `json:"journal"`
	Seq     uint64       `json:"seq"`            // the last one dealt with
	Chain   message.Hash `json:"chain,omitzero"` // at Seq, if known
	// Skipped is the last record that was passed over though the booth may have it.
	Skipped uint64 `json:"skipped,omitempty"`

	// These tell a repeated record from another with its number: the latest time of
	// any record so far, and the fingerprints of those that end at Seq.
	Latest time.Time `json:"latest,omitzero"`
	Recent string    `json:"recent,omitempty"`
	// Other is how far a second history of the journal has come.
	Other *Position `json:"other,omitempty"`
}

const (
	fingerprintSize = 8
	noFingerprint   = "--------"
	// A position remembers more once there are two histories, since the booth will
	// send the second again under a new id.
	recentRecords = 32
	forkedRecords = 4096
)

// fingerprint is the start of a record's seal, which is salted, and stays the
// same under a new id. A tombstone has none.
func fingerprint(r message.Record) string {
	if r.Alert != nil && r.Alert.Code == message.AlertTombstone {
		return noFingerprint
	}
	hash := cmp.Or(r.Seal, r.Chain)
	return hex.EncodeToString(hash[:fingerprintSize/2])
}

func (p *Position) address() message.Address { return message.Address{Site: p.Site, Booth: p.Booth} }

// recall returns the fingerprint of the record with a number.
func (p *Position) recall(seq uint64) string {
	if seq > p.Seq || p.Seq-seq >= uint64(len(p.Recent)/fingerprintSize) {
		return noFingerprint
	}
	return p.Recent[len(p.Recent)-int(p.Seq-seq+1)*fingerprintSize:][:fingerprintSize]
}

// has reports whether a record is known to have been handed over.
func (p *Position) has(r message.Record) bool {
	known := p.recall(r.Seq)
	return known != noFingerprint && known == fingerprint(r)
}

// contradicts reports whether a record is known to differ from the one that was
// handed over with its number.
func (p *Position) contradicts(r message.Record) bool {
	if r.Seq > p.Seq || r.Seq <= p.Skipped || p.Chain == (message.Hash{}) {
		return false
	}
	known, given := p.recall(r.Seq), fingerprint(r)
	switch {
	case known != noFingerprint && given != noFingerprint:
		return known != given
	case r.Seq == p.Seq:
		return r.Chain != p.Chain
	}
	return !p.Latest.IsZero() && r.Time.After(p.Latest)
}

// leadsTo reports whether a record is the next, as far as can be told.
func (p *Position) leadsTo(r message.Record) bool {
	return r.Seq == p.Seq+1 && (p.Chain == message.Hash{} || p.Chain.Extend(r.Digest()) == r.Chain)
}

// pass moves on to the next record.
func (p *Position) pass(r message.Record) {
	kept := recentRecords
	if p.Other != nil {
		kept = forkedRecords
	}
	p.Seq, p.Chain = r.Seq, r.Chain
	p.Recent = p.Recent[max(0, len(p.Recent)-(kept-1)*fingerprintSize):] + fingerprint(r)
	if r.Time.After(p.Latest) {
		p.Latest = r.Time
	}
}

// passGap moves on to a number without its record.
func (p *Position) passGap(seq uint64, cause GapCause) {
	p.Seq, p.Chain, p.Recent = seq, message.Hash{}, ""
	if cause == GapSkipped || cause == GapUnanswered {
		p.Skipped = seq
	}
}
