package imagefile

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"reflect"
	"strings"
	"testing"
)

func samples() (jpegFile, pngFile, pgmFile string) {
	m := image.NewRGBA(image.Rect(0, 0, 24, 16))
	for i := range m.Pix {
		m.Pix[i] = byte(i * 7)
	}
	var j, p bytes.Buffer
	_, _ = jpeg.Encode(&j, m, nil), png.Encode(&p, m)
	return j.String(), p.String(), "P5\n# made by hand\n2 1\n1023\n\x03\xff\x02\x00"
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	jpegFile, pngFile, pgmFile := samples()
	for _, file := range []string{jpegFile, pngFile, pgmFile} {
		for length := len(pngMagic); length <= len(file); length++ {
			if _, err := Inspect([]byte(file[:length])); errors.Is(err, ErrTruncated) == (length == len(file)) {
				t.Fatalf("%d of %d bytes of %q: %v", length, len(file), file[:4], err)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	jpegFile, pngFile, _ := samples()
	for _, c := range [][2]string{
		{"", "empty"},
		{"BM6", "not a JPEG, PNG or binary PGM"},
		{strings.Replace(jpegFile, "\x08\x00\x10\x00\x18", "\x08\x80\x00\x80\x00", 1), "claims 32768 x 32768"},
		{strings.Replace(jpegFile, "\xff\xc0", "\xff\xc9", 1), "not a baseline or progressive"},
		{strings.Replace(pngFile, "IHDR\x00\x00\x00\x18\x00\x00", "IHDR\x00\x01\x00\x18\x00\x01", 1), "claims 65560 x 65552"},
		{strings.Replace(pngFile, "IDAT\x78", "IDAT\x00", 1), "damaged PNG"},
		{strings.Replace(jpegFile, "\xff\xda", strings.Repeat("\xff\xda\x00\x02", 100)+"\xff\xda", 1), "101 scans; the limit is 100"},
		{"P5 40000 40000 255 ", "claims 40000 x 40000"},
		{"P5 0 4 255 ", "no pixels"},
		{"P5 four 4 255 ", "damaged PGM"},
	} {
		if _, _, err := Decode([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func TestAJPEGWithoutHuffmanTablesUsesTheStandardOnes(t *testing.T) {
	whole, _, _ := samples()
	bare := strings.Replace(whole, string(standardHuffman()), "", 1)
	if _, err := jpeg.Decode(strings.NewReader(bare)); err == nil {
		t.Fatal("the tables are still there")
	}
	want, _ := jpeg.Decode(strings.NewReader(whole))
	if got, _, err := Decode([]byte(bare)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the picture differs; error %v", err)
	}
}

func TestADeepPGMIsScaled(t *testing.T) {
	_, _, file := samples()
	if m, _, err := Decode([]byte(file)); err != nil || !bytes.Equal(m.(*image.Gray).Pix, []byte{255, 128}) {
		t.Errorf("got %v, %v", m, err)
	}
}

const (
	ppmFile = "P6 1 1 255 \x01\x02\x03"
	pamFile = "P7\n# a comment\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 15\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\x01\x02"
)

func TestNetpbmWithColourOrAlpha(t *testing.T) {
	for file, want := range map[string][]byte{ppmFile: {1, 2, 3, 255}, pamFile: {17, 17, 17, 34}} {
		if m, _, err := Decode([]byte(file)); err != nil || !bytes.Equal(m.(*image.NRGBA).Pix, want) {
			t.Errorf("got %v, %v", m, err)
		}
	}
}

func TestInspectingAJPEGAllocatesNothing(t *testing.T) {
	file, _, _ := samples()
	data := []byte(file)
	if n := testing.AllocsPerRun(5, func() { _, _ = Inspect(data) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func FuzzDecode(f *testing.F) {
	jpegFile, pngFile, pgmFile := samples()
	const exif = "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"
	for _, file := range []string{jpegFile[:2] + exif + jpegFile[2:], pngFile, pgmFile, ppmFile, pamFile} {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _, _ = NextJPEG(data)
		if header, err := Inspect(data); err != nil || header.Width*header.Height > 1<<16 {
			return
		}
		if m, header, err := Decode(data); err == nil && m.Bounds() != image.Rect(0, 0, header.Width, header.Height) {
			t.Errorf("the header says %+v and the pixels %v", header, m.Bounds())
		}
	})
}
