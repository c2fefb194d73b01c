package agent

import (
	"testing"

	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/uplink/message"
)

func TestCuesAreOffIfTheConfigOrCentralSaysSo(t *testing.T) {
	for _, c := range []struct {
		config, central string
		want            booth.Switch
	}{{"on", "timeout: 60s", booth.On}, {"on", "cues: off", booth.Off}, {"off", "timeout: 60s", booth.Off}, {"off", "cues: on", booth.Off}} {
		k := startKiosk(t, t.TempDir(), "screening: {cues: "+c.config+"}", Options{})
		must(t, remote{k.Agent}.ApplyDesired(t.Context(), message.DesiredSettings, []byte(c.central)))
		if k.settings.Cues != c.want || k.senses.cues != (c.want == booth.On) {
			t.Errorf("%+v: the booth has %s, and perception %v", c, k.settings.Cues, k.senses.cues)
		}
	}
}
