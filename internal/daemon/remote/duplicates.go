package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink/message"
)

// commandMemory knows the commands that were carried out. The link runs erasures
// on one goroutine and other changes on another, and each has its own memory.
type commandMemory interface {
	has(ctx context.Context, log *journal.Log, command message.Command) (bool, error)
	add(command message.Command) error
}

// rememberedCommands is how many each memory holds.
const rememberedCommands = 1024

func appendLatest(ids []string, id string) []string {
	return append(ids[max(0, len(ids)+1-rememberedCommands):], id)
}

// doneCommands are the ids of the latest unsigned commands. Each left a record
// that names it, so the journal remembers them across a restart.
type doneCommands struct {
	loaded bool
	ids    []string
}

func (d *doneCommands) has(_ context.Context, log *journal.Log, command message.Command) (bool, error) {
	if !d.loaded {
		records, err := journal.Messages(log.Latest(rememberedCommands, journal.Recent, func(r journal.Record) bool {
			return r.Kind != message.KindSummary && bytes.Contains(r.Public, []byte(`"command":"`))
		}))
		if err != nil {
			return false, err
		}
		for _, r := range records {
			if r.Outcome != nil {
				d.ids = append(d.ids, r.Outcome.Command)
			} else {
				d.ids = append(d.ids, r.Alert.Command)
			}
		}
		d.loaded = true
	}
	return slices.Contains(d.ids, command.ID), nil
}

func (d *doneCommands) add(command message.Command) error {
	d.ids = appendLatest(d.ids, command.ID)
	return nil
}

// erasures are the signed commands that were carried out. A replay would erase
// the traveller's later crossings, so none may pass, whatever the clock says:
// when the list is full it drops the one that expires first, and from then on
// takes none that expires as early.
type erasures struct {
	path  string
	saved *savedErasures
}

type savedErasures struct {
	Format    int              `json:"format"`
	Expiries  map[string]int64 `json:"expiries"`            // in Unix seconds, by id
	Forgotten int64            `json:"forgotten"`           // the latest expiry that was dropped
	Recovered []string         `json:"recovered,omitempty"` // from the journal, when the file had been lost
}

var errForgotten = errors.New("the booth has carried out too many erasures that expire later to tell whether this one is new; sign it again")

func (e *erasures) has(ctx context.Context, log *journal.Log, command message.Command) (bool, error) {
	if e.saved == nil {
		if err := e.load(ctx, log); err != nil {
			return false, err
		}
	}
	if _, done := e.saved.Expiries[command.ID]; done || slices.Contains(e.saved.Recovered, command.ID) {
		return true, nil
	} else if command.Expires.Unix() <= e.saved.Forgotten {
		return false, errForgotten
	}
	return false, nil
}

// load reads the file or, without one, the whole journal.
func (e *erasures) load(ctx context.Context, log *journal.Log) error {
	var saved savedErasures
	if text, _ := os.ReadFile(e.path); json.Unmarshal(text, &saved) == nil && saved.Format == 1 && saved.Expiries != nil {
		e.saved = &saved
		return nil
	}
	var ids []string
	isErasure := journal.Having("text", carriedOut(message.Erase))
	for stored, err := range log.Records(1, nil) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if stored.Kind != message.KindAlert || !isErasure(stored) {
			continue
		}
		if r, err := stored.Message(); err == nil {
			ids = appendLatest(ids, r.Alert.Command)
		}
	}
	e.saved = &savedErasures{Format: 1, Expiries: map[string]int64{}, Recovered: ids}
	return nil
}

func (e *erasures) add(command message.Command) error {
	expiries, first := e.saved.Expiries, command.ID
	if expiries[first] = command.Expires.Unix(); len(expiries) > rememberedCommands {
		for id, expiry := range expiries {
			if expiry < expiries[first] {
				first = id
			}
		}
		e.saved.Forgotten = max(e.saved.Forgotten, expiries[first])
		delete(expiries, first)
	}
	return durable.WriteJSON(e.path, e.saved)
}
