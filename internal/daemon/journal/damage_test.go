package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

// scene is a killed journal, all of whose records were reported durable.
type scene struct {
	t       *testing.T
	dir     string
	files   map[string][]byte
	paths   []string // of the segments
	records []Record
	places  []place
}

type place struct {
	path       string
	start, end int
}

func newScene(t *testing.T, records int) *scene {
	s := &scene{t: t, dir: t.TempDir(), files: map[string][]byte{}}
	j := open(t, s.dir, small)
	cross(j, records)
	kill(j)
	for _, seg := range j.segments {
		path, frames := seg.path(s.dir), new(scanner)
		s.paths = append(s.paths, path)
		for r := range frames.scan(s.dir, seg) {
			end := int(frames.offset)
			s.records, s.places = append(s.records, r.Clone()), append(s.places, place{path, end - len(r.appendFrame(nil)), end})
		}
		check(frames.err)
	}
	for _, path := range append(s.paths, filepath.Join(s.dir, markName), filepath.Join(s.dir, counterName)) {
		s.files[path] = must(os.ReadFile(path))
	}
	return s
}

// damage replaces one file, or removes it for nil. It then demands that the
// journal opens, keeps exactly the records whose bytes are untouched, declares
// the rest, and goes on with a new number.
func (s *scene) damage(what, path string, content []byte) {
	s.t.Helper()
	for _, seg := range must(listSegments(s.dir)) {
		check(os.Remove(seg.path(s.dir)))
	}
	for name, original := range s.files {
		check(os.RemoveAll(name)) // Truncating makes ext4 wait for the disk.
		if name != path {
			check(os.WriteFile(name, original, 0o600))
		} else if content != nil {
			check(os.WriteFile(name, content, 0o600))
		}
	}
	noticed := !must(must(Inspect(s.dir)).Verify(s.t.Context())).OK
	j := open(s.t, s.dir, small)
	defer j.Close()
	for must(j.Scrub()) {
		continue
	}
	if header := must(j.AppendAlert(message.Alert{Code: "next"})); header.Seq <= uint64(len(s.records)) {
		s.t.Fatalf("%s: the number %d is used again", what, header.Seq)
	}
	kept := all(j.Log)
	for i, r := range s.records {
		at := s.places[i]
		intact := at.path != path || at.end <= len(content) && bytes.Equal(content[at.start:at.end], s.files[path][at.start:at.end])
		present := slices.ContainsFunc(kept, func(k Record) bool { return bytes.Equal(k.Public, r.Public) && bytes.Equal(k.private, r.private) })
		declared := slices.ContainsFunc(kept, func(k Record) bool { return k.alert().Gap.Covers(message.Range{From: r.Seq, To: r.Seq}) })
		if present != intact || declared == intact || !intact && !noticed {
			s.t.Fatalf("%s: record %d is intact %t, present %t, declared lost %t, noticed by Verify %t", what, r.Seq, intact, present, declared, noticed)
		}
	}
	// Damage to padding costs no record, so no alert accounts for it.
	for _, problem := range must(j.Verify(s.t.Context())).Problems {
		if !noticed || !strings.Contains(problem, "stray bytes") {
			s.t.Fatal(what, problem)
		}
	}
}

// stride thins a sweep under the race detector.
func stride() int {
	if testenv.Race {
		return 13
	}
	return 1
}

func TestCutAtEveryByteOfTheLastRecords(t *testing.T) {
	t.Parallel()
	s := newScene(t, 2)
	path := s.paths[0]
	for size := 0; size <= s.places[1].end+1; size += stride() {
		s.damage(fmt.Sprint("cut at ", size), path, s.files[path][:size])
	}
}

func TestFlippedBits(t *testing.T) {
	t.Parallel()
	s := newScene(t, 10)
	for path, original := range s.files {
		for at := 0; at < len(original); at += stride() {
			// Every byte of one header, and a sample of all the rest.
			if at < headerSize || at%61 == 0 {
				flipped := bytes.Clone(original)
				flipped[at] ^= 1 << (at % 8)
				s.damage(fmt.Sprint("a flip at ", at, " of ", path), path, flipped)
			}
		}
	}
}

func TestZeroedPagesAndLostFiles(t *testing.T) {
	t.Parallel()
	s := newScene(t, 24)
	for path, original := range s.files {
		for at := 0; at < len(original); at += pageSize {
			zeroed := bytes.Clone(original)
			clear(zeroed[at:min(at+pageSize, len(zeroed))])
			s.damage(fmt.Sprint("zeros at ", at, " of ", path), path, zeroed)
		}
		s.damage("the loss of "+path, path, nil)
		s.damage("an empty "+path, path, []byte{})
	}
	last := s.paths[len(s.paths)-1]
	s.damage("a torn write", last, slices.Concat(s.files[last], s.files[last][:300]))
}

func TestDamageIsDeclaredOnce(t *testing.T) {
	s := newScene(t, 24)
	s.damage("a lost segment", s.paths[1], nil)
	before := must(Inspect(s.dir)).Extent().Last
	j := open(t, s.dir, small)
	for must(j.Scrub()) {
		continue
	}
	if j.Extent().Last != before {
		t.Fatalf("%s", all(j.Log)[len(all(j.Log))-1].Public)
	}
}

