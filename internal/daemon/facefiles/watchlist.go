package facefiles

import (
	"bytes"
	"fmt"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/perception/face/identity"
)

// A watchlist file is the magic line, the list's stored form, and the signature
// of both.
const (
	watchlistMagic   = "edge-agent watchlist\n"
	watchlistPurpose = "edge-agent/v1/watchlist"
)

// WriteWatchlist signs a list and replaces the file at path with it.
func WriteWatchlist(path string, list *identity.Watchlist, key signing.PrivateKey) error {
	stored, err := list.MarshalBinary()
	if err != nil {
		return err
	}
	content := append([]byte(watchlistMagic), stored...)
	return durable.WriteFile(path, append(content, key.Sign(watchlistPurpose, content)...))
}

// ReadWatchlist reads a list that was signed by one of the keys in a file.
func ReadWatchlist(path, keysPath string) (*identity.Watchlist, error) {
	if keysPath == "" {
		return nil, fmt.Errorf("%s: a watchlist needs a file of trusted keys to check its signature", path)
	}
	keys, err := signing.LoadKeys(keysPath)
	if err != nil {
		return nil, err
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	end := max(len(data)-signing.SignatureSize, 0)
	stored, ok := bytes.CutPrefix(data[:end], []byte(watchlistMagic))
	if !ok {
		return nil, fmt.Errorf("%s: not a watchlist; 'edge-agent watchlist build' makes one", path)
	}
	if keys.Verify(watchlistPurpose, data[:end], data[end:]) != nil {
		return nil, fmt.Errorf("%s: damaged, or not signed by a key in %s", path, keysPath)
	}
	list, err := identity.ParseWatchlist(stored)
	return list, withPath(path, err)
}
