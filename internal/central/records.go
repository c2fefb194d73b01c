package central

import (
	"encoding/json"
	"errors"
	"time"

	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink/message"
)

// Ready returns nil if the journal can take another crossing. Otherwise the
// booth should go to manual, with this reason, until it returns nil again.
func (c *Central) Ready() error { return c.journal.Ready() }

// AppendSummary returns once the summary is durable. After an error nothing is
// stored, and it is safe to try again.
func (c *Central) AppendSummary(summary message.Summary, evidence message.Evidence) (message.Header, error) {
	header, err := c.journal.AppendSummary(summary, evidence)
	if err == nil {
		c.countSummary(summary)
	}
	return header, err
}

// AppendOutcome returns once the outcome is durable.
func (c *Central) AppendOutcome(outcome message.Outcome, evidence message.Evidence) (message.Header, error) {
	return c.journal.AppendOutcome(outcome, evidence)
}

// AppendAlert returns once the alert is durable.
func (c *Central) AppendAlert(alert message.Alert) (message.Header, error) {
	return c.journal.AppendAlert(alert)
}

// alert logs an event, and journals it if the disk allows.
func (c *Central) alert(alert message.Alert) {
	c.log.Info(alert.Text, "code", alert.Code)
	if _, err := c.AppendAlert(alert); err != nil {
		c.log.Error("cannot journal an alert", "code", alert.Code, "cause", err)
	}
}

// StoreModel keeps a model for as long as a record cites it, and returns the
// hash to cite.
func (c *Central) StoreModel(model []byte) (string, error) { return c.journal.StoreModel(model) }

// Model returns a stored model.
func (c *Central) Model(hash string) ([]byte, error) { return c.journal.Model(hash) }

// NoteOpen remembers the crossing under way, with a little JSON about it; call it
// again when more is known. Appending its summary ends the note. Unless it is
// urgent, it does not wait for the disk.
func (c *Central) NoteOpen(crossing string, data json.RawMessage, urgent bool) error {
	err := c.journal.SetNote(crossing, data)
	if err == nil && urgent {
		err = c.journal.SyncNote()
	}
	return err
}

// Interrupted returns, after Open, the note of the crossing that the last run left
// without a summary. Append one for it before noting another.
func (c *Central) Interrupted() (data json.RawMessage, ok bool) { return c.journal.Note() }

// Running returns for how long the booth has run, in all.
func (c *Central) Running() time.Duration { return c.journal.Running() }

// Crossing is what the journal holds of one crossing.
type Crossing struct {
	Summary  message.Record
	Evidence message.Evidence // behind the summary
	Outcomes []message.Record // oldest first
}

// ErrNoCrossing means that the journal has no summary of a crossing.
var ErrNoCrossing = errors.New("no such crossing in the journal")

// Crossing finds one of the last few thousand crossings.
func (c *Central) Crossing(id string) (Crossing, error) {
	return FindCrossing(c.journal.Log, id, journal.Recent)
}

// FindCrossing finds a crossing in any journal.
func FindCrossing(log *journal.Log, id string, depth journal.Depth) (Crossing, error) {
	stored, err := log.Crossing(id, depth)
	if err == nil && len(stored) == 0 {
		err = ErrNoCrossing
	}
	records, err := parseAll(stored, err)
	if err != nil {
		return Crossing{}, err
	}
	return Crossing{records[0], stored[0].Evidence(), records[1:]}, nil
}

// Latest returns the last n summaries and outcomes, oldest first.
func (c *Central) Latest(n int) ([]message.Record, error) {
	return parseAll(c.journal.Latest(n, journal.Recent, func(r journal.Record) bool { return r.Kind != message.KindAlert }))
}

func parseAll(stored []journal.Record, err error) ([]message.Record, error) {
	records := make([]message.Record, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		records[i], err = stored[i].Message()
	}
	return records, err
}
