package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func TestMain(m *testing.M) { testenv.Seeded(m) }

// cache is a disk whose files are the kernel's cache. It knows what each held at
// its last sync, and stops taking writes at a chosen moment.
type cache struct {
	stepsLeft int // negative for never
	failures  int // after which it works again; 0 for never
	synced    map[string][]byte
}

func newCache() cache { return cache{stepsLeft: -1, synced: map[string][]byte{}} }

type cachedFile struct {
	File
	*cache
	path string
}

func (c *cache) insert(o *Options) {
	o.WrapFile = func(f File) File {
		path := f.(*dataFile).Name()
		c.synced[path] = append([]byte{}, c.synced[path]...)
		return cachedFile{f, c, path}
	}
}

func (c *cache) step(do func() error) error {
	if c.stepsLeft == 0 {
		if c.failures--; c.failures == 0 {
			c.stepsLeft = -1
		}
		return syscall.EIO
	}
	c.stepsLeft--
	return do()
}

// WriteAt can stop between pages, as it does when the process is killed.
func (f cachedFile) WriteAt(p []byte, at int64) (n int, err error) {
	for n < len(p) && err == nil {
		err = f.step(func() error {
			wrote, err := f.File.WriteAt(p[n:min(len(p), int(pageEnd(at+int64(n)+1)-at))], at+int64(n))
			n += wrote
			return err
		})
	}
	return n, err
}

func (f cachedFile) Truncate(size int64) error {
	return f.step(func() error { return f.File.Truncate(size) })
}

func (f cachedFile) Sync() error {
	return f.step(func() (err error) {
		f.synced[f.path], err = os.ReadFile(f.path)
		return err
	})
}

// cutPower leaves each file's length, and each of its sectors, old or new.
func (c *cache) cutPower(isOld func() bool) {
	const sector = 512
	for _, path := range slices.Sorted(maps.Keys(c.synced)) {
		content := must(os.ReadFile(path))
		length := len(content)
		if length != len(c.synced[path]) && isOld() {
			length = len(c.synced[path])
		}
		old := slices.Concat(c.synced[path], make([]byte, length))
		content = append(content, old[min(len(content), len(c.synced[path])):]...)[:length]
		for at := 0; at < length; at += sector {
			if now := content[at:min(at+sector, length)]; !bytes.HasPrefix(old[at:], now) && isOld() {
				copy(now, old[at:])
			}
		}
		if filepath.Base(path) == markName {
			reboot(content)
		}
		check(os.Remove(path)) // Truncating makes ext4 wait for the disk.
		check(os.WriteFile(path, content, 0o600))
		c.synced[path] = content
	}
}

// reboot makes a mark's sound slots those of another boot.
func reboot(mark []byte) {
	for slot := range slices.Chunk(mark, slotSize) {
		text := slot[slotHeader:][:binary.LittleEndian.Uint32(slot[4:])]
		if at := bytes.Index(text, []byte(bootID())); at >= 0 && checksum(text) == binary.LittleEndian.Uint32(slot) {
			text[at] = '!'
			binary.LittleEndian.PutUint32(slot, checksum(text))
		}
	}
}

// subscriber remembers all that a sender could ever read.
type subscriber struct {
	fail func(format string, args ...any)
	seen map[uint64]string
}

func (s subscriber) read(j *Journal) {
	for r, err := range j.Records(j.Extent().Delivered+1, j.DeclareLost) {
		if was, ok := s.seen[must(r.Seq, err)]; ok && was != string(r.Public) {
			s.fail("%s came after %s", r.Public, was)
		}
		s.seen[r.Seq] = string(r.Public)
		j.SetDelivered(r.Seq)
	}
}

func (s subscriber) summaries(crossing string) (n int) {
	for _, text := range s.seen {
		if strings.Contains(text, `"kind":"summary"`) && strings.Contains(text, `"crossing":"`+crossing+`"`) {
			n++
		}
	}
	return n
}