func TestASegmentRemovedWhileOpen(t *testing.T) {
	j := open(t, t.TempDir())
	cross(j, 3)
	check(os.Remove(j.segments[0].path(j.dir)))
	reader := j.Reader(1, j.DeclareLost)
	defer reader.Close()
	_, _ = reader.Next() // It finds nothing, and declares that.
	if gap := must(reader.Next()).alert().Gap; gap != (message.Range{From: 1, To: 3}) {
		t.Fatal(gap)
	}
}

func TestASegmentThatCannotBeOpenedHoldsNothingUp(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"a folder": func(path string) error { return os.Mkdir(path, 0o700) },
		"a loop":   func(path string) error { return os.Symlink(path, path) },
	} {
		s := newScene(t, 24)
		for _, path := range []string{s.paths[1], s.paths[len(s.paths)-1]} {
			check(os.Remove(path))
			check(spoil(path))
		}
		j := open(t, s.dir, small)
		cross(j, 1)
		var last Record
		for r, err := range j.Records(1, j.DeclareLost) {
			last = must(r.Clone(), err)
		}
		audit := must(j.Verify(t.Context()))
		if last.alert().Gap.From != s.records[slices.IndexFunc(s.places, func(p place) bool { return p.path == s.paths[1] })].Seq || len(audit.Gaps) != 2 {
			t.Errorf("%s: the last record is %s; %+v", name, last.Public, audit)
		}
		if _, err := j.Erase(t.Context(), message.Hash{1}); err == nil || j.Ready() != nil {
			t.Errorf("%s: erasure says %v, and the journal %v", name, err, j.Ready())
		}
	}
}

// A card may acknowledge a sync and then forget it. Here it forgets everything
// since the mark's last sync.
func TestAPowerCutReusesNoNumber(t *testing.T) {
	for _, written := range []int{1, reserve, reserve + 1, 3*reserve - 1} {
		dir := t.TempDir()
		j := open(t, dir)
		cross(j, written)
		synced := j.checkpoint.mark
		synced.Last, synced.Boot = j.checkpoint.syncedLast, "an earlier boot"
		check(synced.writeTo(j.checkpoint.markFile, j.checkpoint.slot))
		check(j.checkpoint.counterFile.Truncate(1 + int64(synced.Last)))
		check(j.out.active.Truncate(0))
		kill(j)

		j = open(t, dir)
		first := all(j.Log)[0]
		if first.Seq <= uint64(written) || first.alert().Gap != (message.Range{From: 1, To: first.Seq - 1}) {
			t.Errorf("after %d records: %s", written, first.Public)
		}
		verified(t, j.Log)
	}
}

type disk struct{ full, syncFails, truncateFails bool }

type faultyFile struct {
	File
	*disk
}

func (f faultyFile) WriteAt(p []byte, at int64) (int, error) {
	if f.full && p[0] == frameMagic[0] {
		n, _ := f.File.WriteAt(p[:len(p)/2], at)
		return n, syscall.ENOSPC
	}
	return f.File.WriteAt(p, at)
}

func (f faultyFile) Sync() error {
	if f.syncFails {
		return syscall.EIO
	}
	return nil
}

func (f faultyFile) Truncate(size int64) error {
	if f.truncateFails {
		return syscall.EIO
	}
	return f.File.Truncate(size)
}

func TestAFailingDiskIsReportedAndRecovers(t *testing.T) {
	for fault, cause := range map[disk]error{
		{full: true}: syscall.ENOSPC, {syncFails: true}: syscall.EIO,
		{full: true, truncateFails: true}: syscall.ENOSPC, {syncFails: true, truncateFails: true}: syscall.EIO,
	} {
		for _, restart := range []bool{false, true} {
			var d disk
			dir, onDisk := t.TempDir(), func(o *Options) { o.WrapFile = func(f File) File { return faultyFile{f, &d} } }
			j := open(t, dir, onDisk)
			cross(j, 3)
			d = fault
			_, err := j.AppendSummary(message.Summary{Crossing: "refused"}, message.Evidence{})
			j.Maintain()
			if !errors.Is(err, cause) || j.Ready() == nil || len(all(j.Log)) != 3 {
				t.Fatalf("%+v: %v, %v, %d records", fault, err, j.Ready(), len(all(j.Log)))
			}
			if restart {
				kill(j)
				j = open(t, dir, onDisk)
			}
			d = disk{}
			if j.Maintain(); j.Ready() != nil {
				t.Fatalf("%+v: %v", fault, j.Ready())
			}
			cross(j, 1)
			if audit := verified(t, j.Log); audit.Records < 4 || !restart && len(must(j.Crossing("refused", Everything))) > 0 {
				t.Fatalf("%+v: %+v", fault, audit)
			}
		}
	}
}

