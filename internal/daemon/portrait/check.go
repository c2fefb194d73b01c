package portrait

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"

	"example.org/edge-agent/frame/imagefile"
)

// greyPixel is the least codestream: its size, coding and quantisation, and one
// tile with an empty packet.
const greyPixel = codestreamMagic + "\x00\x29\x00\x00" +
	"\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x07\x01\x01" +
	"\xff\x52\x00\x0c\x00\x00\x00\x01\x00\x00\x04\x04\x00\x01" +
	"\xff\x5c\x00\x04\x40\x40" +
	"\xff\x90\x00\x0a\x00\x00\x00\x00\x00\x0f\x00\x01\xff\x93\x00\xff\xd9"

// CheckDecoders has each program decode one pixel, as a booth would run it.
func CheckDecoders(ctx context.Context) error {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1)), nil) // A buffer cannot fail.
	_, openJPEG := Booth.decodeJPEG2000(ctx, []byte(greyPixel))
	_, turbo := Booth.scaleJPEG(ctx, file.Bytes(), imagefile.Header{Width: 1, Height: 1})
	return errors.Join(openJPEG, turbo)
}
