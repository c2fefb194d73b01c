package soak

import (
	"io/fs"
	"sync/atomic"
	"syscall"
	"time"

	"example.org/edge-agent/internal/daemon/journal"
)

// diskFault is how a card fails.
type diskFault = int32

const (
	soundDisk   diskFault = iota
	fullDisk              // no file can grow by more than a few bytes
	failedWrite           // nothing is written
	failedSync            // writes arrive, but are not vouched for
	readOnly              // nothing can be changed, not even undone
)

// disk lies under the journal's segments and mark.
type disk struct {
	fault    atomic.Int32
	detached atomic.Bool // from an agent that has been killed
}

func (d *disk) sound() bool { return d.fault.Load() == soundDisk }

func (d *disk) wrap(file journal.File) journal.File { return diskFile{file, d} }

// refusal returns the error of an operation that the given fault also spoils.
func (d *disk) refusal(spoiler diskFault) error {
	switch fault := d.fault.Load(); {
	case fault == readOnly || d.detached.Load():
		return syscall.EROFS
	case fault == spoiler:
		return syscall.EIO
	}
	return nil
}

type diskFile struct {
	journal.File
	disk *disk
}

func (f diskFile) WriteAt(data []byte, at int64) (int, error) {
	if err := f.disk.refusal(failedWrite); err != nil {
		return 0, err
	}
	if f.disk.fault.Load() != fullDisk {
		return f.File.WriteAt(data, at)
	}
	info, err := f.File.(interface{ Stat() (fs.FileInfo, error) }).Stat()
	if err != nil {
		return 0, err
	}
	const lastBytes = 100
	room := min(max(info.Size()+lastBytes-at, 0), int64(len(data)))
	n, err := f.File.WriteAt(data[:room], at)
	if err == nil && n < len(data) {
		err = syscall.ENOSPC
	}
	return n, err
}

func (f diskFile) Sync() error {
	if err := f.disk.refusal(failedSync); err != nil {
		return err
	}
	return f.File.Sync()
}

func (f diskFile) Truncate(size int64) error {
	if err := f.disk.refusal(readOnly); err != nil {
		return err
	}
	return f.File.Truncate(size)
}

// boardClock is the machine's, until it is put wrong.
type boardClock struct {
	started time.Time
	wrongBy atomic.Int64
	adrift  atomic.Bool // with no time server, and no battery
}

func (c *boardClock) set(wrongBy time.Duration, adrift bool) {
	// A reader between the stores must not take a wild time for a synchronised one.
	c.adrift.Store(true)
	c.wrongBy.Store(int64(wrongBy))
	c.adrift.Store(adrift)
}

func (c *boardClock) Wall() time.Time {
	return time.Now().Round(0).Add(time.Duration(c.wrongBy.Load()))
}

func (c *boardClock) Elapsed() time.Duration { return time.Since(c.started) }
func (c *boardClock) Synchronised() bool     { return !c.adrift.Load() }
func (c *boardClock) KeepsTime() bool        { return !c.adrift.Load() }
