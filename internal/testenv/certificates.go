package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificate is a certificate and its key, in PEM files.
type Certificate struct {
	CertFile, KeyFile string

	t        testing.TB
	template *x509.Certificate
	key      *ecdsa.PrivateKey
}

// NewAuthority returns a certificate authority of its own.
func NewAuthority(t testing.TB) *Certificate {
	ca := &Certificate{t: t, template: &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: time.Now().AddDate(10, 0, 0),
	}}
	ca.signBy(ca)
	return ca
}

// Issue returns a certificate for a name and for 127.0.0.1. It runs out after the
// given time, which may be negative, and began two days before now or then.
func (c *Certificate) Issue(name string, life time.Duration) *Certificate {
	issued := &Certificate{t: c.t, template: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(min(life, 0) - 48*time.Hour), NotAfter: time.Now().Add(life),
	}}
	issued.signBy(c)
	return issued
}

func (c *Certificate) signBy(ca *Certificate) {
	c.key, _ = ecdsa.GenerateKey(elliptic.P256(), nil) // The system's generator does not fail.
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, c.template, ca.template, c.key.Public(), ca.key)
	key, keyErr := x509.MarshalPKCS8PrivateKey(c.key)
	dir := c.t.TempDir()
	c.CertFile, c.KeyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	if err := errors.Join(certificateErr, keyErr,
		os.WriteFile(c.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600),
		os.WriteFile(c.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600),
	); err != nil {
		c.t.Fatal(err)
	}
}
