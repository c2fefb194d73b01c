package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func (s *site) signed(booth string, version uint64, content string) message.Desired {
	d := message.Desired{Site: lane.Site, Booth: booth, Name: message.DesiredModel, Version: version, Content: []byte(content)}
	d.Signature = s.key.Sign(d.Signed())
	return d
}

func (s *site) desire(booth string, d message.Desired) {
	s.central.Publish(message.Address{Site: lane.Site, Booth: booth}.NamedTopic(message.KindDesired, message.DesiredModel), true, must(json.Marshal(d)))
}

func (s *site) model() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[message.DesiredModel]
}

func (s *site) awaitModel(want string) {
	testenv.Eventually(s.t, "the model is "+want, func() bool { return s.model() == want })
}

func TestOnlySoundUpdatesAreApplied(t *testing.T) {
	s := newSite(t)
	s.desire("all", s.signed("all", 5, "five"))
	s.awaitModel("five")

	unsigned, altered, renumbered, stranger, otherSite := s.signed("all", 6, "x"), s.signed("all", 7, "x"), s.signed("all", 4, "x"), s.signed("all", 9, "x"), s.signed("all", 10, "x")
	unsigned.Signature, altered.Content, renumbered.Version, otherSite.Site = nil, []byte("y"), 8, "yvr"
	stranger.Signature, otherSite.Signature = signing.Generate().Sign(stranger.Signed()), s.key.Sign(otherSite.Signed())
	for _, c := range []struct {
		update message.Desired
		reason string
	}{
		{unsigned, "Version 6 of the model for all was refused: it is not signed"},
		{altered, "7 of the model for all was refused: the signature does not match"},
		{renumbered, "8 of the model for all was refused: the signature does not match"},
		{stranger, "9 of the model for all was refused: the signature does not match"},
		{otherSite, "signed as the model of yvr/all"},
		{s.signed("lane-2", 11, "x"), "signed as the model of yyc/lane-2"},
		{s.signed("all", 4, "replayed"), "4 of the model for all was refused: the version must be above 5"},
		{s.signed("all", 5, "other content"), "5 of the model for all was refused: the version must be above 5"},
		{s.signed("all", 12, "huge"), "over the memory budget"},
		{s.signed("all", 13, strings.Repeat("x", message.MaxDesiredContent+4096)), "over the limit"},
	} {
		s.desire("all", c.update)
		if s.awaitWarning(message.WarnDesired.Code, c.reason); s.model() != "five" {
			t.Fatal(c.reason, s.model())
		}
	}
	s.central.Await("/status", `"applied":{"booth":"all","version":5}`, `"reason":"the content is over the limit`)

	// The oversized update is still retained, and must not keep the booth off the broker.
	if s.restart(); s.model() != "five" {
		t.Fatal("not restored:", s.model())
	}
	s.cross("a")
	s.flush()
	s.desire("all", s.signed("all", 4, "replayed"))
	s.awaitWarning(message.WarnDesired.Code, "must be above 5")

	s.options.TrustedKeysFile = ""
	s.restart()
	s.desire("all", s.signed("all", 20, "twenty"))
	if s.awaitWarning(message.WarnDesired.Code, "20 of the model for all was refused: no trusted key"); s.model() != "" {
		t.Fatal(s.model())
	}
}

func TestABoothsOwnUpdateWinsUntilWithdrawn(t *testing.T) {
	s := newSite(t)
	s.desire(lane.Booth, s.signed(lane.Booth, 1, "own"))
	s.awaitModel("own")
	s.desire("all", s.signed("all", 7, "site's"))
	testenv.Eventually(t, "the site's is saved", func() bool {
		return len(must(filepath.Glob(filepath.Join(s.options.StateDir, "desired", "model*")))) == 2
	})
	s.central.Publish(lane.NamedTopic(message.KindDesired, message.DesiredModel), true, nil)
	before := s.model()
	if s.restart(); before != "own" || s.model() != "own" {
		t.Fatal(before, s.model())
	}
	s.desire(lane.Booth, s.signed(lane.Booth, 2, ""))
	s.awaitModel("site's")
	s.desire("all", s.signed("all", 8, ""))
	s.awaitModel("")
}

