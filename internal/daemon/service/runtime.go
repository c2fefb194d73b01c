package service

import (
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

const (
	// A booth's heap is mostly fixed buffers, and it makes little garbage. Go's
	// default of 100 would let the heap double.
	gcPercent = 15
	// Each thread that may run Go code keeps half a megabyte of the heap. A booth
	// has work for three: perception, a driver that waits on its bus, and the rest.
	maxProcs = 3
)

// TuneRuntime sets the Go runtime up for a booth's small, steady heap. GOGC and
// GOMAXPROCS in the environment override it.
func TuneRuntime() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) > maxProcs {
		runtime.GOMAXPROCS(maxProcs)
	}
	// With transparent huge pages, a kernel rounds every part of the heap up to
	// 2 MiB. Newer kernels can keep them for the face networks, which ask for them.
	const exceptAdvised = 1 << 1
	if unix.Prctl(unix.PR_SET_THP_DISABLE, 1, exceptAdvised, 0, 0) != nil {
		_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0)
	}
}
