package journal

import (
	"bytes"
	"fmt"
	"syscall"
	"testing"

	"example.org/edge-agent/uplink/message"
)

// card counts the pages that reach the flash.
type card struct{ written int }

type cardFile struct {
	File
	*card
	dirty map[int64]bool
}

func (c *card) insert(o *Options) {
	o.WrapFile = func(f File) File { return cardFile{f, c, map[int64]bool{}} }
}

func (f cardFile) WriteAt(p []byte, at int64) (int, error) {
	for page := at / pageSize; page*pageSize < at+int64(len(p)); page++ {
		if !f.dirty[page] {
			f.written, f.dirty[page] = f.written+1, true
		}
	}
	return f.File.WriteAt(p, at)
}

func (f cardFile) Sync() error {
	clear(f.dirty)
	return nil
}

func evidenceOf(size int) message.Evidence {
	return message.Evidence{Data: bytes.Repeat([]byte("1"), size)}
}

func TestACrossingWritesThreePages(t *testing.T) {
	var flash card
	j := open(t, t.TempDir(), flash.insert)
	const crossings = 96
	flash.written = 0
	for i := range crossings {
		id := fmt.Sprint("c", i)
		check(j.SetNote(id, nil))
		j.Maintain()
		check(j.SetNote(id, []byte(`"a reference"`)))
		j.Maintain()
		must(j.AppendSummary(message.Summary{Crossing: id}, evidenceOf(2000+10*i)))
		j.SetDelivered(j.Extent().Last)
		j.Maintain()
		must(j.AppendOutcome(message.Outcome{Crossing: id}, message.Evidence{}))
		j.SetDelivered(j.Extent().Last)
		j.Maintain()
		check(j.checkpoint.markFile.Sync()) // as the kernel does when crossings are minutes apart
	}
	// Beginning the segment takes one more.
	if want := 3*crossings + 2*crossings/cursorBatch + 1; flash.written != want {
		t.Errorf("%d pages, want %d", flash.written, want)
	}
	if delivered := verified(t, must(Inspect(j.dir))).Delivered; delivered != 2*crossings {
		t.Errorf("the saved cursor is at %d", delivered)
	}
}

func TestANoteOutlastsAFailedSummaryAndAnErasure(t *testing.T) {
	var d disk
	dir, reference := t.TempDir(), message.Hash{1}
	j := open(t, dir, func(o *Options) { o.WrapFile = func(f File) File { return faultyFile{f, &d} } })
	must(j.AppendSummary(message.Summary{Crossing: "earlier", Reference: reference.String()}, message.Evidence{}))
	check(j.SetNote("open", []byte(`"kept"`)))
	d.syncFails = true
	if _, err := j.AppendSummary(message.Summary{Crossing: "open"}, message.Evidence{}); err == nil {
		t.Fatal("the sync was to fail")
	}
	for range 2 {
		kill(j)
		j = open(t, dir)
		if data, _ := j.Note(); string(data) != `"kept"` || len(verified(t, j.Log).Gaps) > 0 {
			t.Fatalf("the note is %q", data)
		}
		must(j.Erase(t.Context(), reference))
	}
}

func TestANoteOutlastsAFullDisk(t *testing.T) {
	var d disk
	j := open(t, t.TempDir(), func(o *Options) { o.WrapFile = func(f File) File { return fullFile{f, &d} } })
	cross(j, 1)
	d.full = true
	if err := j.SetNote("open", []byte(`"secret"`)); err != nil || j.Ready() == nil {
		t.Fatal(err, j.Ready())
	}
	for _, record := range []message.Summary{{Crossing: "another"}, {Crossing: "open"}} {
		kill(j)
		if j = open(t, j.dir); j.out.note.Crossing != "open" {
			t.Fatalf("before %s the note is %+v", record.Crossing, j.out.note)
		}
		must(j.AppendSummary(record, message.Evidence{}))
	}
	kill(j)
	if _, noted := open(t, j.dir).Note(); noted {
		t.Error("the note outlived its summary")
	}
	wantNoTrace(t, j, "secret")
}

// fullFile has no room for another frame.
type fullFile struct {
	File
	*disk
}

func (f fullFile) WriteAt(p []byte, at int64) (int, error) {
	if f.full && bytes.Contains(p, []byte(frameMagic)) {
		return 0, syscall.ENOSPC
	}
	return f.File.WriteAt(p, at)
}
