package journal

import (
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"example.org/edge-agent/internal/common/durable"
)

// File is what a journal needs of the files that it writes in place.
type File interface {
	io.WriterAt
	io.Closer
	Sync() error
	Truncate(size int64) error
}

// allocation is how far ahead a segment's blocks are set aside. One at a time,
// each would cost the flash a write of the file system's bitmaps.
const allocation = 256 << 10

// dataFile is a file that avoids writes of metadata, which wear the flash.
type dataFile struct {
	*os.File
	volatile  bool
	grows     bool
	allocated int64
}

func (f *dataFile) WriteAt(data []byte, offset int64) (int, error) {
	if f.grows && !f.volatile && offset+int64(len(data)) > f.allocated {
		_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, allocation) // The write works without.
		f.allocated = offset + allocation
	}
	return f.File.WriteAt(data, offset)
}

// Truncate also gives back what was set aside.
func (f *dataFile) Truncate(size int64) error {
	f.allocated = 0
	return f.File.Truncate(size)
}

// Sync leaves out timestamps.
func (f *dataFile) Sync() error {
	if f.volatile {
		return nil
	}
	return os.NewSyscallError("sync "+f.Name(), unix.Fdatasync(int(f.Fd())))
}

// folder opens, syncs and replaces a journal's files, as [Options] ask.
type folder struct {
	dir      string
	volatile bool
	wrap     func(File) File
}

func (d folder) open(path string) (File, error) {
	opened, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	file := &dataFile{File: opened, volatile: d.volatile, grows: strings.HasSuffix(path, segmentSuffix)}
	if d.wrap != nil {
		return d.wrap(file), nil
	}
	return file, nil
}

func (d folder) syncDir() error {
	if d.volatile {
		return nil
	}
	return durable.SyncDir(d.dir)
}

func (d folder) replace(path string, content []byte) error {
	if d.volatile {
		return os.WriteFile(path, content, 0o600)
	}
	return durable.WriteFile(path, content)
}
