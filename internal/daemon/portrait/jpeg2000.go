package portrait

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"example.org/edge-agent/frame/imagefile"
)

// JPEG 2000 comes as a JP2 file, or as the bare codestream from one.
const jp2Magic, codestreamMagic = "\x00\x00\x00\x0cjP  \r\n\x87\n", "\xff\x4f\xff\x51"

func isJPEG2000(data []byte) bool {
	return bytes.HasPrefix(data, []byte(jp2Magic)) || bytes.HasPrefix(data, []byte(codestreamMagic))
}

// codestream is what the main header of one says (ITU-T T.800, annex A).
type codestream struct {
	imagefile.Header
	components int
	halvings   int // how many times a decoder can halve the picture
	blockBits  int // a code block has 1<<blockBits samples
}

// findCodestream returns all from the start of the first codestream.
func findCodestream(data []byte) ([]byte, error) {
	for !bytes.HasPrefix(data, []byte(codestreamMagic)) {
		if len(data) < 16 {
			return nil, imagefile.ErrTruncated
		}
		length, header := uint64(binary.BigEndian.Uint32(data)), uint64(8)
		if length == 1 {
			length, header = binary.BigEndian.Uint64(data[8:]), 16
		}
		switch {
		case string(data[4:8]) == "jp2c":
			length = header
		case length < header:
			return nil, errors.New("damaged JPEG 2000: it has no codestream")
		case length > uint64(len(data)):
			return nil, imagefile.ErrTruncated
		}
		data = data[length:]
	}
	return data, nil
}

func inspectJPEG2000(data []byte) (c codestream, err error) {
	const size, coding, componentCoding, firstTile = 0xff51, 0xff52, 0xff53, 0xff90
	const mostHalvings = 32
	if data, err = findCodestream(data); err != nil {
		return c, err
	}
	c.halvings = mostHalvings
	for data = data[2:]; len(data) >= 4; {
		marker, end := binary.BigEndian.Uint16(data), 2+max(2, int(binary.BigEndian.Uint16(data[2:])))
		if end > len(data) {
			break
		}
		switch body := data[4:end]; {
		case marker == size && len(body) >= 36 && c.components == 0:
			number := func(i int) int { return int(min(binary.BigEndian.Uint32(body[2+4*i:]), 1<<31-1)) }
			c.Width, c.Height, c.components = number(0)-number(2), number(1)-number(3), int(binary.BigEndian.Uint16(body[34:]))
		case marker == coding && len(body) > 7:
			c.halvings, c.blockBits = min(c.halvings, int(body[5])), int(body[6]&15+body[7]&15+4)
		case marker == componentCoding && len(body) > 2:
			c.halvings = min(c.halvings, int(body[2]))
		case marker == firstTile:
			if c.Width <= 0 || c.Height <= 0 || c.components < 1 || c.components > 4 {
				return c, errors.New("damaged JPEG 2000: it must have some pixels, and 1 to 4 channels")
			}
			return c, nil
		}
		data = data[end:]
	}
	return c, imagefile.ErrTruncated
}

// reduction returns how many times to halve the picture as it is decoded.
func (l Limits) reduction(c codestream, fileSize int) (halvings int, err error) {
	// OpenJPEG holds a sample in 4 bytes, and writes it in one. It keeps track of
	// every code block, even those that it passes over, and has two copies of the file.
	const bytesPerSample, bytesPerBlock = 5, 450
	blocks := int64(c.Width) * int64(c.Height) * int64(c.components) >> c.blockBits
	fixed := bytesPerBlock*blocks + 2*int64(fileSize)
	for ; ; halvings++ {
		width, height := int64(c.Width-1)>>halvings+1, int64(c.Height-1)>>halvings+1
		samples := width * height * int64(c.components)
		err = l.afford(c.Header, bytesPerSample*samples+fixed)
		if halvings == c.halvings || err == nil && max(width, height) <= maxSide {
			return halvings, err
		}
	}
}

func (l Limits) decodeJPEG2000(ctx context.Context, data []byte) (image.Image, error) {
	c, err := inspectJPEG2000(data)
	if err == nil {
		err = c.Within(l.Pixels)
	}
	if err != nil {
		return nil, err
	}
	halvings, err := l.reduction(c, len(data))
	if err != nil {
		return nil, err
	}
	descriptor, err := unix.MemfdCreate("portrait", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("no room in memory for the JPEG 2000: %w", err)
	}
	file := os.NewFile(uintptr(descriptor), "portrait")
	defer file.Close()
	// opj_decompress must seek in its input, and goes by the names of its files.
	dir, err := os.MkdirTemp("", "edge-agent-links-")
	if err != nil {
		return nil, fmt.Errorf("JPEG 2000 needs a temporary folder for two links: %w", err)
	}
	defer os.RemoveAll(dir)
	input, output := "in.jp2", "out.ppm"
	if bytes.HasPrefix(data, []byte(codestreamMagic)) {
		input = "in.j2k"
	}
	_, err = file.Write(data)
	if err := errors.Join(err, os.Symlink("/proc/self/fd/3", filepath.Join(dir, input)), os.Symlink(outputPath, filepath.Join(dir, output))); err != nil {
		return nil, err
	}
	args := []string{"-i", input, "-o", output, "-p", "8S", "-r", fmt.Sprint(halvings)}
	if halvings == 0 { // It refuses to do both. Subsampled YCC needs no such help.
		args = append(args, "-upsample")
	}
	l.Memory -= int64(len(data)) // for that copy
	return l.run(ctx, opjDecompress, invocation{
		args: args, file: file, dir: dir, output: 4 * (c.Width>>halvings + 1) * (c.Height>>halvings + 1), // A palette may add channels.
	})
}
