package journal

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.org/edge-agent/uplink/message"
)

// The mark file has two slots of a page each: a CRC-32C, a length and JSON.
// Writes go to the slot that was not the last to be synced, so a power cut can
// tear only one.
const (
	markName   = "mark"
	slotSize   = pageSize
	slotHeader = 8
	maxLost    = 32
)

// mark is what a journal remembers outside its records. Each write costs the
// flash a page, so it lags: Last by at most reserve, which the tally makes up for.
type mark struct {
	Format    int               `json:"format"`
	Serial    uint64            `json:"serial"` // the higher slot wins
	ID        string            `json:"id"`
	Site      string            `json:"site"`
	Booth     string            `json:"booth"`
	First     uint64            `json:"first"` // retention has removed all before it
	Last      uint64            `json:"last"`
	Delivered uint64            `json:"delivered"`
	Confirmed uint64            `json:"confirmed,omitempty"`
	Floor     time.Time         `json:"floor,omitzero"`
	Running   int64             `json:"running"`            // seconds for which the journal has been open, in all
	Boot      string            `json:"boot,omitempty"`     // the kernel's boot id; empty once closed
	Lost      []message.Range   `json:"lost,omitempty"`     // the latest declared
	Versions  map[string]uint64 `json:"versions,omitempty"` // see [Journal.Version]
	history
	// Note is one that its segment lacks, after a torn write or on a full disk. It
	// holds until a record follows NoteAfter, which puts it in its proper place.
	Note      note   `json:"note,omitzero"`
	NoteAfter uint64 `json:"note_after,omitempty"`
}

// readMark returns the newest sound slot's content, where it is, and how many
// slots are sound.
func readMark(dir string) (newest mark, slot, sound int, err error) {
	path := filepath.Join(dir, markName)
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrPermission) {
		return newest, 0, 0, err
	}
	slots := make([]byte, 2*slotSize)
	copy(slots, content)
	for i := range 2 {
		page := slots[i*slotSize:][:slotSize]
		length := min(binary.LittleEndian.Uint32(page[4:]), slotSize-slotHeader)
		text := page[slotHeader:][:length]
		if length == 0 || binary.LittleEndian.Uint32(page) != checksum(text) {
			continue
		}
		var m mark
		malformed := json.Unmarshal(text, &m)
		if m.Format > format {
			return newest, 0, 0, fmt.Errorf("%s: %w", path, ErrNewerFormat)
		}
		if malformed != nil {
			continue
		}
		if sound++; m.Serial > newest.Serial {
			newest, slot = m, i
		}
	}
	return newest, slot, sound, nil
}

func (m *mark) writeTo(file File, slot int) error {
	m.Serial++
	text, err := json.Marshal(m)
	if len(text) > slotSize-slotHeader && m.Note.Crossing != "" {
		// The crossing is referred on its id alone.
		m.Note.Data = fmt.Appendf(nil, `{"crossing":%q}`, m.Note.Crossing)
		text, err = json.Marshal(m)
	}
	if err != nil {
		return err
	}
	if len(text) > slotSize-slotHeader {
		return fmt.Errorf("a mark of %d bytes does not fit its slot", len(text))
	}
	// A whole page is written without being read first.
	page := binary.LittleEndian.AppendUint32(make([]byte, 0, slotSize), checksum(text))
	page = append(binary.LittleEndian.AppendUint32(page, uint32(len(text))), text...)
	_, err = file.WriteAt(page[:slotSize], int64(slot)*slotSize)
	return err
}

func (j *Journal) writeMark() error {
	extent := j.Extent()
	j.mark.Delivered, j.mark.Confirmed = extent.Delivered, extent.Confirmed
	j.mark.Floor, j.mark.Running = j.clock.Floor(), int64(j.running()/time.Second)
	return j.mark.writeTo(j.markFile, j.slot)
}

func (j *Journal) syncMark() error {
	if err := j.writeMark(); err != nil {
		return err
	}
	if err := j.markFile.Sync(); err != nil {
		return err
	}
	j.slot, j.syncedLast = 1-j.slot, j.mark.Last
	return nil
}

// syncBothSlots is for what damage to one slot must not undo.
func (j *Journal) syncBothSlots() error { return cmp.Or(j.syncMark(), j.syncMark()) }

// Version returns the highest number that was ever given to [Journal.RaiseVersion]
// under a name, or 0.
func (j *Journal) Version(name string) uint64 {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	return j.mark.Versions[name]
}

// RaiseVersion keeps a second copy of a number that must never fall, such as the
// version of an update. There is room for about ten names.
func (j *Journal) RaiseVersion(name string, version uint64) error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if version <= j.mark.Versions[name] {
		return nil
	}
	if j.mark.Versions == nil {
		j.mark.Versions = map[string]uint64{}
	}
	j.mark.Versions[name] = version
	err := j.syncBothSlots()
	if err != nil {
		j.setFault(err) // Recovery writes the mark again.
	}
	return err
}

const unknownBoot = "unknown"

func bootID() string {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return unknownBoot
	}
	return strings.TrimSpace(string(id))
}
