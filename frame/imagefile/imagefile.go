// Package imagefile checks and decodes the files that an encoded
// [frame.Picture] or a document's portrait may hold.
//
// [Inspect] walks a file's structure without touching its pixels, so a driver
// can afford it on every frame. [Decode] inspects first, and so never allocates
// for a picture that is cut short or absurdly large.
package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
)

// The largest file and picture that are accepted. A 50-megapixel phone
// photograph fits.
const (
	MaxBytes  = 64 << 20
	MaxPixels = 52_000_000
)

var (
	// ErrTruncated is the cause when a file ends before its picture does.
	ErrTruncated = errors.New("the picture is cut short")
	// ErrFormat is the cause when a file is of no kind that this package reads.
	ErrFormat = errors.New("not a JPEG, PNG or binary PGM picture; convert it to one of those")
)

// Header describes a picture as it is stored.
type Header struct {
	Width, Height int
	Orientation   Orientation
	// Memory is about the most that [Decode] allocates, in bytes.
	Memory int64
	// Coefficients counts those that any decoder must hold at once, however it
	// scales the picture. Only a JPEG of several scans has any.
	Coefficients int64
}

// Within returns an error if the picture has more pixels than these.
func (h Header) Within(pixels int) error {
	if h.Width < 0 || h.Height < 0 || int64(h.Width)*int64(h.Height) > int64(pixels) {
		return fmt.Errorf("the picture claims %d x %d pixels; the limit is %d megapixels", uint(h.Width), uint(h.Height), pixels/1_000_000)
	}
	return nil
}

// format is one kind of file.
type format struct {
	name, magic string
	inspect     func([]byte) (Header, error)
	decode      func([]byte) (image.Image, error)
}

var formats = [...]format{
	{"JPEG", jpegMagic, inspectJPEG, decodeJPEG},
	{"PNG", pngMagic, inspectPNG, func(data []byte) (image.Image, error) { return png.Decode(bytes.NewReader(data)) }},
	{"PGM", "P5", inspectNetpbm, decodeNetpbm},
	{"PPM", "P6", inspectNetpbm, decodeNetpbm},
	{"PAM", "P7", inspectNetpbm, decodeNetpbm},
}

// Inspect checks that data is a whole picture of a known format and an
// acceptable size.
func Inspect(data []byte) (Header, error) {
	_, header, err := identify(data)
	return header, err
}

// Decode returns a picture's pixels as they are stored, and its header, which
// says how to turn them upright.
func Decode(data []byte) (image.Image, Header, error) {
	f, header, err := identify(data)
	if err != nil {
		return nil, header, err
	}
	pixels, err := f.decode(data)
	if err != nil {
		return nil, header, fmt.Errorf("damaged %s: %w", f.name, err)
	}
	return pixels, header, nil
}

func identify(data []byte) (*format, Header, error) {
	if len(data) == 0 {
		return nil, Header{}, errors.New("the file is empty")
	}
	if len(data) > MaxBytes {
		return nil, Header{}, fmt.Errorf("the file is larger than %d MiB", MaxBytes>>20)
	}
	for i := range formats {
		f := &formats[i]
		if !bytes.HasPrefix(data, []byte(f.magic)) {
			continue
		}
		header, err := f.inspect(data)
		if tooLarge := header.Within(MaxPixels); tooLarge != nil {
			err = tooLarge
		} else if err == nil && header.Width*header.Height == 0 {
			err = fmt.Errorf("damaged %s: it has no pixels", f.name)
		}
		return f, header, err
	}
	return nil, Header{}, ErrFormat
}
