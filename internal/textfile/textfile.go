// Package textfile reads the files that users hand in: within a size limit, and
// whichever way an editor marked their encoding. It imports nothing of the project,
// so every package may use it.
package textfile

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadUpTo returns a file's bytes as they are. It stops one byte past the limit, so
// a result longer than limit means that the file is too large.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// NewReader drops a leading byte-order mark, and turns the text into UTF-8 if the mark
// says UTF-16. Without a mark, the bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for bytes in memory. It returns a copy.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Bad UTF-16 becomes U+FFFD, not an error.
	return text
}
