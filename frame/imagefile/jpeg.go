package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"sync"
)

const jpegMagic = "\xff\xd8\xff"

// maxScans bounds the time to decode: a scan of a few bytes costs a pass over all
// the pixels. Progressive pictures have about ten.
const maxScans = 100

// Markers of ITU-T T.81, table B.1.
const (
	markerSOF0  = 0xc0
	markerSOF2  = 0xc2
	markerDHT   = 0xc4
	markerRST0  = 0xd0
	markerRST7  = 0xd7
	markerSOI   = 0xd8
	markerEOI   = 0xd9
	markerSOS   = 0xda
	markerAPP1  = 0xe1
	markerAPP14 = 0xee
)

// ErrInterrupted is the cause when a second JPEG starts inside the first, as
// after a camera has dropped some bytes.
var ErrInterrupted = errors.New("the picture breaks off where another begins")

// jpegLayout is what a walk over a JPEG's segments finds.
type jpegLayout struct {
	Header
	length  int // up to the end marker, or to the interruption
	scans   int
	huffman []byte // the last segment of Huffman tables

	components  []byte // of the frame: for each, its id, sampling factors and table
	progressive bool
	adobe       bool // so the components may be red, green and blue
}

// walkJPEG follows segment lengths, so that a thumbnail's end marker is not
// taken for the picture's.
func walkJPEG(data []byte) (layout jpegLayout, err error) {
	for at := 2; ; {
		skip := bytes.IndexByte(data[at:], 0xff)
		if at += skip; skip < 0 || at+2 > len(data) {
			return layout, ErrTruncated
		}
		marker := data[at+1]
		switch {
		case marker == markerEOI:
			layout.length = at + 2
			return layout, nil
		case marker == markerSOI:
			layout.length = at
			return layout, ErrInterrupted
		case marker < markerSOF0 || marker == 0xff || markerRST0 <= marker && marker <= markerRST7:
			at++ // stuffing, fill or a restart: none has a length
			continue
		case at+4 > len(data):
			return layout, ErrTruncated
		}
		end := at + 2 + max(2, int(binary.BigEndian.Uint16(data[at+2:])))
		if end > len(data) {
			return layout, ErrTruncated
		}
		switch body := data[at+4 : end]; {
		case marker == markerSOS:
			layout.scans++
		case marker == markerDHT:
			layout.huffman = data[at:end]
		case marker <= markerSOF2 && len(body) >= 6 && layout.Width == 0:
			layout.Height, layout.Width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
			layout.components, layout.progressive = body[6:], marker == markerSOF2
		case marker == markerAPP14:
			layout.adobe = layout.adobe || len(body) >= 12 && body[11] == 0
		case marker == markerAPP1:
			if tiff, ok := bytes.CutPrefix(body, []byte("Exif\x00\x00")); ok {
				layout.Orientation = exifOrientation(tiff)
			}
		}
		at = end
	}
}

// NextJPEG finds the first JPEG in a stream's bytes, at data[start:end]. With
// [ErrTruncated], more bytes are needed and those before start are of no use.
// With [ErrInterrupted], the next picture begins at end.
func NextJPEG(data []byte) (start, end int, err error) {
	start = bytes.Index(data, []byte(jpegMagic))
	if start < 0 {
		return max(0, len(data)-len(jpegMagic)+1), len(data), ErrTruncated
	}
	layout, err := walkJPEG(data[start:])
	return start, start + layout.length, err
}

func inspectJPEG(data []byte) (Header, error) {
	layout, err := walkJPEG(data)
	switch {
	case err != nil:
	case layout.Width == 0:
		err = errors.New("not a baseline or progressive JPEG; save it again as one")
	case layout.scans > maxScans:
		err = fmt.Errorf("the JPEG has %d scans; the limit is %d", layout.scans, maxScans)
	}
	layout.estimate()
	return layout.Header, err
}

// estimate fills in what decoding takes. Planes are padded to whole blocks.
func (l *jpegLayout) estimate() {
	const padding = 31
	pixels, planes := int64(l.Width+padding)*int64(l.Height+padding), int64(len(l.components)/3)
	var blocks, most int64 = 0, 1
	for c := l.components; len(c) >= 3; c = c[3:] {
		n := int64(c[1]>>4) * int64(c[1]&15)
		blocks, most = blocks+n, max(most, n)
	}
	samples := pixels * blocks / most
	if l.Memory = pixels * planes; planes == 3 && l.components[4] == 0x11 && l.components[7] == 0x11 {
		l.Memory = samples
	}
	if planes == 4 || planes == 3 && (l.adobe || l.components[0] == 'R') {
		l.Memory += 4 * pixels // They are interleaved in a copy.
	}
	if l.progressive {
		l.Memory += 4 * samples
	}
	if l.progressive || l.scans > 1 {
		l.Coefficients = samples
	}
}

func decodeJPEG(data []byte) (image.Image, error) {
	if layout, _ := walkJPEG(data); layout.huffman == nil {
		return jpeg.Decode(io.MultiReader(bytes.NewReader(data[:2]), bytes.NewReader(standardHuffman()), bytes.NewReader(data[2:])))
	}
	return jpeg.Decode(bytes.NewReader(data))
}

// standardHuffman returns the tables of T.81 annex K.3, which many USB cameras
// leave out of their frames. The standard library's encoder writes just those.
var standardHuffman = sync.OnceValue(func() []byte {
	var sample bytes.Buffer
	_ = jpeg.Encode(&sample, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // A buffer cannot fail.
	layout, _ := walkJPEG(sample.Bytes())
	return layout.huffman
})
