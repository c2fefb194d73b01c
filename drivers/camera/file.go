package camera

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/frame/imagefile"
)

// DefaultFPS is the rate of a recording that does not give one.
const DefaultFPS frame.Hertz = 15

// FileOptions says how to replay a recording.
type FileOptions struct {
	FPS    frame.Hertz // zero means DefaultFPS; a folder's times.csv overrides it
	Rotate frame.Rotation
}

// File replays a folder of pictures, one picture, or an MJPEG file. It holds one
// picture at a time and leaves it encoded.
type File struct {
	path    string
	options FileOptions
	count   int // pictures read so far

	stills []string     // paths, in order
	times  []frame.Time // of the stills, if the folder gives them

	file   *os.File
	stream *MJPEG
}

// OpenFile opens a recording and checks its first picture.
func OpenFile(path string, options FileOptions) (*File, error) {
	options.FPS = cmp.Or(options.FPS, DefaultFPS)
	if !(options.FPS >= 0.001 && options.FPS <= 1000) {
		return nil, fmt.Errorf("%s: fps is %g; it must be from 0.001 to 1000", path, options.FPS)
	}
	if !options.Rotate.Valid() {
		return nil, fmt.Errorf("%s: rotate is %d; it must be 0, 90, 180 or 270", path, options.Rotate)
	}
	f := &File{path: path, options: options}
	err := f.open()
	if err == nil {
		err = f.checkFirst()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) open() error {
	info, err := os.Stat(f.path)
	switch {
	case err != nil:
		return withPath(f.path, err)
	case info.IsDir():
		if f.stills, err = listPictures(f.path); err != nil {
			return err
		}
		f.stills, f.times, err = readTimes(filepath.Join(f.path, TimesFile), f.stills)
		return err
	case isPicture(f.path) || info.Size() == 0:
		f.stills = []string{f.path}
		return nil
	}
	f.file, err = os.Open(f.path)
	f.stream = NewMJPEG(f.file)
	return withPath(f.path, err)
}

// checkFirst reads a picture and rewinds, so that a wrong file fails at start-up.
func (f *File) checkFirst() error {
	switch err := f.Read(new(frame.Picture)); {
	case errors.Is(err, io.EOF) && f.file != nil:
		return fmt.Errorf("%s: not an MJPEG file, nor named as a JPEG, PNG or PGM picture", f.path)
	case err != nil && f.file != nil: // Most large files hold something like a JPEG's first bytes.
		return fmt.Errorf("%w; is it an MJPEG file?", err)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s: the folder has no JPEG, PNG or PGM pictures", f.path)
	case err != nil:
		return err
	}
	f.count = 0
	if f.file == nil {
		return nil
	}
	f.stream = NewMJPEG(f.file)
	_, err := f.file.Seek(0, io.SeekStart)
	return withPath(f.path, err)
}

// Read fills dst with the next picture, or returns io.EOF after the last.
func (f *File) Read(dst *frame.Picture) (err error) {
	*dst = frame.Picture{Time: frame.Seconds(float64(f.count) / float64(f.options.FPS)), Rotate: f.options.Rotate, Data: dst.Data}
	switch {
	case f.stream != nil:
		dst.Data, err = f.nextInStream(dst.Data)
	case f.count < len(f.stills) && isRaw(f.stills[f.count]):
		err = readRaw(dst, f.stills[f.count])
	case f.count < len(f.stills):
		dst.Data, err = ReadPicture(dst.Data, f.stills[f.count])
	default:
		return io.EOF
	}
	if f.times != nil {
		dst.Time = f.times[f.count]
	}
	f.count++
	return err
}

func (f *File) nextInStream(buffer []byte) ([]byte, error) {
	data, err := f.stream.Next(buffer)
	if err == nil {
		_, err = imagefile.Inspect(data)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s: picture %d: %w", f.path, f.count+1, err)
	}
	return data, err
}

// Close releases the recording.
func (f *File) Close() error {
	file := f.file
	f.file, f.stream, f.stills = nil, nil, nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func (f *File) String() string { return f.path }

// ReadPicture reads a picture file over buffer, which it grows if it must, and
// checks that the picture is whole. Its errors name the file.
func ReadPicture(buffer []byte, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return buffer[:0], withPath(path, err)
	}
	defer file.Close()
	data := bytes.NewBuffer(buffer[:0])
	if _, err = data.ReadFrom(io.LimitReader(file, imagefile.MaxBytes+1)); err == nil {
		_, err = imagefile.Inspect(data.Bytes())
	}
	return data.Bytes(), withPath(path, err)
}

// listPictures returns the paths of a folder's pictures in natural order, so
// that 2.jpg comes before 10.jpg. Hidden files are left out.
func listPictures(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); isPicture(name) && !entry.IsDir() && name[0] != '.' {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	slices.SortStableFunc(paths, compareNaturally)
	return paths, withPath(folder, err)
}

func isPicture(name string) bool {
	return isRaw(name) || slices.Contains([]string{".jpg", ".jpeg", ".png", ".pgm"}, strings.ToLower(filepath.Ext(name)))
}

// compareNaturally orders runs of digits by their value.
func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		order := cmp.Compare(a[0], b[0])
		if len(restA) < len(a) && len(restB) < len(b) {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		} else {
			restA, restB = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}

// withPath puts the file's name before an error, and drops the name of the system call.
func withPath(path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
