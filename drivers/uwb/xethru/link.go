package xethru

import (
	"errors"
	"fmt"
	"time"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/drivers/uwb/xethru/protocol"
	"example.org/edge-agent/frame"
)

const answerTimeout = time.Second

// link is a conversation with a module. An acknowledgement does not name its
// command, so only one is ever outstanding.
type link struct {
	port     drivers.Port
	clock    drivers.Clock
	splitter protocol.Splitter
	buffer   [4096]byte
	unread   []byte
	arrival  frame.Time // of the bytes in buffer
	heard    bool       // bytes have come since the last timeout or good frame
}

// receive returns the next payload, which is valid until the next call.
func (l *link) receive(deadline frame.Time) ([]byte, error) {
	for {
		var payload []byte
		if payload, l.unread = l.splitter.Next(l.unread); payload != nil {
			return payload, nil
		}
		if l.clock.Now() > deadline {
			return nil, l.timeout()
		}
		n, err := l.port.Read(l.buffer[:])
		if err != nil {
			return nil, err
		}
		l.unread, l.arrival, l.heard = l.buffer[:n], l.clock.Now(), l.heard || n > 0
	}
}

func (l *link) timeout() error {
	l.splitter = protocol.Splitter{} // It may be waiting out a false length.
	if l.heard {
		l.heard = false
		return fmt.Errorf("%w: bytes come, but not the packet that is due", drivers.ErrGarbled)
	}
	return drivers.ErrSilent
}

func (l *link) send(command protocol.Command) error {
	_, err := l.port.Write(protocol.AppendPacket(nil, command.AppendTo(nil)))
	return err
}

// ask sends a command and waits for an answer of type M, past any frames and
// messages of other types.
func ask[M protocol.Message](l *link, command protocol.Command) (answer M, err error) {
	l.heard = false
	err = l.send(command)
	for deadline := l.clock.Now().Add(answerTimeout); err == nil; {
		var payload []byte
		if payload, err = l.receive(deadline); err != nil {
			break
		}
		message, _ := protocol.Parse(payload)
		if wanted, ok := message.(M); ok {
			return wanted, nil
		}
		// A refusal that comes before the first pong is meant for an earlier program.
		if refusal, ok := message.(protocol.Refusal); ok && command.Op != protocol.Ping {
			err = fmt.Errorf("%w: %w", drivers.ErrWrongDevice, refusal)
		}
	}
	return answer, fmt.Errorf("command % X: %w", command.AppendTo(nil), err)
}

// order sends commands in turn, each once the last is acknowledged.
func (l *link) order(commands ...protocol.Command) error {
	for _, command := range commands {
		if _, err := ask[protocol.Ack](l, command); err != nil {
			return err
		}
	}
	return nil
}

// handshake pings until the module is ready. Joining a stream in mid-packet can
// swallow an answer, so one lost ping is no failure.
func (l *link) handshake() error {
	for tries, lost := 0, 0; tries < 20; tries++ {
		switch pong, err := ask[protocol.Pong](l, protocol.Command{Op: protocol.Ping}); {
		case err != nil:
			if lost++; lost == 2 || errors.Is(err, drivers.ErrUnplugged) {
				return err
			}
		case pong == protocol.Ready:
			return nil
		case pong == protocol.SafeMode:
			return errors.New("the module is in safe mode after repeated crashes; cut its power")
		default:
			l.clock.Sleep(200 * time.Millisecond)
		}
	}
	return fmt.Errorf("%w: the module does not become ready", drivers.ErrSilent)
}