func TestAnUpdateThatCouldNotBeSavedIsSavedWhenItComesAgain(t *testing.T) {
	s := newSite(t)
	obstacle := filepath.Join(s.options.StateDir, "desired")
	check(os.WriteFile(obstacle, nil, 0o600))
	s.desire("all", s.signed("all", 5, "five"))
	s.awaitWarning(message.WarnDesired.Code, "a restart will lose it")
	check(os.Remove(obstacle))
	s.desire("all", s.signed("all", 5, "five"))
	testenv.Eventually(t, "the warning ends", func() bool { return s.warning(message.WarnDesired.Code) == "" })
	s.broker.Stop()
	if s.restart(); s.model() != "five" {
		t.Fatalf("restored %q", s.model())
	}
}

// desk feeds desired state by hand, so that a test fixes the order of events.
type desk struct {
	*booth
	t             *testing.T
	options       Options
	key           signing.PrivateKey
	whileApplying func()
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, options: options(t, ""), key: signing.Generate(), whileApplying: func() {}}
	d.options.TrustedKeysFile = trust(t, d.key)
	d.restart()
	t.Cleanup(func() { d.Close() })
	return d
}

func (d *desk) restart() {
	if d.booth != nil {
		check(d.Close())
	}
	d.booth = must(Open(d.options))
}

func (d *desk) ApplyDesired(ctx context.Context, name string, content []byte) error {
	d.whileApplying()
	return d.booth.ApplyDesired(ctx, name, content)
}

func (d *desk) arrive(key signing.PrivateKey, version uint64, content string) {
	update := message.Desired{Site: lane.Site, Booth: lane.Booth, Name: message.DesiredModel, Version: version, Content: []byte(content)}
	update.Signature = key.Sign(update.Signed())
	d.desired.receive(uplink.Inbound{Topic: message.Topic{Address: lane, Name: update.Name}, Payload: must(json.Marshal(update))})
}

// expect applies what waits, and demands a model and the versions rejected.
func (d *desk) expect(want string) {
	d.t.Helper()
	d.desired.applyWaiting(d.t.Context(), d, func(message.Alert) {})
	got, status := d.running[message.DesiredModel], d.desired.status()[message.DesiredModel]
	for _, r := range status.Rejected {
		got += fmt.Sprint(", not ", r.Version)
	}
	if got != want {
		d.t.Fatalf("got %q, want %q: %+v", got, want, status)
	}
}

func TestTheVerdictOnTheLatestUpdateStands(t *testing.T) {
	d := newDesk(t)
	d.whileApplying = func() { d.arrive(signing.Generate(), 6, "forged") }
	d.arrive(d.key, 5, "five")
	d.expect("five, not 6")
	d.whileApplying = func() {}

	d.arrive(d.key, 7, "huge")
	d.arrive(signing.Generate(), 8, "forged")
	d.expect("five, not 8")

	d.arrive(d.key, 9, "nine")
	d.arrive(d.key, 4, "replayed")
	d.expect("nine, not 4")

	d.arrive(d.key, 11, "huge")
	d.arrive(d.key, 10, "ten")
	d.expect("ten")
}

func TestDamageToASavedUpdateLetsNoOlderOneIn(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"missing": os.Remove,
		"empty":   func(path string) error { return os.Truncate(path, 0) },
		"altered": func(path string) error {
			return os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(`"version":5`), []byte(`"version":1`), 1), 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.arrive(d.key, 5, "five")
			d.expect("five")
			check(damage(d.desired.path(d.desired.slots[0])))
			d.restart()
			d.arrive(d.key, 4, "replayed")
			d.expect(", not 4")
			d.arrive(d.key, 5, "five")
			d.expect("five")
		})
	}
}
