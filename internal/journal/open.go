package journal

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/durable"
	"example.org/edge-agent/uplink/message"
)

// Options say whose journal it is and how much it keeps.
type Options struct {
	Address  message.Address
	MaxBytes int64
	Keep     time.Duration // for delivered records

	// Volatile leaves out every sync, for simulations.
	Volatile bool
	// System and WrapFile, if set, let a simulation bring faults to the clock
	// and the disk.
	System   clock.System
	WrapFile func(File) File
}

// Journal is the writing side. It is safe for concurrent use, by one process.
type Journal struct {
	*Log
	options   Options
	clock     *clock.Clock
	ranBefore time.Duration

	queueMu sync.Mutex
	queue   []*request
	fault   error // why the last write failed

	writeMu    sync.Mutex
	closed     bool
	mark       mark
	markFile   File
	tallyFile  File
	slot       int    // the one to write
	syncedLast uint64 // Last in the other slot
	tally      int64  // its length
	note       note
	noteIsNew  bool // and not yet synced
	active     File
	began      Stamp // the active segment
	newest     Stamp // of the last record
	chain      message.Hash
	owed       []message.Alert // for gaps; they go before any other record
	frames     []byte
	cited      map[string]uint64 // for each model in use, the last segment known to cite it

	rewriteMu sync.Mutex // held while sealed segments are replaced or removed
	unchecked []segment
	pruned    uint64 // the last number that an alert says retention removes
	oldest    dated  // spares retention reading the first segment each time
}

// Open opens or makes the journal in dir. The caller must keep other writers
// away. A disk that is full or failing shows in [Journal.Ready], not here.
func Open(dir string, options Options) (*Journal, error) {
	if err := errors.Join(durable.Prepare(dir), durable.Prepare(filepath.Join(dir, modelsName))); err != nil {
		return nil, err
	}
	found, err := survey(dir)
	if err != nil {
		return nil, err
	}
	owner := message.Address{Site: found.mark.Site, Booth: found.mark.Booth}
	if found.mark.ID != "" && owner != options.Address {
		if err := setAside(dir, found.log(dir)); err != nil {
			return nil, err
		}
		return Open(dir, options)
	}
	alert, hasGap := found.gap()
	isNew := found.mark.ID == ""
	if isNew {
		found.mark = mark{ID: newID(), Site: options.Address.Site, Booth: options.Address.Booth, First: 1}
		hasGap = alert.Code == message.AlertRecordsLost
	}
	j := &Journal{
		Log: found.log(dir), options: options, clock: clock.New(found.mark.Floor, options.System),
		mark: found.mark, slot: 1 - found.slot, note: found.note, began: found.began, newest: found.newest.Stamp,
		ranBefore: max(time.Duration(found.mark.Running)*time.Second, found.newest.running),
		cited:     map[string]uint64{}, unchecked: found.segments,
	}
	j.appended = make(chan struct{}, 1)
	j.mark.Format, j.mark.Boot, j.mark.Last = format, bootID(), j.last
	if found.newest.Seq > j.mark.NoteAfter {
		j.mark.Note, j.mark.NoteAfter = note{}, 0
	}
	if found.newest.Seq > 0 {
		j.chain = found.newest.chain()
	}
	if hasGap {
		// Readers wait at the last intact record until the alert is written.
		j.last, j.mark.Last = alert.Gap.From-1, alert.Gap.To
		j.owed = append(j.owed, alert)
	}
	if j.markFile, err = j.openFile(filepath.Join(dir, markName)); err != nil {
		return nil, err
	}
	if j.tallyFile, err = j.openFile(filepath.Join(dir, tallyName)); err != nil {
		return nil, errors.Join(err, j.markFile.Close())
	}
	j.noteStart(isNew)
	if n := len(j.segments); n > 0 && found.mark.Boot != "" {
		_ = j.reopen(j.segments[n-1]) // Before anything is sent. The next write tries again, and reports a failure.
	}
	j.setFault(j.begin())
	_ = j.FinishMove() // Whoever sends records tries again first, and reports a failure.
	return j, nil
}

// begin renews the tally and the mark, and declares what is owed.
func (j *Journal) begin() (err error) {
	if len(j.owed) == 0 { // Or it would count the gap before the mark has a salvaged note.
		err = j.writeTally()
	}
	if err := cmp.Or(err, j.syncBothSlots(), j.syncDir()); err != nil {
		return err
	}
	// A tally from before a gap could pass for one that is ahead of the mark.
	return cmp.Or(j.declareOwed(), j.tallyFile.Sync())
}

// setAside moves away the journal of a booth with another name, as a renamed
// booth or a cloned card has, unless it still has records to deliver.
func setAside(dir string, old *Log) error {
	if e := old.Extent(); e.Delivered < e.Last {
		return fmt.Errorf("%s: holds undelivered records of the booth %s; send them with 'edge-agent journal deliver', or choose another state_dir", dir, old.address)
	}
	return os.Rename(dir, filepath.Clean(dir)+"-"+old.id)
}

func newID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Clock returns the clock that stamps the records. The journal saves its floor.
func (j *Journal) Clock() *clock.Clock { return j.clock }

// Running returns for how long the journal has been open, in all. No setting of
// a clock affects it.
func (j *Journal) Running() time.Duration { return j.running() }

// Close saves the mark. Later writes fail.
func (j *Journal) Close() error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if j.closed {
		return nil
	}
	j.closed, j.mark.Boot = true, ""
	err := j.syncMark()
	if err == nil {
		_ = j.tallyFile.Truncate(0) // Or a copy of the folder would give it content, and a page to write.
	}
	return errors.Join(err, j.syncNote(), j.markFile.Close(), j.tallyFile.Close(), j.closeActive())
}
