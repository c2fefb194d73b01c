package fleet

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/reasoner/csvfile"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func read(elem ...string) string { return string(must(os.ReadFile(filepath.Join(elem...)))) }

func write(dir, name, content string) {
	check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func list(dir string) string {
	var names []string
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

// secret is not text, and has what a change of line ends would spoil.
const secret = "\xff\x00 a reference key \r\n\n--- # files\n"

func kitOf(t testing.TB, booth string) string {
	dir := t.TempDir()
	write(dir, "secret.key", secret)
	write(dir, "shared.yaml", "site: yyc\nbroker: {url: 'tls://127.0.0.1'}\nreference_key_file: secret.key\n")
	lanes := must(Plan(must(csvfile.Parse("lanes.csv", []byte("booth\n"+booth))), filepath.Join(dir, "shared.yaml")))
	return string(must(lanes[0].Kit.Marshal()))
}

func newBoard(t *testing.T, kit string) *Board {
	b := &Board{BootDir: t.TempDir(), ConfigDir: t.TempDir(), StateDir: t.TempDir(), Hardware: "card-1"}
	b.Check = func(cfg *config.Config) error { return cfg.Broker.CheckFiles() }
	write(b.BootDir, KitFile, kit)
	must(b.Provision())
	return b
}

// useJournal gives a board a journal with undelivered records.
func useJournal(b *Board) *journal.Log {
	check(os.CopyFS(journal.DirIn(b.StateDir), os.DirFS("../../daemon/journal/testdata/format1")))
	return must(journal.Inspect(journal.DirIn(b.StateDir)))
}

func TestAKitBecomesAConfigAKeyAndARequest(t *testing.T) {
	kit := kitOf(t, "0123")
	for name, saved := range map[string]string{"clean": kit, "windows": "\ufeff" + strings.ReplaceAll(kit, "\n", "\r\n")} {
		b := newBoard(t, saved)
		if cfg := must(b.loadConfig()); cfg.Booth != "0123" || read(cfg.ReferenceKeyFile) != secret {
			t.Errorf("%s: booth %s, key %q", name, cfg.Booth, read(cfg.ReferenceKeyFile))
		}
		if got := list(b.BootDir); got != "0123.csr edge-agent.log" {
			t.Errorf("%s: the boot partition holds %s", name, got)
		}
		key := read(b.ConfigDir, keyFile)
		write(b.BootDir, KitFile+".txt", saved)
		if events := must(b.Provision()); len(events) != 2 || read(b.ConfigDir, keyFile) != key {
			t.Errorf("%s: the same kit again gave %q, or a new key", name, events)
		}
	}
}

func TestABadKitChangesNothing(t *testing.T) {
	b := newBoard(t, kitOf(t, "lane-1"))
	before := list(b.ConfigDir) + read(b.ConfigDir, configFile) + read(b.ConfigDir, keyFile)
	other := kitOf(t, "lane-2")
	for kit, want := range map[string]string{
		"":                                   "edge-agent.yaml: the file is empty",
		"site: yyc\n\nboth: lane-2\n":        `edge-agent.yaml:3: unknown key "both"`,
		"state_dir: /mnt/usb\n":              "state_dir: leave it out",
		other[:len(other)-20]:                "cut short",
		strings.Split(other, filesMarker)[0]: "reference_key_file",
		strings.Replace(other, "format: 1", "format: 2", 1):                  "newer edge-agent",
		"booth: a" + filesMarker + "{files: {../escaped: x}, format: 1}":     "the name of a file",
		"booth: a" + filesMarker + "{files: {booth.key: x}, format: 1}":      "the board's own",
		"site: a\nbooth: a\nbroker: {url: 'tls://127.0.0.1', ca_file: gone}": "gone",
	} {
		write(b.BootDir, KitFile, kit)
		if _, err := b.Provision(); err == nil || !strings.Contains(read(b.BootDir, logFile), want) {
			t.Errorf("%q gave %v, want %q in the log", kit, err, want)
		}
		if list(b.ConfigDir)+read(b.ConfigDir, configFile)+read(b.ConfigDir, keyFile) != before || read(b.BootDir, KitFile) != kit {
			t.Fatalf("%q changed the board", kit)
		}
	}
}

func TestANewNameNeedsADeliveredJournalAndGetsANewKey(t *testing.T) {
	b := newBoard(t, kitOf(t, "lane-1"))
	key := read(b.ConfigDir, keyFile)
	useJournal(b)
	write(b.BootDir, KitFile, kitOf(t, "lane-2"))
	if _, err := b.Provision(); err == nil || !strings.Contains(err.Error(), "delivered its records") || read(b.ConfigDir, keyFile) != key {
		t.Fatal("renamed with records waiting:", err)
	}
	check(os.RemoveAll(journal.DirIn(b.StateDir)))
	must(b.Provision())
	if got := list(b.BootDir); got != "edge-agent.log lane-2.csr" || read(b.ConfigDir, keyFile) == key {
		t.Errorf("kept its key, or the boot partition holds %s", got)
	}
}

func TestOnlyACopiedCardLeavesItsJournalAndKey(t *testing.T) {
	b := newBoard(t, kitOf(t, "lane-1"))
	key, original := read(b.ConfigDir, keyFile), useJournal(b)
	for _, b.Hardware = range []string{"", "card-1"} {
		must(b.Provision())
		if list(b.StateDir) != "hardware journal" || read(b.ConfigDir, keyFile) != key {
			t.Fatalf("taken for a copy with the number %q", b.Hardware)
		}
	}
	b.Hardware = "card-2"
	write(b.BootDir, KitFile, kitOf(t, "lane-2"))
	must(b.Provision())
	aside, rest, _ := strings.Cut(list(b.StateDir), " ")
	kept := must(journal.Inspect(journal.DirIn(filepath.Join(b.StateDir, aside))))
	if rest != "hardware" || kept.Extent().Last != original.Extent().Last || read(b.ConfigDir, keyFile) == key {
		t.Errorf("the copy has %s, and the key is the same: %t", list(b.StateDir), read(b.ConfigDir, keyFile) == key)
	}
}

func TestABoardTakesItsOwnCertificateAndChainFromABundle(t *testing.T) {
	b, other := newBoard(t, kitOf(t, "lane-1")), newBoard(t, kitOf(t, "lane-1"))
	signer := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	issuer := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour)}
	encode := func(c *x509.Certificate) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, c, issuer, c.PublicKey, signer))}))
	}
	issue := func(to *Board, name string, life time.Duration) string {
		block, _ := pem.Decode([]byte(read(to.BootDir, "lane-1.csr")))
		request := must(x509.ParseCertificateRequest(block.Bytes))
		check(request.CheckSignature())
		request.Subject.CommonName = name
		return encode(&x509.Certificate{Subject: request.Subject, PublicKey: request.PublicKey, NotAfter: time.Now().Add(life)})
	}
	issuer.PublicKey = signer.Public()
	for bundle, want := range map[string]string{
		issue(other, "lane-1", time.Hour): "this board's key",
		issue(b, "lane-2", time.Hour):     `is for "lane-2"`,
		issue(b, "lane-1", -time.Hour):    "ran out",
	} {
		write(b.BootDir, bundleFile, bundle)
		_, err := b.Provision()
		if _, missing := os.Stat(filepath.Join(b.ConfigDir, certificateFile)); err == nil || !strings.Contains(err.Error(), want) || !errors.Is(missing, os.ErrNotExist) {
			t.Errorf("got %v, want %q and no certificate", err, want)
		}
	}
	write(b.BootDir, bundleFile, issue(b, "lane-1", time.Hour))
	must(b.Provision())
	must(b.Provision()) // This one is about to run out, so the board asks again.

	longest, authority := issue(b, "lane-1", 2*renewalLead), encode(issuer)
	write(b.BootDir, bundleFile, authority+issue(other, "lane-1", 3*renewalLead)+longest+issue(b, "lane-1", time.Hour))
	must(b.Provision())
	must(tls.LoadX509KeyPair(filepath.Join(b.ConfigDir, certificateFile), filepath.Join(b.ConfigDir, keyFile)))
	if read(b.ConfigDir, certificateFile) != longest+authority || list(b.BootDir) != logFile {
		t.Errorf("installed the wrong chain, or left %s", list(b.BootDir))
	}
	if events := must(b.Provision()); len(events) > 0 {
		t.Errorf("a finished board did %q", events)
	}
}

func FuzzKit(f *testing.F) {
	f.Add([]byte(kitOf(f, "lane-1")))
	f.Fuzz(func(t *testing.T, text []byte) {
		kit, _ := parseKit(text)
		for name := range kit.Files {
			if !filepath.IsLocal(name) || slices.Contains([]string{configFile, keyFile}, filepath.Clean(name)) {
				t.Errorf("accepted a file named %q", name)
			}
		}
	})
}
