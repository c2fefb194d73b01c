package sheet

import (
	"bytes"
	"fmt"
	"os"

	"example.org/edge-agent/internal/textfile"
)

// ReadText returns a file's text as UTF-8 with Unix line ends, for a caller that
// must look at it before it knows that it is a sheet.
func ReadText(path string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s: is over the limit of %d MiB", path, MaxBytes>>20)
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		return nil, tooLarge
	}
	data, err := textfile.ReadUpTo(path, MaxBytes)
	if err != nil {
		return nil, err
	} else if len(data) > MaxBytes {
		return nil, tooLarge
	}
	return decode(path, data)
}

func decode(name string, data []byte) ([]byte, error) {
	text := textfile.Decode(data)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s: is not text; save it as plain text or CSV, in UTF-8", name)
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text, nil
}