// A summary needs a new file, as an alert does not: a disk may have no inode left.
func TestNoRecoveryIsClaimedWhileNoFileCanBeMade(t *testing.T) {
	j := open(t, t.TempDir())
	evidence, models := message.Evidence{Model: must(j.StoreModel([]byte("a model")))}, filepath.Join(j.dir, modelsName)
	check(os.Rename(models, models+"-away"))
	_, err := j.AppendSummary(message.Summary{}, evidence)
	if j.Maintain(); err == nil || j.Ready() == nil || j.Extent().Last != 0 {
		t.Fatal(err, j.Ready(), j.Extent())
	}
	check(os.Rename(models+"-away", models))
	j.Maintain()
	check(j.Ready())
	must(j.AppendSummary(message.Summary{}, evidence))
	verified(t, j.Log)
}

type badSector struct {
	content []byte
	page    int64
}

func (b badSector) ReadAt(p []byte, at int64) (int, error) {
	if start := b.page * pageSize; at < start+pageSize && at+int64(len(p)) > start {
		return copy(p, b.content[at:max(at, start)]), syscall.EIO
	}
	return bytes.NewReader(b.content).ReadAt(p, at)
}

func TestAnUnreadablePageCostsOnlyItsRecords(t *testing.T) {
	j := open(t, t.TempDir())
	cross(j, 40)
	content := must(os.ReadFile(j.segments[0].path(j.dir)))
	frames, read := scanner{file: badSector{content, 2}}, 0
	for _, err := frames.next(int64(len(content))); err == nil; _, err = frames.next(int64(len(content))) {
		read++
	}
	if most := pageSize/(len(content)/40) + 2; read == 40 || read < 40-most {
		t.Fatal(read)
	}
}

func TestVerifySeesTamperingThatKeepsTheChecksums(t *testing.T) {
	for want, tamper := range map[string]func(*Journal, Record) Record{
		"record 2 was altered": func(_ *Journal, r Record) Record {
			r.Public = bytes.Replace(r.Public, []byte(`"c2"`), []byte(`"c9"`), 1)
			return r
		},
		"2 was altered": func(_ *Journal, r Record) Record {
			r.private = append(r.private, ' ')
			return r
		},
		"record 3 does not continue the chain": func(_ *Journal, r Record) Record {
			header := must(r.Message()).Header
			header.Chain = message.Hash{}
			r.Public, r.digest, _ = message.Encode(header, []byte(`{"crossing":"forged"}`), r.previous)
			return r
		},
		"record 2 is a tombstone": func(j *Journal, r Record) Record { return must(j.tombstone(r)) },
	} {
		j := open(t, t.TempDir())
		cross(j, 3)
		records := all(j.Log)
		frames := records[2].appendFrame(tamper(j, records[1]).appendFrame(records[0].appendFrame(nil)))
		check(os.WriteFile(j.segments[0].path(j.dir), frames, 0o600))
		if audit := must(must(Inspect(j.dir)).Verify(t.Context())); len(audit.Problems) != 1 || !strings.Contains(audit.Problems[0], want) {
			t.Errorf("got %q, want %q", audit.Problems, want)
		}
	}
}

// FuzzScanner demands that no bytes before a frame can hide it, or make a bad note.
func FuzzScanner(f *testing.F) {
	frame := Record{Seq: 7, Kind: message.KindAlert, Public: []byte(`{"code":"x"}`)}.appendFrame(nil)
	f.Add([]byte(frameMagic))
	f.Add([]byte(`{"crossing":"a","reference":"1`))
	f.Add(frame[:headerSize+3])
	f.Fuzz(func(t *testing.T, junk []byte) {
		content := slices.Concat(junk, frame)
		frames, last := scanner{file: bytes.NewReader(content)}, uint64(0)
		for r, err := frames.next(int64(len(content))); err == nil; r, err = frames.next(int64(len(content))) {
			last = r.Seq
			r.WithEvidence()
		}
		if last != 7 {
			t.Fatal("the frame was missed")
		}
		if _, err := json.Marshal(salvageNote(junk)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAVersionOutlastsDamageToEitherSlot(t *testing.T) {
	for slot := range 2 {
		j := open(t, t.TempDir())
		check(j.RaiseVersion("model", 5))
		check(j.RaiseVersion("model", 4))
		kill(j)
		path := filepath.Join(j.dir, markName)
		content := must(os.ReadFile(path))
		clear(content[slot*slotSize:][:slotSize])
		check(os.WriteFile(path, content, 0o600))
		if version := open(t, j.dir).Version("model"); version != 5 {
			t.Errorf("without slot %d: %d", slot, version)
		}
	}
}

func TestDamageFoundOnAFullDiskIsDeclaredOnceThereIsRoom(t *testing.T) {
	var d disk
	s := newScene(t, 40)
	check(errors.Join(os.Remove(s.paths[1]), os.Remove(s.paths[3])))
	j := open(t, s.dir, small, func(o *Options) { o.WrapFile = func(f File) File { return fullFile{f, &d} } })
	d.full = true
	for range 2 {
		for _, err := range j.Records(1, j.DeclareLost) {
			check(err)
		}
	}
	d.full = false
	j.Maintain()
	if audit := verified(t, j.Log); len(audit.Gaps) != 2 || audit.Last != 43 {
		t.Fatalf("want an alert for each gap, and one for the recovery: %+v", audit)
	}
}
