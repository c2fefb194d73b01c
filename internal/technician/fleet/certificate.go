package fleet

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"example.org/edge-agent/internal/common/durable"
	"example.org/edge-agent/internal/daemon/config"
)

var errNoKeyFile = errors.New("the config has no broker.key_file, so this booth does not log in by certificate")

// writeShared replaces a file that root writes and the agent reads. It takes
// its group from the config's folder.
func writeShared(path string, data []byte) error { return durable.WriteFileMode(path, data, 0o640) }

// Request returns a request for a certificate in the booth's name, in PEM. It
// makes the booth's key if there is none.
func Request(cfg *config.Config) ([]byte, error) {
	key, err := loadKey(cfg.Broker.KeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		key, err = makeKey(cfg.Broker.KeyFile)
	}
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: cfg.Booth}}, key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der}), err
}

func makeKey(path string) (crypto.Signer, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return key, writeShared(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func loadKey(path string) (crypto.Signer, error) {
	if path == "" {
		return nil, errNoKeyFile
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(crypto.Signer); ok {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s: holds no PKCS #8 key in PEM; remove it, and a request makes a new one", path)
}

// InstallCertificate takes from a PEM bundle the longest-lived certificate for
// the booth's key, with its intermediates. It returns when that runs out.
func InstallCertificate(cfg *config.Config, bundle []byte) (time.Time, error) {
	key, err := loadKey(cfg.Broker.KeyFile)
	if err != nil {
		return time.Time{}, err
	}
	var own *x509.Certificate
	var authorities []*x509.Certificate
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		switch c, err := x509.ParseCertificate(block.Bytes); {
		case err != nil: // Another booth's trouble is not this one's.
		case c.IsCA:
			authorities = append(authorities, c)
		case certifies(c, key) && (own == nil || !c.NotAfter.Before(own.NotAfter)):
			own = c
		}
	}
	switch {
	case own == nil:
		return time.Time{}, fmt.Errorf("no PEM certificate in it is for this board's key; have its request for %s signed", cfg.Booth)
	case own.Subject.CommonName != cfg.Booth:
		return time.Time{}, fmt.Errorf("the certificate is for %q, and this booth is %s", own.Subject.CommonName, cfg.Booth)
	case time.Now().After(own.NotAfter):
		return time.Time{}, fmt.Errorf("the certificate ran out on %s", own.NotAfter.Format(time.DateOnly))
	}
	return own.NotAfter, writeShared(cfg.Broker.CertFile, chain(own, authorities))
}

func certifies(c *x509.Certificate, key crypto.Signer) bool {
	public, ok := c.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(key.Public())
}

// chain returns a certificate in PEM, and after it those of its issuers.
func chain(c *x509.Certificate, authorities []*x509.Certificate) []byte {
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})
	i := slices.IndexFunc(authorities, func(a *x509.Certificate) bool { return c.CheckSignatureFrom(a) == nil })
	if i < 0 {
		return text
	}
	issuer := authorities[i]
	return append(text, chain(issuer, slices.DeleteFunc(authorities, issuer.Equal))...)
}
