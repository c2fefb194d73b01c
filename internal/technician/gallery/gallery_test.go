package gallery

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func inFolderWith(t *testing.T, files fstest.MapFS) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
}

func TestFoldersLabelEveryFileButClutter(t *testing.T) {
	inFolderWith(t, fstest.MapFS{
		"set/a/1.jpg": {}, "set/a/more/2.heic": {}, "set/a/Thumbs.db": {}, "set/b/1.png": {}, "set/__MACOSX/a/1.jpg": {}, "set/notes.txt": {},
	})
	labels, err := ReadLabels("set")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(labels.Files); got != "[set/a/1.jpg set/a/more/2.heic set/b/1.png]" {
		t.Fatalf("got %s", got)
	}
	samples := labels.Samples([]Portrait{{}, {Err: errors.New("unreadable")}, {Quality: 1}})
	if len(samples) != 2 || samples[0].Person != "a" || samples[1].Person != "b" || samples[1].Quality != 1 {
		t.Errorf("got %+v", samples)
	}
}

func TestTooManyFilesAreRefused(t *testing.T) {
	inFolderWith(t, fstest.MapFS{"a.jpg": {}, "b.jpg": {}, "c.jpg": {}})
	if _, err := Files([]string{"."}, 2); err == nil || !strings.Contains(err.Error(), "more than 2 files") {
		t.Errorf("got %v", err)
	}
}
