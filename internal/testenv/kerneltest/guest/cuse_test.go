//go:build guest

package guest

import (
	"encoding/binary"
	"errors"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"example.org/edge-agent/drivers/devnode"
)

// serveDevice makes a character device through CUSE, and answers its ioctls.
func serveDevice(t *testing.T, name string, ioctl func(request uint32, argument uintptr) unix.Errno) string {
	load(t, "cuse", "")
	kernel, err := os.OpenFile("/dev/cuse", os.O_RDWR, 0)
	check(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { answerCUSE(kernel, name, ioctl) })
	t.Cleanup(func() { kernel.Close(); serving.Wait() })

	path := "/dev/" + name
	eventually(t, path, func() bool { return exists(path) })
	// The kernel must learn now that the device cannot be polled. Go's runtime
	// would ask without letting the goroutine that answers run.
	node, err := devnode.Open(path)
	check(t, err)
	defer node.Close()
	node.Ready()
	return path
}

func answerCUSE(kernel *os.File, name string, ioctl func(uint32, uintptr) unix.Errno) {
	const opOpen, opRelease, opInterrupt, opIoctl, opInit = 14, 18, 36, 39, 4096
	const major, minor, unrestrictedIoctl, largest = 7, 31, 1, 4096
	le, request := binary.LittleEndian, make([]byte, 4*largest)
	for {
		if _, err := kernel.Read(request); err != nil {
			return
		}
		var errno unix.Errno
		var body []byte
		switch arguments := request[40:]; le.Uint32(request[4:]) {
		case opInit:
			body, _ = binary.Append(nil, le, [18]uint32{major, minor, 0, unrestrictedIoctl, largest, largest})
			body = append(body, "DEVNAME="+name+"\x00"...)
		case opOpen:
			body = make([]byte, 16)
		case opIoctl:
			if errno = ioctl(le.Uint32(arguments[12:]), uintptr(le.Uint64(arguments[16:]))); errno == 0 {
				body = make([]byte, 16)
			}
		case opRelease:
		case opInterrupt:
			continue
		default:
			errno = unix.ENOSYS
		}
		header, _ := binary.Append(nil, le, []int32{int32(16 + len(body)), -int32(errno)})
		_, _ = kernel.Write(append(append(header, request[8:16]...), body...)) // The caller may have gone.
	}
}

// moveMemory copies from or to an address that an ioctl of this process named.
func moveMemory(move func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), data []byte, address uintptr) bool {
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(len(data))
	n, _ := move(os.Getpid(), []unix.Iovec{local}, []unix.RemoteIovec{{Base: address, Len: len(data)}}, 0)
	return n == len(data)
}

func TestInterruptedIoctlIsRepeated(t *testing.T) {
	answers := make(chan unix.Errno, 4)
	for _, errno := range []unix.Errno{unix.EINTR, unix.EINTR, 0, unix.EIO} {
		answers <- errno
	}
	close(answers)
	node, err := devnode.Open(serveDevice(t, "restless", func(uint32, uintptr) unix.Errno { return <-answers }))
	check(t, err)
	defer node.Close()
	if first, second := node.Ioctl('A'<<8, nil), node.Ioctl('A'<<8, nil); first != nil || !errors.Is(second, unix.EIO) {
		t.Errorf("got %v, then %v", first, second)
	}
}
