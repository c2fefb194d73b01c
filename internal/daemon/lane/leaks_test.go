package lane_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/advance"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/daemon/lane"
	"example.org/edge-agent/uplink/message"
)

func TestLeaksInAdvanceInformationReachTheSummary(t *testing.T) {
	cross := func(credentials string, leaked ...string) *message.Summary {
		dir := t.TempDir()
		writeFile(t, dir, "leaks.yaml", credentials)
		k := startKiosk(t, dir, "credentials: leaks.yaml", agent.Options{Options: lane.Options{Advance: func(frame.Document) (message.AdvanceEntry, advance.Status) {
			return message.AdvanceEntry{Level: message.AdvanceCleared, Leaked: leaked}, advance.Found
		}}})
		return call[console.Crossing](k, "GET "+k.cross("", ownPortrait), nothing{}).Summary
	}
	told := func(s *message.Summary) bool {
		return slices.ContainsFunc(s.Reasons, func(r message.Reason) bool { return r.Code == "credentials_leaked" })
	}
	usual := string(configs.Credentials)
	none, victim := cross(usual), cross(usual, "Booking Reference")
	if told(none) || !told(victim) || victim.Recommendation != message.Proceed || victim.Risk.P <= none.Risk.P {
		t.Errorf("without a leak %+v; with one %+v", none, victim)
	}
	if s := cross(strings.Replace(usual, "booking_reference=exposed: 0.015", "booking_reference=exposed: 0.9", 1), "pnr"); s.Recommendation != message.Refer {
		t.Errorf("the site's own network is ignored: %+v", s)
	}
}

func TestAFaultyNetworkOfCredentialsFailsTheCheck(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "leaks.yaml", strings.ReplaceAll(string(configs.Credentials), "portrait", "picture"))
	cfg, err := config.Parse(filepath.Join(dir, "config.yaml"), []byte("credentials: leaks.yaml"))
	must(t, err)
	if _, err := agent.Check(cfg); err == nil || !strings.Contains(err.Error(), `leaks.yaml: a booth's credentials need the attribute "portrait"`) {
		t.Error(err)
	}
}
