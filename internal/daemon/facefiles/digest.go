package facefiles

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.org/edge-agent/uplink/message"
)

// WeightsDigest identifies a folder of weights in a record. It covers each network's
// name and the checksum that ends its file, since hashing them whole would slow the
// start.
func WeightsDigest(folder string) (message.Digest, error) {
	entries, err := os.ReadDir(folder)
	var sums []byte
	for _, entry := range entries {
		if err != nil || filepath.Ext(entry.Name()) != ".net" {
			continue
		}
		var sum []byte
		sum, err = withFile(filepath.Join(folder, entry.Name()), func(file *os.File, size int) ([]byte, error) {
			const checksumSize = 4
			return io.ReadAll(io.NewSectionReader(file, int64(max(size-checksumSize, 0)), checksumSize))
		})
		sums = fmt.Appendf(sums, "%s %x\n", entry.Name(), sum)
	}
	return message.DigestOf(sums), err
}

// Digest identifies a file in a record. It is empty for an empty path.
func Digest(path string) (message.Digest, error) {
	if path == "" {
		return "", nil
	}
	content, err := readFile(path)
	return message.DigestOf(content), err
}
