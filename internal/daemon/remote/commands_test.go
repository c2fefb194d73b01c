package remote

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func (s *site) soon() time.Time { return s.board.Wall().Add(time.Hour) }

// ask sends a payload, and returns the next reply.
func (s *site) ask(to message.Address, payload []byte) (reply message.Reply) {
	s.awaitConnection()
	before := len(s.central.Messages("/reply"))
	s.central.Publish(to.Topic(message.KindCommand), false, payload)
	testenv.Eventually(s.t, "a reply comes", func() bool { return len(s.central.Messages("/reply")) > before })
	check(json.Unmarshal(s.central.Messages("/reply")[before].Payload, &reply))
	return reply
}

func (s *site) command(c message.Command, want message.Refusal) message.Reply {
	s.t.Helper()
	if c.Expires.IsZero() {
		c.Expires = s.soon()
	}
	reply := s.ask(lane, must(json.Marshal(c)))
	if reply.ID != c.ID || reply.Code != want || reply.OK != (want == "") {
		s.t.Fatalf("%+v got %+v", c, reply)
	}
	return reply
}

func TestCommandsAreSafeToReceiveTwice(t *testing.T) {
	s := newSite(t)
	s.cross("a")
	commands := []message.Command{
		{ID: "1", Type: message.Decide, Crossing: "a", Officer: "17", Decision: message.Cleared},
		{ID: "2", Type: message.GoManual, Why: "drill"},
		{ID: "3", Type: message.Resume},
	}
	for round := range 3 {
		for _, c := range commands {
			if reply := s.command(c, ""); reply.Duplicate != (round > 0) {
				t.Fatalf("round %d: %+v", round, reply)
			}
		}
		if round == 1 {
			if !slices.Equal(s.calls, []string{"manual true drill", "manual false "}) {
				t.Fatal(s.calls)
			}
			s.restart()
		}
	}
	reply := s.command(message.Command{ID: "4", Type: message.Explain, Crossing: "a"}, "")
	if len(s.calls) > 0 || len(reply.Records) != 2 || string(reply.Explanation) != `{"evidence_bytes":13}` {
		t.Fatalf("%q, %+v", s.calls, reply)
	}
}

func TestBadCommandsAreRefused(t *testing.T) {
	s := newSite(t)
	expires := `"expires":"` + s.soon().Format(time.RFC3339) + `"`
	for payload, want := range map[string]message.Refusal{
		`{"id":"1","type":"manual"`:                                   message.RefusedMalformed,
		`{"id":"1","type":"manual"}`:                                  message.RefusedMalformed,
		`{"type":"manual",` + expires + `}`:                           message.RefusedMalformed,
		`{"id":"1","type":"reboot",` + expires + `}`:                  message.RefusedMalformed,
		`{"id":"1","type":"manual","whi":"x",` + expires + `}`:        message.RefusedMalformed,
		strings.Repeat("[", message.MaxCommand):                       message.RefusedMalformed,
		strings.Repeat(" ", message.MaxCommand+1):                     message.RefusedTooLarge,
		strings.Repeat(" ", 2<<20):                                    message.RefusedTooLarge,
		`{"id":"1","type":"manual","expires":"2020-01-01T00:00:00Z"}`: message.RefusedExpired,
		`{"id":"1","type":"explain","crossing":"x",` + expires + `}`:  message.RefusedNotFound,
	} {
		if reply := s.ask(lane.All(), []byte(payload)); reply.OK || reply.Code != want {
			t.Errorf("%.60s got %+v", payload, reply)
		}
	}
	if connections := s.link.Condition().Connections; connections != 1 {
		t.Errorf("%d connections", connections)
	}

	s.stop()
	s.central.Publish(lane.Topic(message.KindCommand), true, []byte(`{"id":"old","type":"manual",`+expires+`}`))
	s.board.Step(-50 * year)
	s.restart()
	s.central.Await("/reply", `"id":"old"`, `"code":"retained"`)
	later := s.Now().Time.Add(time.Hour)
	s.command(message.Command{ID: "2", Type: message.Resume, Expires: later}, message.RefusedClock)
	s.command(message.Command{ID: "3", Type: message.GoManual, Expires: later}, "")
	check(s.journal.Clock().Set(time.Now()))
	s.command(message.Command{ID: "2", Type: message.Resume, Expires: later}, "")
}

func TestOnlyASignedCommandErases(t *testing.T) {
	s := newSite(t)
	erase := message.Command{ID: "e", Type: message.Erase, Expires: s.soon(), Reference: message.Hash{7}}
	visit := summary("a")
	visit.Reference = erase.Reference.String()
	must(s.journal.AppendSummary(visit, message.Evidence{}))
	s.flush()
	s.command(erase, message.RefusedSignature)
	erase.Signature = s.key.Sign(erase.Signed(message.Address{Site: lane.Site, Booth: "lane-2"}))
	s.command(erase, message.RefusedSignature)
	erase.Signature = s.key.Sign(erase.Signed(lane))
	prolonged := erase
	prolonged.Expires = erase.Expires.Add(time.Hour)
	s.command(prolonged, message.RefusedSignature)
	if reply := s.command(erase, ""); !slices.Equal(reply.Erased, []uint64{1}) {
		t.Fatalf("%+v", reply)
	}
	s.command(message.Command{ID: "x", Type: message.Explain, Crossing: "a"}, message.RefusedNotFound)
	s.command(message.Command{ID: "r", Type: message.Resend, From: 1, To: 1}, "")
	s.central.Await("/alert", `"seq":1,`, `"code":"tombstone"`)

	must(s.journal.AppendSummary(visit, message.Evidence{}))
	if reply := s.command(erase, ""); !reply.Duplicate || len(must(s.Latest(9))) != 1 {
		t.Fatalf("a replay erased a later visit: %+v", reply)
	}
}

func TestNoErasureCanBeReplayed(t *testing.T) {
	o, key := options(t, ""), signing.Generate()
	o.Volatile, o.TrustedKeysFile = true, trust(t, key)
	expires := time.Now().Add(time.Hour)
	erase := message.Command{ID: "e", Type: message.Erase, Expires: expires, Reference: message.Hash{7}}
	erase.Signature = key.Sign(erase.Signed(lane))
	run := func(c *booth, command message.Command) message.Reply {
		check(c.journal.Clock().Set(time.Now()))
		return c.execute(t.Context(), lane, command)
	}
	c := must(Open(o))
	defer func() { c.Close() }()
	// An unsigned command cannot take an erasure's id away.
	run(c, message.Command{ID: "e", Type: message.Resume, Expires: expires})
	if reply := run(c, erase); !reply.OK || reply.Duplicate {
		t.Fatalf("%+v", reply)
	}
	for i := range rememberedCommands {
		run(c, message.Command{ID: fmt.Sprint(i), Type: message.Resume, Expires: expires})
	}
	for _, lost := range []bool{false, true} {
		if check(c.Close()); lost {
			check(os.Remove(c.erasures.path))
		}
		c = must(Open(o))
		if reply := run(c, erase); !reply.Duplicate {
			t.Fatalf("file lost %t: %+v", lost, reply)
		}
	}

	// A full list forgets the one that expires first, and then refuses it.
	erase.ID = "first"
	erase.Signature = key.Sign(erase.Signed(lane))
	for i := range rememberedCommands {
		c.erasures.saved.Expiries[fmt.Sprint(i)] = expires.Unix() + 1
	}
	if first, again := run(c, erase), run(c, erase); !first.OK || again.Code != message.RefusedExpired || len(c.erasures.saved.Expiries) != rememberedCommands {
		t.Fatalf("%+v, %+v", first, again)
	}
}
