// Package analyst turns journals into data to learn from: cases for the belief
// network, rows for the estimator, and series for the search for causes.
//
// [Load] or a [Collector] joins each summary with its latest outcome into a [Crossing].
// Officers examine mostly those who were referred, so [Weights] corrects for that with the
// travellers who were referred at random ("by lot"). [Cases], [FitEstimator] and
// [Inquiry.Causes] start from the crossings. The commands are in package analystcmd.
package analyst

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink/message"
)

// Crossing is a traveller who stayed for a recommendation.
type Crossing struct {
	Findings judge.Findings
	Policy   *judge.Policy
	// Traveller is the same for every crossing with one document.
	Traveller int
	// Referred is set for a referral with a cause, and ByLot for one without.
	Referred, ByLot bool
	StageRisks      [len(stages)]float64
	// Confirmed is what the latest outcome found present or absent. An officer's
	// decision alone is no truth, and is not kept.
	Confirmed map[message.Hazard]bool
}

var stages, hazards = message.Stages(), message.Hazards()

// Collector gathers crossings from records in any order, each record once.
type Collector struct {
	crossings  []Crossing
	keys       []crossingKey
	seen       map[crossingKey]bool
	outcomes   map[crossingKey]outcome
	movedFrom  map[string]string // for each journal id, the one that it replaced
	travellers map[string]int
	policies   map[string]*judge.Policy
}

// crossingKey names a crossing by its journal's id and its own.
type crossingKey struct{ journal, crossing string }

// outcome is what an officer confirmed. Of several for one crossing, the highest seq counts.
type outcome struct {
	seq      uint64
	findings map[message.Hazard]bool
}

// NewCollector returns an empty collector.
func NewCollector() *Collector {
	return &Collector{
		seen: map[crossingKey]bool{}, outcomes: map[crossingKey]outcome{}, movedFrom: map[string]string{},
		travellers: map[string]int{}, policies: map[string]*judge.Policy{},
	}
}

// Add takes a journal's record.
func (c *Collector) Add(stored journal.Record) error {
	return c.add(stored.WithEvidence())
}

// line is the part of a record that is learned from.
type line struct {
	Journal        string
	Previous       string
	Seq            uint64
	Kind           message.Kind
	Crossing       string
	Reference      string
	Ended          message.Ending
	Recommendation message.Recommendation
	Stages         []struct {
		Name message.Stage
		Risk float64
	}
	Reasons  []struct{ Code string }
	Findings map[message.Hazard]bool
	Evidence message.Evidence
}

// add takes one record as JSON. It keeps every outcome, and the summaries of crossings
// that ended with a recommendation.
func (c *Collector) add(text []byte) error {
	var r line
	if err := json.Unmarshal(text, &r); err != nil || r.Journal == "" {
		return errors.New("not a record as 'journal export --evidence' prints them")
	}
	if r.Previous != "" {
		c.movedFrom[r.Journal] = r.Previous
	}
	key := crossingKey{r.Journal, r.Crossing}
	if r.Kind == message.KindOutcome && r.Seq > c.outcomes[key].seq {
		c.outcomes[key] = outcome{r.Seq, r.Findings}
	}
	if r.Kind != message.KindSummary || c.seen[key] || r.Ended != message.Decided && r.Ended != message.TimedOut {
		return nil
	}
	if r.Evidence.Data == nil {
		return fmt.Errorf("record %d has no evidence; export the journal with --evidence", r.Seq)
	}
	evidence, err := booth.ParseEvidence(r.Evidence.Data)
	if err != nil {
		return fmt.Errorf("record %d: %w", r.Seq, err)
	}
	crossing := Crossing{Findings: evidence.Findings, Policy: c.share(evidence.Policy), Traveller: len(c.crossings)}
	if earlier, known := c.travellers[r.Reference]; known {
		crossing.Traveller = earlier
	} else if r.Reference != "" {
		c.travellers[r.Reference] = crossing.Traveller
	}
	crossing.ByLot = len(r.Reasons) > 0 && r.Reasons[0].Code == booth.RandomReferral && evidence.Policy.RandomReferrals > 0
	crossing.Referred = r.Recommendation == message.Refer && !crossing.ByLot
	for _, stage := range r.Stages {
		if i := slices.Index(stages[:], stage.Name); i >= 0 {
			crossing.StageRisks[i] = stage.Risk
		}
	}
	c.crossings, c.keys, c.seen[key] = append(c.crossings, crossing), append(c.keys, key), true
	return nil
}

// share keeps one copy of each policy.
func (c *Collector) share(policy judge.Policy) *judge.Policy {
	key := fmt.Sprint(policy)
	if c.policies[key] == nil {
		c.policies[key] = &policy
	}
	return c.policies[key]
}

// Crossings returns each crossing with its latest outcome, in the order in which the
// summaries were added.
func (c *Collector) Crossings() []Crossing {
	// A journal may have changed its id between a summary and its outcome, so each
	// outcome is also filed under the earlier ids.
	for key, latest := range maps.Clone(c.outcomes) {
		for range c.movedFrom {
			if key.journal = c.movedFrom[key.journal]; key.journal != "" && latest.seq > c.outcomes[key].seq {
				c.outcomes[key] = latest
			}
		}
	}
	for i, key := range c.keys {
		c.crossings[i].Confirmed = c.outcomes[key].findings
	}
	return c.crossings
}

// Load reads state folders, and files of records with their evidence.
func Load(ctx context.Context, paths []string, warn func(string)) ([]Crossing, error) {
	c := NewCollector()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			err = c.addFolder(ctx, path, warn)
		} else if err == nil {
			err = c.addFile(ctx, path)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(c.crossings) == 0 {
		return nil, errors.New("the journals have no crossing that ended with a recommendation")
	}
	return c.Crossings(), nil
}

func (c *Collector) addFolder(ctx context.Context, path string, warn func(string)) error {
	log, err := journal.Inspect(journal.DirIn(path))
	if err != nil {
		return err
	}
	damaged := func(gap message.Range) {
		warn(fmt.Sprintf("%s: records %d to %d are damaged or missing", path, gap.From, gap.To))
	}
	for r, err := range log.Records(0, damaged) {
		if err == nil {
			err = errors.Join(c.Add(r), ctx.Err())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (c *Collector) addFile(ctx context.Context, path string) error {
	return eachLine(path, func(text []byte) (bool, error) { return true, errors.Join(c.add(text), ctx.Err()) })
}

// IsJournal reports whether a path is a folder, or a file that begins with a record.
func IsJournal(path string) (is bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err == nil && info.IsDir()
	}
	err := eachLine(path, func(text []byte) (bool, error) {
		_, err := message.ParseRecord(text)
		is = err == nil
		return false, nil
	})
	return is && err == nil
}

// eachLine visits the lines that are not blank, for as long as visit asks for more.
func eachLine(path string, visit func([]byte) (more bool, err error)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(textfile.NewReader(file))
	lines.Buffer(nil, 2*journal.MaxRecord)
	for number := 1; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if more, err := visit(lines.Bytes()); err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		} else if !more {
			return nil
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
