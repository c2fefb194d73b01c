package advance

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sort"
	"time"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/daemon/clock"
	"example.org/edge-agent/uplink/message"
)

// packedBatch is a batch packed for memory. It is replaced, never changed.
type packedBatch struct {
	version uint64
	batchFaults
	// Each is sorted by reference. Adverse entries are flagged or malformed, and
	// erased ones are the same under their erased form.
	cleared, adverse, erased []packedEntry
	names                    []string // of leaked attributes, each once
	leaks                    []uint16 // indices into names

	lastFlag, end int64        // the latest expiry of a flag, and of anything
	digest        message.Hash // of all that it says
}

// batchFaults is what went wrong with a batch. It is saved with the entries.
type batchFaults struct {
	Fault   string `json:"fault,omitempty"`   // for health; it quotes nothing of an entry
	Partial bool   `json:"partial,omitempty"` // clearances may be missing
	Unheld  int64  `json:"unheld,omitempty"`  // the latest expiry of the flags that were not kept
}

// packedEntry takes 48 bytes.
type packedEntry struct {
	reference message.Hash
	expires   int64 // Unix seconds
	firstLeak uint32
	leaks     uint8
	level     entryLevel
}

type entryLevel uint8

const (
	levelMalformed entryLevel = iota
	levelCleared
	levelFlagged
)

var levelNames = [...]message.AdvanceLevel{levelMalformed: "malformed", levelCleared: message.AdvanceCleared, levelFlagged: message.AdvanceFlagged}

// forever, the last second of the year 9999, stands for an expiry that cannot be read.
const forever = 253402300799

func unixTime(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }

func entriesOf(sorted []packedEntry, reference message.Hash) []packedEntry {
	from := sort.Search(len(sorted), func(i int) bool { return bytes.Compare(sorted[i].reference[:], reference[:]) >= 0 })
	to := from
	for to < len(sorted) && sorted[to].reference == reference {
		to++
	}
	return sorted[from:to]
}

func countExpired(entries []packedEntry, now int64) (n int) {
	for i := range entries {
		if entries[i].expires <= now {
			n++
		}
	}
	return n
}

func (b packedBatch) size() int { return len(b.cleared) + len(b.adverse) + len(b.erased) }

func (b packedBatch) appendLeaked(names []string, e packedEntry) []string {
	for _, i := range b.leaks[e.firstLeak:][:e.leaks] {
		names = append(names, b.names[i])
	}
	return names
}

// savedExtras is the member "booth" of a batch's file, which no message has.
type savedExtras struct {
	batchFaults
	Erased json.RawMessage `json:"erased,omitempty"`
}

func (b packedBatch) save(path string) error {
	if err := durable.Prepare(filepath.Dir(path)); err != nil {
		return err
	}
	return durable.Stream(path, 0o600, b.write)
}

// write keeps only the members that it knows: others might name a traveller.
func (b packedBatch) write(w io.Writer) error {
	fmt.Fprintf(w, `{"version":%d,"entries":`, max(b.version, 1))
	b.writeEntries(w, b.adverse, b.cleared)
	if b.batchFaults != (batchFaults{}) || len(b.erased) > 0 {
		var erased bytes.Buffer
		b.writeEntries(&erased, b.erased)
		extras, err := json.Marshal(savedExtras{b.batchFaults, erased.Bytes()})
		if err != nil {
			return err
		}
		fmt.Fprintf(w, `,"booth":%s`, extras)
	}
	_, err := fmt.Fprint(w, "}")
	return err
}

// writeEntries leaves any error with w, which is buffered.
func (b packedBatch) writeEntries(w io.Writer, lists ...[]packedEntry) {
	line, separator := []byte("["), ""
	for _, list := range lists {
		for _, e := range list {
			line = hex.AppendEncode(append(append(line, separator...), `{"reference":"`...), e.reference[:])
			line = unixTime(e.expires).AppendFormat(append(line, `","expires":"`...), time.RFC3339)
			line = append(append(append(line, `","level":"`...), levelNames[e.level]...), '"')
			if e.leaks > 0 {
				names, _ := json.Marshal(b.appendLeaked(nil, e)) // It holds only strings.
				line = append(append(line, `,"leaked":`...), names...)
			}
			_, _ = w.Write(append(line, '}'))
			line, separator = line[:0], ",\n"
		}
	}
	_, _ = w.Write(append(line, ']'))
}

// packer builds a batch. Whatever it must give up, it keeps flags.
type packer struct {
	packedBatch
	topic     string
	nameRoom  int
	indices   map[string]uint16
	flagsOnly bool

	erasures  erasedReferences
	forgotten int64 // an entry that expired before this is taken as erased
	erasedAny bool
}

// complain keeps the first fault.
func (p *packer) complain(err error) {
	if p.Fault == "" {
		p.Fault = fmt.Sprintf("advance/%.80s: %.300v", p.topic, err)
	}
}

func (p *packer) refuseClearances(why error) {
	p.complain(why)
	p.cleared, p.Partial, p.flagsOnly = nil, true, true
}

