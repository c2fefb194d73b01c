package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/journal"
)

// Board is a machine that is starting, and whose agent is not yet running.
type Board struct {
	BootDir, ConfigDir, StateDir string
	// Hardware names the card, or is empty if nothing does.
	Hardware string
	// Check opens the files that a config names.
	Check func(*config.Config) error

	events []string
}

// Provision does what the boot partition asks for, and returns what it did. It
// leaves the same account there, for a technician who has only the card. After
// a power cut it can be run again.
func (b *Board) Provision() ([]string, error) {
	b.events = nil
	err := b.separateClone()
	if err == nil {
		err = errors.Join(b.installKit(), b.exchangeCertificate())
	}
	account := b.events
	if err != nil {
		account = append(account, "Failed: "+err.Error())
	}
	if len(account) > 0 {
		err = errors.Join(err, b.writeBoot(logFile, []byte(strings.Join(account, "\n")+"\n")))
	}
	return b.events, err
}

func (b *Board) report(format string, args ...any) {
	b.events = append(b.events, fmt.Sprintf(format, args...))
}

func (b *Board) loadConfig() (*config.Config, error) {
	return config.Load(filepath.Join(b.ConfigDir, configFile))
}

const renewalLead = 30 * 24 * time.Hour

// exchangeCertificate installs a certificate from the boot partition, or else
// leaves a request there if the booth needs one.
func (b *Board) exchangeCertificate() error {
	cfg, err := b.loadConfig()
	if err != nil || cfg.Broker.KeyFile == "" {
		return nil // The agent reports a bad config.
	}
	requestFile, bundlePath := cfg.Booth+".csr", filepath.Join(b.BootDir, bundleFile)
	bundle, err := textfile.ReadText(bundlePath)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err == nil {
		var expiry time.Time
		if expiry, err = InstallCertificate(cfg, bundle); err == nil {
			b.report("Installed the certificate of %s, which runs out on %s.", cfg.Booth, expiry.Format(time.DateOnly))
			return errors.Join(os.Remove(bundlePath), removeAny(filepath.Join(b.BootDir, requestFile)))
		}
		err = fmt.Errorf("%s: %w", bundlePath, err)
	}
	if expiry, _ := cfg.Broker.CertificateExpiry(); time.Until(expiry) > renewalLead {
		return err
	}
	request, requestErr := Request(cfg)
	if requestErr != nil {
		return errors.Join(err, requestErr)
	}
	b.report("The booth needs a certificate. Have %s signed, and put %s beside it.", requestFile, bundleFile)
	return errors.Join(err, b.writeBoot(requestFile, request))
}

// removeKey removes the key and certificate of the config in force, and any
// request for them.
func (b *Board) removeKey() error {
	paths := []string{filepath.Join(b.ConfigDir, certificateFile), filepath.Join(b.ConfigDir, keyFile)}
	if cfg, err := b.loadConfig(); err == nil && cfg.Broker.KeyFile != "" {
		paths = append(paths, cfg.Broker.CertFile, cfg.Broker.KeyFile, filepath.Join(b.BootDir, cfg.Booth+".csr"))
	}
	return errors.Join(removeAny(paths...), durable.SyncDir(b.ConfigDir))
}

const hardwareFile = "hardware"

// separateClone gives a card that was copied from a used one a key and a journal
// of its own. With the original's, two booths would number different records
// alike, and central would drop one's as duplicates.
func (b *Board) separateClone() error {
	path := filepath.Join(b.StateDir, hardwareFile)
	known, err := os.ReadFile(path)
	if b.Hardware == "" || string(known) == b.Hardware {
		return nil
	}
	if err == nil {
		err = errors.Join(b.setStateAside(), b.removeKey())
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return err
	}
	return durable.WriteFile(path, []byte(b.Hardware))
}

func (b *Board) setStateAside() error {
	const prefix = "copied-"
	if _, err := os.Stat(journal.DirIn(b.StateDir)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	entries, err := os.ReadDir(b.StateDir)
	if err != nil {
		return err
	}
	aside, err := os.MkdirTemp(b.StateDir, prefix)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != hardwareFile && name != "config" && name != "lost+found" && !strings.HasPrefix(name, prefix) {
			err = errors.Join(err, os.Rename(filepath.Join(b.StateDir, name), filepath.Join(aside, name)))
		}
	}
	b.report("This card is a copy of another, so it gets its own key and journal. The other's records are in %s.", aside)
	return errors.Join(err, durable.SyncDir(aside))
}

// writeBoot writes in place, and syncs: the card may be pulled at any moment,
// and FAT has no permissions to set.
func (b *Board) writeBoot(name string, data []byte) error {
	file, err := os.OpenFile(filepath.Join(b.BootDir, name), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync(), file.Close(), durable.SyncDir(b.BootDir))
}

// removeAny removes those of the files that exist.
func removeAny(paths ...string) (err error) {
	for _, path := range paths {
		if _, missing := os.Lstat(path); missing == nil {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
