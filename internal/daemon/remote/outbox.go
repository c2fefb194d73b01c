package remote

import (
	"bytes"
	"fmt"

	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// declareTooLarge tells consumers of a record that they will not get. A summary's
// advice goes with it, since that may be a referral.
func declareTooLarge(j *journal.Journal) func(uplink.Record, int) error {
	return func(r uplink.Record, limit int) error {
		what := string(r.Kind)
		switch parsed, _ := message.ParseRecord(r.Payload); {
		case parsed.Alert != nil && parsed.Alert.Code == message.AlertRecordTooLarge:
			return fmt.Errorf("the broker takes only %d bytes in a message, too few even for an alert; raise its limit", limit)
		case parsed.Summary != nil:
			what += ", " + string(parsed.Summary.Recommendation)
		}
		if r.Seq > j.Extent().Delivered { // Or it is being sent again.
			text := fmt.Sprintf("Record %d (%s) is over the broker's limit of %d bytes. It stays on the booth: raise the limit, and send resend.", r.Seq, what, limit)
			j.Declare(message.Alert{Code: message.AlertRecordTooLarge, Text: text, Gap: message.Range{From: r.Seq, To: r.Seq}})
		}
		return nil
	}
}

// outbox is the journal as the link reads it.
type outbox struct {
	*journal.Log
	missing      func(message.Range)
	withEvidence bool
}

func (o outbox) Progress() (delivered, last uint64) {
	e := o.Extent()
	return e.Delivered, e.Last
}

func (o outbox) Reader(from uint64) uplink.Reader {
	return outboxReader{o.Log.Reader(from, o.missing), o.withEvidence}
}

type outboxReader struct {
	*journal.Reader
	withEvidence bool
}

func (r outboxReader) Next() (uplink.Record, error) {
	record, err := r.Reader.Next()
	if err == nil && r.withEvidence {
		return uplink.Record{Seq: record.Seq, Kind: record.Kind, Payload: record.WithEvidence(), Brief: bytes.Clone(record.Public)}, nil
	}
	return uplink.Record{Seq: record.Seq, Kind: record.Kind, Payload: bytes.Clone(record.Public)}, err
}
