package testenv

import (
	"io"
	"net"
	"sync"
	"testing"
	"time"
)

// Proxy is a TCP proxy to a broker that injects network faults.
type Proxy struct {
	listener net.Listener

	mu       sync.Mutex
	conns    []net.Conn
	dropping bool
	perByte  time.Duration
	budgets  []int
}

// NewProxy returns a working proxy to a broker.
func NewProxy(t testing.TB, broker *Mosquitto) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{listener: listener}
	t.Cleanup(func() {
		listener.Close()
		p.Cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", broker.Address())
			if err != nil {
				near.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, near, far)
			var upstream io.Reader = near
			if len(p.budgets) > 0 {
				upstream = io.LimitReader(near, int64(p.budgets[len(p.conns)/2%len(p.budgets)]))
			}
			p.mu.Unlock()
			go p.forward(upstream, far)
			go p.forward(far, near)
		}
	}()
	return p
}

// forward never passes on another byte once it has dropped one, nor the end.
func (p *Proxy) forward(from io.Reader, to net.Conn) {
	dead := false
	for buffer := make([]byte, 16<<10); ; {
		n, err := from.Read(buffer)
		p.mu.Lock()
		dead = dead || p.dropping
		delay := time.Duration(n) * p.perByte
		p.mu.Unlock()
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

// URL returns the proxy's address.
func (p *Proxy) URL() string { return "tcp://" + p.listener.Addr().String() }

// Cut ends every connection.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
}

// CutAfter ends each new connection once it has carried so many bytes to the
// broker, taking the numbers in turn. With none, connections last.
func (p *Proxy) CutAfter(bytes ...int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.budgets = bytes
}

// Throttle limits each direction of each connection.
func (p *Proxy) Throttle(bytesPerSecond int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.perByte = time.Second / time.Duration(bytesPerSecond)
}

// Blackhole makes traffic vanish, with no error at either end. A connection that
// has lost some stays dead.
func (p *Proxy) Blackhole(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropping = on
}
