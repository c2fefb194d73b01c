package textfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/edge-agent/internal/common/textfile"
)

func TestOnlyAMarkChangesTheBytes(t *testing.T) {
	for saved, want := range map[string]string{
		"": "", "a": "a", "\xe9\x00": "\xe9\x00", "\ufeffé\n": "é\n",
		"\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "\xff\xfea\x00b": "a\ufffd",
	} {
		streamed, err := io.ReadAll(textfile.NewReader(strings.NewReader(saved)))
		if whole := textfile.Decode([]byte(saved)); err != nil || string(streamed) != want || string(whole) != want {
			t.Errorf("%q gives %q and %q (%v), want %q", saved, streamed, whole, err, want)
		}
	}
}

func TestReadingStopsJustPastTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("abcde"), 0o600); err != nil {
		t.Fatal(err)
	}
	for limit, want := range map[int64]string{2: "abc", 5: "abcde"} {
		if got, err := textfile.ReadUpTo(path, limit); err != nil || string(got) != want {
			t.Errorf("up to %d: got %q, %v", limit, got, err)
		}
	}
}
