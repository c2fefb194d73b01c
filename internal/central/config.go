package central

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"
	"unicode/utf8"

	"example.org/edge-agent/internal/signing"
	"example.org/edge-agent/internal/textfile"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// Config is the part of a booth's config that this package reads, to be inlined
// at the top level. The zero value is valid: no broker, no keys, and the
// default journal.
type Config struct {
	Broker  uplink.Broker `yaml:"broker"`
	Journal Retention     `yaml:"journal"`
	// ReferenceKeyFile holds the site's secret for travellers' references.
	// Without one, no reference is made, and any flag in advance information refers everyone.
	ReferenceKeyFile string `yaml:"reference_key_file"`
	// TrustedKeysFile holds the public keys that may sign updates. Without one,
	// nothing signed is accepted.
	TrustedKeysFile string `yaml:"trusted_keys_file"`
}

// Retention says how much the journal keeps.
type Retention struct {
	MaxMiB   int `yaml:"max_mib"`   // by default 2048
	KeepDays int `yaml:"keep_days"` // by default 190
}

func (r Retention) maxBytes() int64 { return int64(cmp.Or(r.MaxMiB, 2048)) << 20 }
func (r Retention) keep() time.Duration {
	return time.Duration(cmp.Or(r.KeepDays, 190)) * 24 * time.Hour
}

// HasBroker reports whether a broker is configured.
func (c Config) HasBroker() bool { return c.Broker != uplink.Broker{} }

// Resolve makes the paths of files relative to dir.
func (c *Config) Resolve(dir string) {
	b := &c.Broker
	for _, path := range []*string{&b.CAFile, &b.CertFile, &b.KeyFile, &b.PasswordFile, &c.ReferenceKeyFile, &c.TrustedKeysFile} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}

// Check reports each mistake with its key, such as "broker.url". It reads the
// key files. The broker's files may come later, and are left to
// [uplink.Broker.CheckFiles].
func (c Config) Check(report func(key string, err error)) {
	if c.HasBroker() {
		c.Broker.Check(func(key string, err error) { report("broker."+key, err) })
	}
	if c.Journal.MaxMiB < 0 || c.Journal.MaxMiB > 1<<20 {
		report("journal.max_mib", errors.New("must be from 1 to 1048576"))
	}
	if c.Journal.KeepDays < 0 || c.Journal.KeepDays > 36500 {
		report("journal.keep_days", errors.New("must be from 1 to 36500"))
	}
	if _, err := c.referenceKey(); err != nil {
		report("reference_key_file", err)
	}
	if _, err := c.trustedKeys(); err != nil {
		report("trusted_keys_file", err)
	}
}

// CheckBooth returns an error unless a booth can have this name. For a site,
// see [message.CheckName].
func CheckBooth(name string) error {
	if name == message.AllBooths {
		return fmt.Errorf("%q addresses every booth of a site; choose another name", name)
	}
	return message.CheckName(name)
}

func (c Config) trustedKeys() (signing.Keys, error) {
	if c.TrustedKeysFile == "" {
		return nil, nil
	}
	return signing.LoadKeys(c.TrustedKeysFile)
}

func (c Config) referenceKey() ([]byte, error) {
	if c.ReferenceKeyFile == "" {
		return nil, nil
	}
	return LoadReferenceKey(c.ReferenceKeyFile)
}

// LoadReferenceKey returns a file's bytes. If they are UTF-8 text, it leaves out
// what editors add: a byte-order mark and white space at the end.
func LoadReferenceKey(path string) ([]byte, error) {
	const shortest = 16 // Document numbers are few enough to try them all.
	key, err := signing.ReadKeyFile(path)
	if utf8.Valid(key) {
		key = bytes.TrimRight(textfile.Decode(key), " \t\r\n")
	}
	if err == nil && len(key) < shortest {
		err = fmt.Errorf("%s: a key of %d bytes can be guessed; it needs %d, and 'edge-agent key reference' makes one", path, len(key), shortest)
	}
	return key, err
}
