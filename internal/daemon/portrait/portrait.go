// Package portrait decodes a portrait, however a chip, a scanner or a camera has
// stored it, within limits on memory and time.
//
// What Go cannot decode, or not in so little memory, goes to a child process:
// OpenJPEG's opj_decompress or libjpeg-turbo's djpeg. No pixel reaches the disk.
package portrait

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"runtime/debug"
	"time"

	"example.org/edge-agent/frame/imagefile"
	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/perception/face/raster"
)

// Limits bound what one portrait may cost.
type Limits struct {
	Pixels int
	Memory int64         // bytes for the file, twice over, and its decoder, here or in a child
	Time   time.Duration // for a child
}

var (
	// Booth keeps the whole cost of a portrait, with the request that brought it and
	// the pixels that come of it, under 64 MB.
	Booth = Limits{Pixels: 16_000_000, Memory: 40 << 20, Time: 10 * time.Second}
	// Desk is for commands that read photographs from files.
	Desk = Limits{Pixels: imagefile.MaxPixels, Memory: 1536 << 20, Time: time.Minute}
)

// maxSide is the most that the networks are shown of a picture.
const maxSide = raster.DefaultMaxSide

var errFormat = errors.New("not a JPEG, JPEG 2000, PNG or binary PGM picture, nor a chip's DG2; convert it to one of those")

// ReadFile decodes a file within the limits of a desk. Its errors name the file.
func ReadFile(path string) (data []byte, err error) {
	data, err = textfile.ReadUpTo(path, imagefile.MaxBytes)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	} else if err == nil {
		data, err = Desk.Decode(context.Background(), data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Decode returns a portrait as a binary PPM of at most 1,600 pixels a side, turned
// as its EXIF says. The caller wipes both the data and the result.
func (l Limits) Decode(ctx context.Context, data []byte) ([]byte, error) {
	if len(data) > imagefile.MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB", imagefile.MaxBytes>>20)
	}
	data, err := unwrap(data)
	if err != nil {
		return nil, err
	}
	var pixels raster.Image
	defer pixels.Wipe()
	decoded, header, err := l.decode(ctx, data)
	if err == nil {
		err = pixels.LoadDecoded(decoded, header.Orientation)
	}
	if l.release(header.Memory); err != nil {
		return nil, err
	}
	return pixels.PPM(), nil
}

// Discard wipes a picture from Decode. After a large one, it also gives up the
// memory that reading it took, which the next request would otherwise add to.
func (l Limits) Discard(picture []byte) {
	const copies = 5 // as it is decoded and scaled for the networks
	clear(picture)
	l.release(copies * int64(len(picture)))
}

// release hands garbage back to the system, before or after a step that takes so
// many bytes, if they are enough to matter. Left to itself, Go would keep it.
func (l Limits) release(bytes int64) {
	if bytes > l.Memory/4 {
		debug.FreeOSMemory()
	}
}

func (l Limits) decode(ctx context.Context, data []byte) (image.Image, imagefile.Header, error) {
	l.Memory -= 2 * int64(len(data)) // A request holds it in base64 too.
	if isJPEG2000(data) {
		decoded, err := l.decodeJPEG2000(ctx, data)
		return decoded, imagefile.Header{}, err
	}
	header, err := imagefile.Inspect(data)
	if errors.Is(err, imagefile.ErrFormat) {
		err = errFormat
	} else if err == nil {
		err = header.Within(l.Pixels)
	}
	if err != nil {
		return nil, header, err
	}
	if isJPEG(data) {
		decoded, err := l.decodeJPEG(ctx, data, header)
		return decoded, header, err
	}
	decoded, err := l.decodeHere(data, header)
	return decoded, header, err
}

func (l Limits) decodeHere(data []byte, header imagefile.Header) (image.Image, error) {
	if err := l.afford(header, header.Memory); err != nil {
		return nil, err
	}
	l.release(header.Memory + 4*int64(len(data)))
	decoded, _, err := imagefile.Decode(data)
	return decoded, err
}

func (l Limits) afford(header imagefile.Header, memory int64) error {
	if memory > l.Memory {
		return fmt.Errorf("the way its %d x %d pixels are stored, they would take %d MiB to decode, and %d are to spare; send it smaller, or as a baseline JPEG",
			header.Width, header.Height, (memory-1)>>20+1, l.Memory>>20)
	}
	return nil
}