// lose notes that flags which count until then are not kept.
func (p *packer) lose(until int64, why error) {
	p.Fault, p.Unheld = "", max(p.Unheld, until)
	p.refuseClearances(why)
}

var errNoNameRoom = fmt.Errorf("a booth holds %d names of leaked attributes at most, counting each once in a batch", message.MaxLeakedNames)

func (p *packer) add(e packedEntry, leaked []string) {
	e.firstLeak, e.leaks = 0, 0
	if e.expires < p.forgotten || p.erasures.covers(e) {
		if p.erasedAny, e.reference = true, erasedForm(e.reference); e.level != levelCleared {
			p.erased = append(p.erased, e)
		}
		return
	}
	if e.level == levelCleared && p.flagsOnly {
		return
	}
	// A clearance without its leaks would say too much for the traveller.
	if !p.addLeaks(&e, leaked) {
		p.refuseClearances(errNoNameRoom)
	}
	if e.level != levelCleared {
		p.adverse = append(p.adverse, e)
	} else if !p.flagsOnly {
		p.cleared = append(p.cleared, e)
	}
}

func (p *packer) addLeaks(e *packedEntry, leaked []string) (fitted bool) {
	if p.indices == nil {
		p.indices = map[string]uint16{}
	}
	if e.firstLeak = 0; len(leaked) > 0 {
		e.firstLeak = uint32(len(p.leaks))
	}
	for _, name := range leaked {
		if _, known := p.indices[name]; !known {
			if len(p.names) >= p.nameRoom {
				return false
			}
			p.indices[name], p.names = uint16(len(p.names)), append(p.names, name)
		}
		p.leaks, e.leaks = append(p.leaks, p.indices[name]), e.leaks+1
	}
	return true
}

// keepFlagsOf adds all but the clearances of another batch.
func (p *packer) keepFlagsOf(b packedBatch) {
	for _, e := range b.adverse {
		p.add(e, b.appendLeaked(nil, e))
	}
	p.erased, p.Unheld = append(p.erased, b.erased...), max(p.Unheld, b.Unheld)
	// The broker may send a faulty batch any number of times.
	for _, list := range []*[]packedEntry{&p.adverse, &p.erased} {
		slices.SortStableFunc(*list, compareEntries)
		*list = slices.CompactFunc(*list, func(a, b packedEntry) bool { return compareEntries(a, b) == 0 })
	}
}

func (p *packer) copy(b packedBatch) {
	p.version, p.batchFaults, p.erased = b.version, b.batchFaults, slices.Clone(b.erased)
	for _, e := range slices.Concat(b.adverse, b.cleared) {
		p.add(e, b.appendLeaked(nil, e))
	}
}

// shrink gives up the clearances, and what has expired.
func (p *packer) shrink(now clock.Reading) {
	if len(p.cleared) > 0 {
		p.refuseClearances(errNoRoom)
	}
	p.giveUp(func(e packedEntry) bool { return e.expires <= now.Earliest().Unix() })
}

// cut gives up the flags for which there is no room.
func (p *packer) cut(room int) {
	p.giveUp(func(packedEntry) bool { room--; return room < 0 })
}

func (p *packer) giveUp(doomed func(packedEntry) bool) {
	var until int64
	for _, list := range []*[]packedEntry{&p.adverse, &p.erased} {
		*list = slices.DeleteFunc(*list, func(e packedEntry) bool {
			goes := doomed(e)
			if goes {
				until = max(until, e.expires)
			}
			return goes
		})
	}
	if until > 0 {
		p.lose(until, errNoRoom)
	}
}

func compareEntries(a, b packedEntry) int {
	return cmp.Or(bytes.Compare(a.reference[:], b.reference[:]), cmp.Compare(a.expires, b.expires), cmp.Compare(a.level, b.level))
}

// batch returns the batch, with no room to spare and no leak that nothing uses.
func (p *packer) batch() packedBatch {
	b := packedBatch{version: p.version, batchFaults: p.batchFaults, end: p.Unheld}
	used := packer{nameRoom: len(p.names)}
	var leaked []string
	finish := func(entries []packedEntry) []packedEntry {
		slices.SortStableFunc(entries, compareEntries)
		entries = append([]packedEntry(nil), entries...)
		for i := range entries {
			e := &entries[i]
			leaked, e.leaks = p.appendLeaked(leaked[:0], *e), 0
			used.addLeaks(e, leaked)
			if b.end = max(b.end, e.expires); e.level == levelFlagged {
				b.lastFlag = max(b.lastFlag, e.expires)
			}
		}
		return entries
	}
	b.cleared, b.adverse, b.erased = finish(p.cleared), finish(p.adverse), finish(p.erased)
	b.names, b.leaks = slices.Clone(used.names), slices.Clone(used.leaks)
	digest := sha256.New()
	_ = b.write(digest) // A hash takes anything.
	digest.Sum(b.digest[:0])
	return b
}
