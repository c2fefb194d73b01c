package interfaces

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func encode[M message.Command | message.AdvanceBatch](b *booth, m M) []byte {
	payload, err := json.Marshal(m)
	b.check(err)
	return payload
}

// order returns the exchange of a command for its reply, which must be a yes.
// It first waits, so as to stay under the booth's limit of 20 commands a second.
func (b *booth) order(id string, command []byte) (exchange func()) {
	time.Sleep(time.Second / 20)
	return func() {
		b.central.Publish(lane.Topic(message.KindCommand), false, command)
		if reply := b.await(message.KindReply, id); !bytes.Contains(reply, []byte(`"ok":true`)) {
			b.Fatalf("%s", reply)
		}
	}
}

func (b *booth) ask(c message.Command) (exchange func()) {
	c.ID, c.Expires = rand.Text(), time.Now().Add(time.Minute)
	return b.order(c.ID, encode(b, c))
}

// BenchmarkMQTT gives the median time of each exchange with a central system,
// through Mosquitto on loopback. Those that write include the disk's sync.
func BenchmarkMQTT(b *testing.B) {
	onJournal := func(name string, round func(b *booth, crossings int) func()) {
		atBothSizes(b, name, 300, "crossings", func(d workdir, size int) {
			d.journal(size)
			b := d.startBooth("")
			b.call("PUT", "/v1/time", fmt.Sprintf(`{"time": %q}`, time.Now().Format(time.RFC3339)))
			b.measure(func() func() { return round(b, size) })
		})
	}
	onJournal("summary", func(b *booth, _ int) func() {
		crossing := b.begin()
		return func() {
			b.end(crossing)
			b.await(message.KindSummary, crossing)
		}
	})
	onJournal("decide", func(b *booth, _ int) func() {
		return b.ask(message.Command{Type: message.Decide, Crossing: b.cross(), Officer: "17", Decision: message.Cleared})
	})
	onJournal("explain", func(b *booth, _ int) func() {
		return b.ask(message.Command{Type: message.Explain, Crossing: b.cross()})
	})
	onJournal("manual", func(b *booth, _ int) func() {
		b.ask(message.Command{Type: message.Resume})()
		return b.ask(message.Command{Type: message.GoManual})
	})
	onJournal("erase", func(b *booth, _ int) func() {
		crossing := b.begin()
		b.call("POST", "/v1/crossings/"+crossing+"/document", b.document(nil))
		b.cross() // It ends the first, unless the document has.
		reference := b.run("edge-agent reference --key reference.key UTO L898902C3 740812")
		signed := []byte(b.run("edge-agent sign erase %s --key site.key --site yyc --booth lane-1", reference))
		var erase message.Command
		b.check(json.Unmarshal(signed, &erase))
		return b.order(erase.ID, signed)
	})
	onJournal("watch --from-start", func(b *booth, crossings int) func() {
		time.Sleep(time.Second / 20)
		return func() {
			b.run("edge-agent watch --json --from-start --count %d --broker %s", crossings, b.broker.URL())
		}
	})
	atBothSizes(b, "desired model", 0, "", func(d workdir, _ int) {
		b, version := d.startBooth(""), 0
		boothModel(d, 0)
		b.measure(func() func() {
			version++
			update := b.run("edge-agent sign desired model model.yaml --key site.key --site yyc --version %d", version)
			return func() {
				b.central.Publish(lane.All().NamedTopic(message.KindDesired, message.DesiredModel), true, []byte(update))
				b.await(message.KindAlert, fmt.Sprintf("Version %d of the model", version))
			}
		})
	})
	atBothSizes(b, "advance information", 300, "travellers", func(d workdir, size int) {
		b, batch := d.startBooth(""), message.AdvanceBatch{}
		for i := range size + 1 {
			reference := message.Reference(nil, "UTO", strconv.Itoa(i), "740812")
			batch.Entries = append(batch.Entries, message.AdvanceEntry{Reference: reference, Expires: time.Now().Add(time.Hour), Level: message.AdvanceCleared})
		}
		b.measure(func() func() {
			// Its size alternates, so that the metrics show when it has been taken.
			batch.Version++
			batch.Entries = batch.Entries[:size+int(batch.Version%2)]
			payload, taken := encode(b, batch), fmt.Appendf(nil, "advance_entries %d\n", len(batch.Entries))
			return func() {
				b.central.Publish(lane.All().NamedTopic(message.KindAdvance, "AC123"), true, payload)
				testenv.Eventually(b, "the batch is taken", func() bool { return bytes.Contains(b.call("GET", "/metrics", ""), taken) })
			}
		})
	})
}
