// Package records does the work of the journal commands: it chooses records from
// a journal, prints them as a table, JSON Lines or CSV, and replays summaries.
//
// A [Selection] gives a [Source] of records, which the Write functions and
// [Replay] read.
package records

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink/message"
)

// Source calls visit with each of some records in order, until that fails. A
// record is valid only during the call.
type Source func(visit func(journal.Record) error) error

// Selection chooses records. A field left at zero sets no limit.
type Selection struct {
	From, To     uint64
	Since, Until time.Time // Until is excluded
	Kind         message.Kind
	Last         uint32 // only so many, from the end
	// Missing, if set, is told of numbers that are damaged or missing.
	Missing func(message.Range)
}

func (s *Selection) matches(r journal.Record) bool {
	return r.Seq >= s.From && r.Seq <= s.To && (s.Kind == "" || r.Kind == s.Kind) &&
		!r.Time.Before(s.Since) && (s.Until.IsZero() || r.Time.Before(s.Until))
}

// In returns the chosen records of a journal.
func (s Selection) In(ctx context.Context, log *journal.Log) Source {
	return func(visit func(journal.Record) error) (err error) {
		if s.To = cmp.Or(s.To, math.MaxUint64); s.Last > 0 {
			if s.From, err = log.StartOfLatest(int(min(s.Last, math.MaxInt32)), s.matches); err != nil || s.From == 0 {
				return err
			}
		}
		for r, err := range log.Records(s.From, s.Missing) {
			if err == nil && s.matches(r) {
				err = cmp.Or(visit(r), ctx.Err())
			}
			if err != nil || r.Seq >= s.To {
				return err
			}
		}
		return nil
	}
}

// Find returns the record with a number, or else a crossing's records.
func Find(log *journal.Log, name string) ([]journal.Record, error) {
	if seq, err := strconv.ParseUint(name, 10, 64); err == nil && name[0] != '0' {
		if r, err := log.Record(seq); err != nil {
			return nil, err
		} else if r.Seq == seq {
			return []journal.Record{r}, nil
		}
	}
	records, err := log.Crossing(name, journal.Everything)
	if extent := log.Extent(); err == nil && len(records) == 0 {
		err = fmt.Errorf("no record or crossing %q; the journal runs from %d to %d", name, extent.First, extent.Last)
	}
	return records, err
}
