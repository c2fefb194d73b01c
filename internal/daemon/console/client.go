package console

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"example.org/edge-agent/uplink/message"
)

// AskHealth gets the health of the booth that runs with this config, on this
// machine.
func (c *Config) AskHealth(ctx context.Context) (health message.Health, err error) {
	token, err := c.Token()
	if err != nil {
		return health, err
	}
	url := "http://" + c.Listen + "/v1/health"
	if c.CertFile != "" {
		url = "https://" + c.Listen + "/v1/health"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return health, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Host = "localhost"
	// A transport of its own uses no proxy and follows no redirect.
	transport := http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: c.isOwnCertificate}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return health, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return health, fmt.Errorf("%s answers %q", c.Listen, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&health)
	return health, err
}

// isOwnCertificate takes the place of an authority and a host name, which the
// config does not give.
func (c *Config) isOwnCertificate(state tls.ConnectionState) error {
	own, err := c.certificate(nil)
	if err == nil && !bytes.Equal(state.PeerCertificates[0].Raw, own.Certificate[0]) {
		err = errors.New("the server's certificate is not the one in console.cert_file")
	}
	return err
}
