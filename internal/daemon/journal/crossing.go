package journal

import (
	"errors"

	"example.org/edge-agent/uplink/message"
)

// Crossing is what the journal holds of one crossing.
type Crossing struct {
	Summary  message.Record
	Evidence message.Evidence // behind the summary
	Outcomes []message.Record // oldest first
}

// ErrNoCrossing means that the journal has no summary of a crossing.
var ErrNoCrossing = errors.New("no such crossing in the journal")

// FindCrossing returns a crossing's records, or [ErrNoCrossing].
func FindCrossing(log *Log, id string, depth Depth) (Crossing, error) {
	stored, err := log.Crossing(id, depth)
	if err == nil && len(stored) == 0 {
		err = ErrNoCrossing
	}
	records, err := Messages(stored, err)
	if err != nil {
		return Crossing{}, err
	}
	return Crossing{records[0], stored[0].Evidence(), records[1:]}, nil
}

// LatestCrossings returns the last n summaries and outcomes, oldest first.
func LatestCrossings(log *Log, n int) ([]message.Record, error) {
	return Messages(log.Latest(n, Recent, func(r Record) bool { return r.Kind != message.KindAlert }))
}

// Messages parses the result of a search.
func Messages(stored []Record, err error) ([]message.Record, error) {
	records := make([]message.Record, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		records[i], err = stored[i].Message()
	}
	return records, err
}
