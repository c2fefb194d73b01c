package uplink

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"example.org/edge-agent/uplink/message"
)

type recordedConn struct {
	net.Conn
	bytes io.Reader
	sent  *bytes.Buffer
}

func (c recordedConn) Write(p []byte) (int, error) { return c.sent.Write(p) }

func (c recordedConn) Read(p []byte) (int, error) { return c.bytes.Read(p) }

// FuzzPacketFilter demands that paho reads through a packetFilter what it would read without,
// oversized payloads and unknown refusals aside.
//
// Give -fuzztime a count, such as 200000x. With a time, Go 1.26's fuzzer can fail
// at the deadline with no input to blame: https://go.dev/issue/75804.
func FuzzPacketFilter(f *testing.F) {
	var traffic bytes.Buffer
	for qos, size := range []int{message.MaxCommand, message.MaxCommand + 1, 0} {
		p := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
		p.Qos, p.MessageID, p.TopicName, p.Payload = byte(qos), 7, "checkpoint/v1/a/b/cmd", make([]byte, size)
		if p.Write(&traffic) != nil || packets.NewControlPacket(packets.Pingresp).Write(&traffic) != nil {
			f.Fatal("cannot write the seed")
		}
	}
	f.Add(traffic.Bytes())
	f.Add([]byte("\x32\x03\xff\xffa"))
	f.Fuzz(func(t *testing.T, traffic []byte) {
		plain, filtered := bytes.NewReader(traffic), newPacketFilter(recordedConn{bytes: bytes.NewReader(traffic), sent: new(bytes.Buffer)})
		for {
			want, err := packets.ReadPacketWithLimit(plain, 1<<16)
			got, _ := packets.ReadPacketWithLimit(filtered, 1<<16)
			if refusal, ok := want.(*packets.ConnackPacket); err != nil || ok && refusal.ReturnCode > packets.ErrRefusedNotAuthorised {
				return
			}
			if p, ok := want.(*packets.PublishPacket); ok {
				if topic, _ := message.ParseTopic(p.TopicName); len(p.Payload) > sizeLimit(topic.Kind) {
					p.Payload, p.RemainingLength = []byte(tooLarge), p.RemainingLength-len(p.Payload)+len(tooLarge)
				}
			}
			if got == nil || got.String() != want.String() {
				t.Fatalf("got %.200v, want %.200v", got, want)
			}
		}
	})
}

type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	time.Sleep(time.Second)
	return r.Reader.Read(p[:min(len(p), 5000)])
}

func TestALongDownloadKeepsTheBrokerFromHangingUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var traffic, sent bytes.Buffer
		p := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
		p.TopicName, p.Payload = "checkpoint/v1/a/b/desired/model", make([]byte, 1_000_000)
		began, unwritten := time.Now(), p.Write(&traffic)
		if _, err := packets.ReadPacket(newPacketFilter(recordedConn{bytes: slowReader{&traffic}, sent: &sent})); err != nil || unwritten != nil {
			t.Fatal(err, unwritten)
		}
		if pings := strings.Count(sent.String(), pingRequest); time.Duration(pings)*keepAlive < time.Since(began) {
			t.Errorf("%d pings in %v", pings, time.Since(began))
		}
	})
}
