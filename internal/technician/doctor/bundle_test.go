package doctor

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"
)

func TestTheBundleHoldsNoSecret(t *testing.T) {
	b := newBooth(t)
	b.write("reference.key", "SECRET of sixteen bytes")
	for _, broker := range []string{
		"{url: 'tcp://me:SECRET@127.0.0.1', username: me, password: SECRET}",
		"{url: 'nonsense://x', username: me, password:SECRET}",
		`{url: 'nonsense://x', username: me, password:a"SECRET}`,
	} {
		report := b.examine(named+recordings+"# SECRET\nreference_key_file: reference.key\nbroker: "+broker, "config")
		var file, all bytes.Buffer
		b.must(report.WriteBundle(t.Context(), &file))
		archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		b.must(err)
		for _, member := range archive.File {
			content, err := member.Open()
			b.must(err)
			_, err = io.Copy(&all, content)
			b.must(err)
		}
		if text := all.String(); strings.Contains(text, "SECRET") || !strings.Contains(text, "booth: lane-1") || !strings.Contains(text, `"check":"signal.audio"`) {
			t.Errorf("the bundle holds %s", text)
		}
	}
}
