package remote

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

const year = 365 * 24 * time.Hour

func secureBroker(t *testing.T, life time.Duration) *testenv.SecureMosquitto {
	return testenv.StartSecureMosquitto(t, "../../../configs/mosquitto", life)
}

func secureOptions(t *testing.T, broker *testenv.SecureMosquitto, login *testenv.Certificate) Options {
	o := options(t, broker.URL())
	o.Broker.CAFile, o.Broker.CertFile, o.Broker.KeyFile = broker.Authority.CertFile, login.CertFile, login.KeyFile
	return o
}

func TestBadCertificatesAreRefusedUntilRenewed(t *testing.T) {
	t.Parallel()
	broker, stranger := secureBroker(t, year), testenv.NewAuthority(t)
	central := broker.Subscribe("central")
	for cause, spoil := range map[string]func(Options){
		"unknown authority":          func(o Options) { check(os.Rename(testenv.NewAuthority(t).CertFile, o.Broker.CAFile)) },
		"client certificate expired": func(o Options) { install(broker.Authority.Issue(lane.Booth, -time.Hour), o) },
		"cannot log in":              func(o Options) { install(stranger.Issue(lane.Booth, year), o) },
		"does not match":             func(o Options) { check(os.Rename(stranger.Issue("", year).KeyFile, o.Broker.KeyFile)) },
	} {
		o := secureOptions(t, broker, broker.Authority.Issue(lane.Booth, year))
		o.Broker.CAFile = filepath.Join(t.TempDir(), "ca.pem")
		trust := func() { check(os.WriteFile(o.Broker.CAFile, must(os.ReadFile(broker.Authority.CertFile)), 0o600)) }
		trust()
		spoil(o)
		b := start(t, o)
		b.cross("a")
		b.awaitWarning(message.WarnUnreachable.Code, cause)
		if b.Ready() != nil || b.Status().Delivered != 0 {
			t.Fatal(cause, b.Ready(), b.Status())
		}
		trust()
		install(broker.Authority.Issue(lane.Booth, year), o)
		b.awaitAll(central)
		b.stop()
	}
}

func install(c *testenv.Certificate, o Options) {
	check(os.Rename(c.CertFile, o.Broker.CertFile))
	check(os.Rename(c.KeyFile, o.Broker.KeyFile))
}

func TestABoardThatBootsIn1970(t *testing.T) {
	t.Parallel()
	for life, wantRefusal := range map[time.Duration]bool{year: false, -time.Hour: true} {
		broker, board := secureBroker(t, life), testenv.NewBoardClock()
		o := secureOptions(t, broker, broker.Authority.Issue(lane.Booth, 24*time.Hour))
		if o.System = board; wantRefusal {
			// A floor past the certificate's end settles that it has expired.
			board.Step(time.Since(board.Wall()))
			check(must(Open(o)).Close())
		}
		board.Step(-time.Duration(board.Wall().UnixNano()))
		b := start(t, o)
		if header := b.cross("a"); header.Clock || b.warning(message.WarnClock.Code) == "" {
			t.Fatal(header, b.Health())
		}
		if wantRefusal {
			b.awaitWarning(message.WarnUnreachable.Code, "certificate has expired")
			b.awaitWarning(message.WarnCertificate.Code, "runs out")
		} else {
			b.flush()
		}
	}
}

func TestTheACLConfinesEachBooth(t *testing.T) {
	t.Parallel()
	broker := secureBroker(t, year)
	central, neighbour := broker.Subscribe("central"), broker.Subscribe("lane-2")
	b := start(t, secureOptions(t, broker, broker.Authority.Issue(lane.Booth, year)))
	b.cross("a")
	b.awaitAll(central)
	own := message.Address{Site: lane.Site, Booth: "lane-2"}
	for _, topic := range []string{
		lane.Topic(message.KindSummary), lane.Topic(message.KindStatus), lane.Topic(message.KindCommand), own.Topic(message.KindCommand),
		lane.All().Topic(message.KindCommand), lane.All().Topic(message.KindAdvance), lane.All().NamedTopic(message.KindDesired, "model"),
	} {
		neighbour.Publish(topic, false, []byte("forbidden"))
	}
	central.Publish(lane.Topic(message.KindSummary), false, []byte("forbidden"))
	neighbour.Publish(own.Topic(message.KindAlert), false, []byte("last"))
	central.Await("/alert", "last")
	neighbour.Await("/alert", "last")
	for _, m := range central.Messages("") {
		if string(m.Payload) == "forbidden" {
			t.Error("the broker passed on", m.Topic)
		}
	}
	if got := neighbour.Messages(""); len(got) != 1 {
		t.Errorf("the neighbour read %q", got)
	}
}

func TestABrokerThatDiscardsIsNoticed(t *testing.T) {
	t.Parallel()
	broker := secureBroker(t, year)
	acl := must(os.ReadFile(broker.ACLFile))
	check(os.WriteFile(broker.ACLFile, bytes.Replace(acl, []byte("readwrite checkpoint/v1/yyc/%u/outcome"), []byte("read checkpoint/v1/yyc/%u/outcome"), 1), 0o600))
	broker.Restart()
	central := broker.Subscribe("central")
	o := secureOptions(t, broker, broker.Authority.Issue(lane.Booth, year))
	o.Broker.Timeout = time.Second
	b := start(t, o)
	b.cross("a")
	must(b.journal.AppendOutcome(message.Outcome{Crossing: "a"}, message.Evidence{}))
	b.cross("b")
	// A busy site's advance information must not excuse the missing echo for ever.
	testenv.Eventually(t, "the discards are noticed", func() bool {
		central.Publish(lane.All().NamedTopic(message.KindAdvance, "AC1"), true, []byte(`{"version":1}`))
		return b.Status().Delivered > 0 && b.warning(message.WarnDiscards.Code) != ""
	})
	central.Await("/health", message.WarnDiscards.Code)
	if err := b.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "ACL") || b.Status().Delivered != 1 {
		t.Fatal(err, b.Status())
	}
	check(os.WriteFile(broker.ACLFile, acl, 0o600))
	broker.Reload()
	central.Await("/alert", message.WarnDiscards.Code)
	b.awaitAll(central)
	if text := b.warning(message.WarnDiscards.Code); text != "" {
		t.Fatal(text)
	}
}

func TestAPasswordIsReadFromItsFileAndNeverShown(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	passwords, passwordFile := filepath.Join(dir, "passwords"), filepath.Join(dir, "password")
	check(exec.Command(testenv.Program(t, "mosquitto_passwd"), "-b", "-c", passwords, lane.Booth, "0123 right").Run())
	check(os.WriteFile(passwordFile, []byte("0123 wrong"), 0o600))
	o := options(t, testenv.StartMosquitto(t, "password_file "+passwords).URL())
	var log bytes.Buffer
	o.Broker.Username, o.Broker.PasswordFile, o.Log = lane.Booth, passwordFile, slog.New(slog.NewTextHandler(&log, nil))
	b := start(t, o)
	b.cross("a")
	b.awaitWarning(message.WarnUnreachable.Code, "not Authorized")
	shown := fmt.Sprint(b.Health().Warnings)
	check(os.WriteFile(passwordFile, []byte("\ufeff0123 right\r\n"), 0o600))
	b.flush()
	b.stop()
	o.Broker.Password = "0123 inline"
	if shown += fmt.Sprintf("%s %+v %#v", &log, o.Broker, o.Broker); strings.Contains(shown, "0123 ") {
		t.Fatal(shown)
	}
}
