package remote

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/edge-agent/internal/common/signing"
	"example.org/edge-agent/internal/testenv"
)

// site is a booth and central systems, behind the shipped ACL.
type site struct {
	*booth
	options Options
	broker  *testenv.SecureMosquitto
	central *testenv.Subscriber
	key     signing.PrivateKey
	board   *testenv.BoardClock
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{broker: secureBroker(t, year), key: signing.Generate(), board: testenv.NewBoardClock()}
	s.board.Step(time.Since(s.board.Wall()))
	s.central = s.broker.Subscribe("central")
	s.options = secureOptions(t, s.broker, s.broker.Authority.Issue(lane.Booth, year))
	s.options.System, s.options.TrustedKeysFile = s.board, trust(t, s.key)
	s.options.ReferenceKeyFile = filepath.Join(t.TempDir(), "reference.key")
	check(os.WriteFile(s.options.ReferenceKeyFile, referenceKey, 0o600))
	s.booth = start(t, s.options)
	s.awaitConnection()
	return s
}

func (s *site) restart() {
	s.stop()
	s.booth = start(s.t, s.options)
}

// trust returns a trusted_keys_file with one key.
func trust(t *testing.T, key signing.PrivateKey) string {
	path := filepath.Join(t.TempDir(), "site.pub")
	check(os.WriteFile(path, key.Public().PEM(), 0o600))
	return path
}
