package testenv

import (
	"io"
	"net"
	"sync"
	"time"
)

// Wire carries connections to a broker, and can fail as a network does.
type Wire struct {
	listener net.Listener

	mu         sync.Mutex
	conns      []net.Conn
	swallowing bool
	perByte    time.Duration
	budgets    []int
}

// NewWire returns a working wire to a broker.
func NewWire(t TB, broker *Mosquitto) *Wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	w := &Wire{listener: listener}
	t.Cleanup(func() {
		listener.Close()
		w.Cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", broker.Address())
			if err != nil {
				near.Close()
				continue
			}
			w.mu.Lock()
			w.conns = append(w.conns, near, far)
			var upstream io.Reader = near
			if len(w.budgets) > 0 {
				upstream = io.LimitReader(near, int64(w.budgets[len(w.conns)/2%len(w.budgets)]))
			}
			w.mu.Unlock()
			go w.carry(upstream, far)
			go w.carry(far, near)
		}
	}()
	return w
}

// carry never passes on another byte once it has swallowed one, nor the end.
func (w *Wire) carry(from io.Reader, to net.Conn) {
	dead := false
	for buffer := make([]byte, 16<<10); ; {
		n, err := from.Read(buffer)
		w.mu.Lock()
		dead = dead || w.swallowing
		delay := time.Duration(n) * w.perByte
		w.mu.Unlock()
		if time.Sleep(delay); !dead {
			if _, unsent := to.Write(buffer[:n]); err != nil || unsent != nil {
				to.Close()
			}
		}
		if err != nil {
			return
		}
	}
}

// URL returns the near end's address.
func (w *Wire) URL() string { return "tcp://" + w.listener.Addr().String() }

// Cut ends every connection.
func (w *Wire) Cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.conns {
		conn.Close()
	}
	w.conns = nil
}

// CutAfter ends each new connection once it has carried so many bytes to the
// broker, taking the numbers in turn. With none, connections last.
func (w *Wire) CutAfter(bytes ...int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.budgets = bytes
}

// Throttle limits each direction of each connection.
func (w *Wire) Throttle(bytesPerSecond int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.perByte = time.Second / time.Duration(bytesPerSecond)
}

// Swallow makes traffic vanish, with no error at either end. A connection that
// has lost some stays dead.
func (w *Wire) Swallow(on bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.swallowing = on
}
