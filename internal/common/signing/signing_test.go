package signing

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func save(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyTheSignedContentAndPurposeVerify(t *testing.T) {
	key, err := LoadPrivateKey(save(t, Generate().PEM()))
	if err != nil {
		t.Fatal(err)
	}
	asNotepadSaves := func(keys Keys) []byte {
		return append([]byte("\ufeff"), bytes.ReplaceAll(keys.PEM(), []byte("\n"), []byte("\r\n"))...)
	}
	trusted, err := LoadKeys(save(t, slices.Concat(asNotepadSaves(Generate().Public()), asNotepadSaves(key.Public()))))
	if err != nil || len(trusted) != 2 {
		t.Fatal(len(trusted), err)
	}
	signature := key.Sign("model", []byte("content"))
	for name, c := range map[string]struct{ got, want error }{
		"intact":        {trusted.Verify("model", []byte("content"), signature), nil},
		"altered":       {trusted.Verify("model", []byte("Content"), signature), ErrBadSignature},
		"other purpose": {trusted.Verify("settings", []byte("content"), signature), ErrBadSignature},
		"moved border":  {trusted.Verify("modelc", []byte("ontent"), signature), ErrBadSignature},
		"other key":     {trusted[:1].Verify("model", []byte("content"), signature), ErrBadSignature},
		"unsigned":      {trusted.Verify("model", []byte("content"), nil), ErrUnsigned},
		"no keys":       {Keys(nil).Verify("model", []byte("content"), signature), ErrNoKeys},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestWrongFilesAreNamed(t *testing.T) {
	for want, text := range map[string][]byte{`holds a "PRIVATE KEY"`: Generate().PEM(), "holds no PEM": []byte("ssh-ed25519 AAAA"), "over the limit": make([]byte, 65<<10)} {
		path := save(t, text)
		if _, err := LoadKeys(path); err == nil || !strings.Contains(err.Error(), path+": "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
