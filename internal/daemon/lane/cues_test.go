package lane_test

import (
	"testing"

	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/lane"
	"example.org/edge-agent/uplink/message"
)

func TestCuesAreOffIfTheConfigOrCentralSaysSo(t *testing.T) {
	for _, c := range []struct {
		config, central string
		want            booth.Switch
	}{{"on", "timeout: 60s", booth.On}, {"on", "cues: off", booth.Off}, {"off", "timeout: 60s", booth.Off}, {"off", "cues: on", booth.Off}} {
		k := startKiosk(t, t.TempDir(), "screening: {cues: "+c.config+"}", agent.Options{})
		must(t, (lane.Remote{Lane: k.Agent.Lane}).ApplyDesired(t.Context(), message.DesiredSettings, []byte(c.central)))
		if k.Settings().Cues != c.want || k.SensesCues() != (c.want == booth.On) {
			t.Errorf("%+v: the booth has %s, and perception %v", c, k.Settings().Cues, k.SensesCues())
		}
	}
}
