package testenv

import (
	"io"
	"os"
	"sync"
	"testing"
	"time"
)

// ServeSerial puts an emulated device behind a pseudo-terminal at path, until the
// test ends. The device's Read must not wait.
func ServeSerial(t testing.TB, path string, device io.ReadWriter) {
	const poll = 10 * time.Millisecond
	line := PlugIn(t, path)
	var serving sync.WaitGroup
	t.Cleanup(func() { line.Close(); serving.Wait() })
	serving.Go(func() {
		for data := make([]byte, 4096); line.SetReadDeadline(time.Now().Add(poll)) == nil; {
			n, err := line.Read(data)
			if err != nil && !os.IsTimeout(err) { // Nobody has the port open.
				time.Sleep(poll)
			}
			_, _ = device.Write(data[:n])
			n, _ = device.Read(data)
			_ = line.SetWriteDeadline(time.Now().Add(time.Second))
			_, _ = line.Write(data[:n]) // A real device loses it too, if nobody listens.
		}
	})
}