// The process, the power or for a while the disk dies at any step of any write,
// also while the journal recovers from the last time.
func TestNoCrashLosesARecordOrASummary(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		dir, board := t.TempDir(), testenv.NewBoardClock()
		disk, central := newCache(), subscriber{r.Fatalf, map[uint64]string{}}
		start := func() *Journal { return open(t, dir, small, disk.insert, func(o *Options) { o.System = board }) }
		j, size := start(), rapid.SampledFrom([]int{0, 2500, 3100, 9000})
		restart := func(steps int) (powerCut bool) {
			kill(j)
			if powerCut = rapid.Bool().Draw(r, "power cut"); powerCut {
				disk.cutPower(func() bool { return rapid.Bool().Draw(r, "old") })
			}
			disk.stepsLeft, disk.failures = steps, 0
			if j = start(); disk.stepsLeft != 0 {
				central.read(j)
			}
			if data, ok := j.Note(); ok {
				var summary message.Summary
				check(json.Unmarshal(data, &summary))
				_, _ = j.AppendSummary(summary, message.Evidence{})
			}
			return powerCut
		}
		for i := range 3 {
			id := fmt.Sprint("c", i)
			disk.stepsLeft, disk.failures = rapid.IntRange(-1, 24).Draw(r, "steps"), rapid.IntRange(0, 6).Draw(r, "failures")
			noted := j.SetNote(id, fmt.Appendf(nil, `{"crossing":%q}`, id)) == nil
			j.Maintain()
			synced := j.Ready() == nil
			_ = j.SetNote(id, fmt.Appendf(nil, `{"crossing":%q,"transaction":"%0*d"}`, id, rapid.SampledFrom([]int{1, 500}).Draw(r, "digits"), 0))
			board.Pass(time.Duration(rapid.IntRange(0, 1).Draw(r, "days")) * day)
			for range rapid.IntRange(0, 2).Draw(r, "outcomes") {
				_, _ = j.AppendOutcome(message.Outcome{Crossing: "earlier"}, evidenceOf(size.Draw(r, "size")))
			}
			// Other callers' records may wait for the same sync, before or after it.
			summary := newRequest(message.KindSummary, message.Summary{Crossing: id}, evidenceOf(size.Draw(r, "size")))
			summary.crossing = id
			group := []*request{alertRequest(message.Alert{Code: "before"}), summary, alertRequest(message.Alert{Code: "after"})}
			group = group[rapid.IntRange(0, 1).Draw(r, "first"):rapid.IntRange(2, 3).Draw(r, "end")]
			j.queue = slices.Clone(group[:len(group)-1])
			if _, _ = j.append(group[len(group)-1]); summary.err != nil && rapid.Bool().Draw(r, "retry") {
				j.Maintain()
				_, _ = j.AppendSummary(message.Summary{Crossing: id}, message.Evidence{})
			}
			central.read(j)
			first, second := restart(rapid.IntRange(-1, 16).Draw(r, "steps of the start")), restart(-1)
			central.read(j)
			if n := central.summaries(id); n > 1 || n == 0 && (synced || noted && !first && !second) {
				r.Fatalf("%s has %d summaries", id, n)
			}
		}
		kept := all(j.Log)
		for _, record := range kept {
			if central.seen[record.Seq] != string(record.Public) {
				r.Fatalf("%s was never sent", record.Public)
			}
		}
		if audit := must(j.Verify(t.Context())); !audit.OK || len(kept) != len(central.seen) {
			r.Fatalf("%d of %d records are kept: %q", len(kept), len(central.seen), audit.Problems)
		}
		check(j.Close())
	})
}

// The summary is whole in the cache when the process dies, and the next one sends it.
func TestWhatAKilledProcessLeftIsSyncedBeforeItIsSent(t *testing.T) {
	disk := newCache()
	j := open(t, t.TempDir(), disk.insert)
	check(j.SetNote("a", nil))
	j.Maintain()
	disk.stepsLeft = 1
	_, _ = j.AppendSummary(message.Summary{Crossing: "a"}, message.Evidence{})
	kill(j)
	disk.stepsLeft = -1
	j = open(t, j.dir, disk.insert)
	sent := all(j.Log)
	kill(j)
	disk.cutPower(func() bool { return true })
	j = open(t, j.dir)
	if _, noted := j.Note(); noted || len(sent) != 1 || !bytes.Equal(all(j.Log)[0].Public, sent[0].Public) {
		t.Fatalf("noted %t, first %s", noted, all(j.Log)[0].Public)
	}
}

func TestATornSummaryStillNamesItsCrossing(t *testing.T) {
	reference := message.Hash{1}.String()
	for acknowledged, want := range map[bool]string{false: `{"crossing":"a","reference":"` + reference + `","transaction":"t"}`, true: ""} {
		j := open(t, t.TempDir())
		check(j.SetNote("a", nil))
		must(j.AppendSummary(message.Summary{Crossing: "a", Reference: reference, Transaction: "t"}, evidenceOf(5000)))
		check(j.out.active.Truncate(pageSize))
		if !acknowledged {
			j.checkpoint.Last--
			check(j.checkpoint.writeCounter())
		}
		kill(j)
		if data, _ := open(t, j.dir).Note(); string(data) != want {
			t.Errorf("acknowledged %t: the note is %s", acknowledged, data)
		}
	}
}

func TestAKillKeepsTheCursor(t *testing.T) {
	for name, c := range map[string]struct {
		after func(*Journal, *cache)
		want  uint64
	}{
		"a kill":      {func(*Journal, *cache) {}, 7},
		"a power cut": {func(_ *Journal, disk *cache) { disk.cutPower(func() bool { return false }) }, 0},
		"a damaged tally": {func(j *Journal, _ *cache) {
			check(os.Truncate(filepath.Join(j.dir, counterName), 63*counterPeriod+20))
		}, 0},
	} {
		disk := newCache()
		j := open(t, t.TempDir(), disk.insert)
		cross(j, 9)
		j.SetDelivered(7)
		j.Maintain()
		cross(j, 1)
		kill(j)
		if length := must(os.Stat(filepath.Join(j.dir, counterName))).Size(); length != 1+10+1024*(64-3) {
			t.Fatalf("the tally's length is %d, which is not format 1", length)
		}
		if c.after(j, &disk); open(t, j.dir).Extent().Delivered != c.want {
			t.Errorf("after %s: want %d", name, c.want)
		}
	}
}
