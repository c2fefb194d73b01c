package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func must[V any](v V, err error) V {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t testing.TB, dir string, changes ...func(*Options)) *Journal {
	t.Helper()
	options := Options{Address: message.Address{Site: "yyc", Booth: "lane-1"}, MaxBytes: 1 << 30, Keep: 190 * 24 * time.Hour, Volatile: true}
	for _, change := range changes {
		change(&options)
	}
	j, err := Open(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return j
}

// small makes segments of some seven records.
func small(o *Options) { o.MaxBytes = 80 << 10 }

func cross(j *Journal, n int) {
	for range n {
		must(j.AppendSummary(message.Summary{Crossing: fmt.Sprint("c", j.Extent().Last+1)}, message.Evidence{Data: []byte(`{"draws":[1,2]}`)}))
	}
}

// kill leaves the files as a killed process would.
func kill(j *Journal) {
	j.closed = true
	check(errors.Join(j.checkpoint.markFile.Close(), j.checkpoint.counterFile.Close(), j.out.close()))
}

func all(l *Log) (records []Record) {
	for r, err := range l.Records(1, nil) {
		records = append(records, must(r.Clone(), err))
	}
	return records
}

func verified(t *testing.T, l *Log) Audit {
	t.Helper()
	audit := must(l.Verify(t.Context()))
	if !audit.OK {
		t.Fatal(audit.Problems)
	}
	return audit
}

func TestRecordsSurviveKillsWithoutAGap(t *testing.T) {
	dir := t.TempDir()
	for range 5 {
		j := open(t, dir, small)
		cross(j, 9)
		kill(j)
	}
	log := must(Inspect(dir))
	if audit := verified(t, log); audit.Records != 45 || audit.Last != 45 || len(log.segments) < 3 {
		t.Fatalf("%+v in %d segments", audit, len(log.segments))
	}
	var chain message.Hash
	for _, stored := range all(log) {
		r := must(message.ParseRecord(stored.WithEvidence()))
		if chain = chain.Extend(r.Digest()); chain != r.Chain || r.Summary.Crossing != fmt.Sprint("c", r.Seq) {
			t.Fatalf("a consumer cannot follow the chain at %s", r.Payload)
		}
	}
}

// The folder was written by the first release. It must never be written again.
func TestFormatOneOpensWhole(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/format1")))
	j := open(t, dir)
	cross(j, 1)
	audit := verified(t, j.Log)
	crossing := must(j.Crossing("97684c8bd951", Everything))
	if audit.Records != 13 || audit.Tombstones != 2 || audit.Delivered != 10 || len(crossing) != 3 {
		t.Fatalf("%+v, %d records of the crossing", audit, len(crossing))
	}
	if note, _ := j.Note(); !strings.HasPrefix(string(note), `{"crossing":"20cccd64cae6","transaction":"t-open","reference":"2530`) || j.Version("model@all") != 5 {
		t.Fatalf("%s, %+v", note, j.checkpoint.mark)
	}
	if e := crossing[0].Evidence(); !strings.HasPrefix(string(e.Data), `{"version":1,"findings":{`) || len(must(j.Model(e.Model))) != 12402 {
		t.Fatalf("%+v", e)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	j := open(t, dir)
	j.checkpoint.Format++
	check(j.Close())
	if _, err := Open(dir, j.options); !errors.Is(err, ErrNewerFormat) {
		t.Fatal(err)
	}
}

type countedFile struct {
	File
	syncs *atomic.Int64
}

func (f countedFile) Sync() error {
	f.syncs.Add(1)
	return nil
}

func TestWaitingRecordsShareOneSync(t *testing.T) {
	var syncs atomic.Int64
	j := open(t, t.TempDir(), func(o *Options) { o.WrapFile = func(f File) File { return countedFile{f, &syncs} } })
	syncs.Store(0)
	j.writeMu.Lock()
	var writers sync.WaitGroup
	seqs := make([]uint64, 40)
	for i := range seqs {
		writers.Go(func() { seqs[i] = must(j.AppendAlert(message.Alert{Code: "test"})).Seq })
	}
	testenv.Eventually(t, "all are queued", func() bool {
		j.queueMu.Lock()
		defer j.queueMu.Unlock()
		return len(j.queue) == len(seqs)
	})
	j.writeMu.Unlock()
	writers.Wait()
	if slices.Sort(seqs); syncs.Load() != 1 || len(slices.Compact(seqs)) != 40 || verified(t, j.Log).Records != 40 {
		t.Fatal(syncs.Load(), seqs)
	}
}

func TestAnotherBoothsJournalIsNeverContinued(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "journal")
	old := open(t, dir)
	cross(old, 2)
	check(old.Close())
	renamed := old.options
	renamed.Address.Booth = "lane-2"
	if _, err := Open(dir, renamed); err == nil || !strings.Contains(err.Error(), "undelivered records of the booth yyc/lane-1") {
		t.Fatal(err)
	}
	old = open(t, dir)
	old.SetDelivered(2)
	check(old.Close())
	j := open(t, dir, func(o *Options) { *o = renamed })
	if j.ID() == old.ID() || j.Extent().Last != 0 || verified(t, must(Inspect(dir+"-"+old.ID()))).Records != 2 {
		t.Fatal(j.ID(), j.Extent())
	}
}

func TestSearchIsNotMisledByText(t *testing.T) {
	j := open(t, t.TempDir(), small)
	cross(j, 20)
	must(j.AppendOutcome(message.Outcome{Crossing: "c2", Officer: "A"}, message.Evidence{}))
	must(j.AppendOutcome(message.Outcome{Crossing: "c3", Officer: `","crossing":"c2"`}, message.Evidence{}))
	seqs := func(records []Record, err error) (seqs []uint64) {
		for _, r := range must(records, err) {
			seqs = append(seqs, r.Seq)
		}
		return seqs
	}
	if got := seqs(j.Crossing("c2", Everything)); !slices.Equal(got, []uint64{2, 21}) {
		t.Error(got)
	}
	must(j.AppendOutcome(message.Outcome{Crossing: "c10"}, message.Evidence{}))
	if got := seqs(j.Crossing("c10", Everything)); !slices.Equal(got, []uint64{10, 23}) {
		t.Error("from a bookmark:", got)
	}
	if got := seqs(j.Crossing("c2", 1)); got != nil {
		t.Error("beyond the depth:", got)
	}
	if got := seqs(j.Latest(9, Everything, func(r Record) bool { return r.Seq%2 == 0 })); !slices.Equal(got, []uint64{6, 8, 10, 12, 14, 16, 18, 20, 22}) {
		t.Error(got)
	}
	for n, want := range map[int]uint64{1: 22, 9: 6, 99: 2} {
		if got := must(j.StartOfLatest(n, func(r Record) bool { return r.Seq%2 == 0 })); got != want {
			t.Errorf("the last %d start at %d", n, got)
		}
	}
}

func TestAnOversizedRecordIsRefusedAndHarmless(t *testing.T) {
	j := open(t, t.TempDir())
	if _, err := j.AppendSummary(message.Summary{}, message.Evidence{Data: make([]byte, MaxRecord)}); err == nil || j.Ready() != nil {
		t.Fatal(err, j.Ready())
	}
	must(j.AppendSummary(message.Summary{}, message.Evidence{Data: make([]byte, MaxRecord-1000)}))
	if verified(t, j.Log).Records != 1 {
		t.Fatal(j.Extent())
	}
}
