package testenv

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// SecureMosquitto is a broker that runs the config and ACL that the project ships.
type SecureMosquitto struct {
	*Mosquitto
	Authority *Certificate
	ACLFile   string
}

// StartSecureMosquitto starts a broker from the files in a folder. Only their
// paths and the listener's address are changed. Its certificate runs out after
// the given time.
func StartSecureMosquitto(t testing.TB, configs string, life time.Duration) *SecureMosquitto {
	s := &SecureMosquitto{Authority: NewAuthority(t), ACLFile: filepath.Join(t.TempDir(), "acl")}
	own := s.Authority.Issue("broker", life)
	config, configErr := os.ReadFile(filepath.Join(configs, "mosquitto.conf"))
	acl, aclErr := os.ReadFile(filepath.Join(configs, "acl"))
	if err := errors.Join(configErr, aclErr, os.WriteFile(s.ACLFile, acl, 0o600)); err != nil {
		t.Fatal(err)
	}
	const installed = "/etc/mosquitto/checkpoint/"
	s.Mosquitto = StartMosquitto(t, strings.NewReplacer(
		"\nlistener ", "\n#", "\npersistence_location ", "\n#", installed+"acl", s.ACLFile,
		installed+"ca.pem", s.Authority.CertFile, installed+"broker.pem", own.CertFile, installed+"broker.key", own.KeyFile,
	).Replace(string(config)))
	return s
}

// URL returns the broker's address for TLS.
func (s *SecureMosquitto) URL() string { return "tls://" + s.Address() }

// Subscribe logs in under a name, and subscribes to everything that it may read.
func (s *SecureMosquitto) Subscribe(name string) *Subscriber {
	login := s.Authority.Issue(name, time.Hour)
	pair, err := tls.LoadX509KeyPair(login.CertFile, login.KeyFile)
	s.check(err)
	authority, err := os.ReadFile(s.Authority.CertFile)
	s.check(err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
	config.RootCAs.AppendCertsFromPEM(authority)
	return Subscribe(s.t, s.URL(), "checkpoint/#", func(o *mqtt.ClientOptions) { o.SetTLSConfig(config) })
}
