package uplink

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"example.org/edge-agent/uplink/message"
)

const (
	maxMessage = 2 << 20
	maxPacket  = maxMessage + 1<<17 // with the longest topic
	// tooLarge stands in for a payload that was left unread. It is not JSON.
	tooLarge    = "\x00too large"
	pingRequest = "\xc0\x00"
)

// sizeLimit returns the largest payload of a kind that is read.
func sizeLimit(kind message.Kind) int {
	switch kind {
	case message.KindCommand:
		return message.MaxCommand
	case message.KindDesired:
		return message.MaxDesired
	case message.KindAdvance:
		return message.MaxAdvance
	}
	return maxMessage
}

// packetFilter is the connection as paho sees it. It buffers what paho would read a
// byte at a time, and skips oversized payloads as they stream past. Paho can
// only read them whole or hang up, and a retained one would then end every
// connection.
type packetFilter struct {
	net.Conn
	in      *bufio.Reader
	head    []byte // the start of the current packet, as paho is to see it
	scratch []byte
	topic   []byte // as it is in the packet, with the id that follows
	rest    int    // of the current packet, passed on untouched

	isDownload bool // the current packet is desired state or advance information
	retained   bool // and was published before the subscription
	// downloading is set whenever a part of such a packet arrives. On a slow
	// link, the broker's answers can wait behind them for minutes.
	downloading atomic.Bool
	// catchingUp is set likewise by retained ones only, which come to an end.
	catchingUp atomic.Bool
	pinged     time.Time
}

func (f *packetFilter) noteDownload() {
	if !f.isDownload {
		return
	}
	if f.downloading.Store(true); f.retained {
		f.catchingUp.Store(true)
	}
	// Paho sends no ping while the answer to its last waits behind the download,
	// and the broker would hang up on a silent client.
	if time.Since(f.pinged) >= keepAlive/2 {
		f.pinged = time.Now()
		_, _ = f.Write([]byte(pingRequest)) // Reading will find a broken link too.
	}
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

func newPacketFilter(conn net.Conn) *packetFilter {
	f := &packetFilter{Conn: conn, pinged: time.Now()}
	f.in = bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		f.noteDownload()
		return conn.Read(p)
	}), 16<<10)
	return f
}

func (f *packetFilter) Read(p []byte) (int, error) {
	if len(f.head) == 0 && f.rest == 0 {
		if err := f.nextPacket(); err != nil {
			return 0, err
		}
	}
	if len(f.head) > 0 {
		n := copy(p, f.head)
		f.head = f.head[n:]
		return n, nil
	}
	n, err := f.in.Read(p[:min(len(p), f.rest)])
	f.rest -= n
	return n, err
}

func (f *packetFilter) nextPacket() error {
	const connackType, publishType, longestPacket = 2, 3, 1<<28 - 1
	f.isDownload, f.topic = false, f.topic[:0]
	first, err := f.in.ReadByte()
	if err != nil {
		return err
	}
	length, err := binary.ReadUvarint(f.in)
	if err != nil {
		return err
	}
	if length > longestPacket {
		return errors.New("the broker sent a malformed packet length")
	}
	switch f.rest = int(length); first >> 4 {
	case connackType:
		err = f.screenConnack()
	case publishType:
		err = f.screenPublish(first)
	}
	if err != nil {
		return err
	}
	f.scratch = append(binary.AppendUvarint(append(f.scratch[:0], first), uint64(len(f.topic)+f.rest)), f.topic...)
	f.head = f.scratch
	return nil
}

// screenConnack fails on a refusal that MQTT 3.1.1 does not define, such as one
// of MQTT 5. Paho would close the socket and report success.
func (f *packetFilter) screenConnack() error {
	const lastRefusal = 5
	body, err := f.in.Peek(min(f.rest, 2))
	if len(body) == 2 && body[1] > lastRefusal {
		return fmt.Errorf("the broker refused with the code %#x; it must speak MQTT 3.1.1", body[1])
	}
	return err
}

// screenPublish reads a message's topic, and replaces its payload if that is too
// large.
func (f *packetFilter) screenPublish(first byte) error {
	const qosBits, retainBit = 0b110, 0b001
	prefix, err := f.in.Peek(2)
	if err != nil {
		return err
	}
	topicEnd := 2 + int(binary.BigEndian.Uint16(prefix))
	size := topicEnd
	if first&qosBits != 0 {
		size += 2
	}
	if f.rest -= size; f.rest < 0 {
		return errors.New("the broker sent a topic longer than its packet")
	}
	f.topic = slices.Grow(f.topic, size)[:size]
	if _, err := io.ReadFull(f.in, f.topic); err != nil {
		return err
	}
	topic, _ := message.ParseTopic(string(f.topic[2:topicEnd]))
	f.isDownload, f.retained = topic.Kind == message.KindDesired || topic.Kind == message.KindAdvance, first&retainBit != 0
	f.noteDownload()
	if f.rest > sizeLimit(topic.Kind) {
		_, err = f.in.Discard(f.rest)
		f.rest, f.topic = 0, append(f.topic, tooLarge...)
	}
	return err
}
