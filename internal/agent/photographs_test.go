package agent

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/uplink/message"
)

func TestOnePersonProceedsAndAnotherWithTheSameDocumentIsReferred(t *testing.T) {
	photograph := func(expression, person string) []byte {
		data, err := os.ReadFile(testenv.RefData(t, "faces", "london", expression, person+".jpg"))
		must(t, err)
		return data
	}
	portrait, broker := photograph("smiling", "001"), testenv.StartMosquitto(t)
	traffic := testenv.Subscribe(t, broker.URL(), "#")
	k := startKiosk(t, t.TempDir(), fmt.Sprintf("face: {weights: %q}\nbroker: {send_evidence: true, url: %q}", testenv.Weights(t), broker.URL()), Options{})
	k.Condition(0, frame.ThermalSensor, frame.Absent)

	for _, c := range []struct {
		person string
		advice message.Recommendation
		reason string
	}{{"001", message.Proceed, "face_matched"}, {"002", message.Refer, "face_mismatch"}} {
		live := photograph("neutral", c.person)
		path := "/v1/crossings/" + call[console.State](k, "POST /v1/crossings", nothing{}).Crossing
		call[console.State](k, "POST "+path+"/liveness", console.LivenessRequest{Verdict: "passed"})
		state := call[console.State](k, "POST "+path+"/document", scanOf(portrait))
		for ; state.Result == nil; state, _ = k.Watch() {
			k.clock = k.clock.Add(time.Second)
			k.Picture(&frame.Picture{Time: k.clock, Data: live})
			k.Tick(k.clock)
		}
		summary := call[console.Crossing](k, "GET "+path, nothing{}).Summary
		found := false
		for _, r := range summary.Reasons {
			found = found || r.Code == c.reason
		}
		if summary.Recommendation != c.advice || !found {
			t.Errorf("person %s: %s for %v", c.person, summary.Recommendation, summary.Reasons)
		}
	}
	middle := len(portrait) / 6 * 3
	k.findLeaks(traffic, 2, string(portrait[middle:][:24]), base64.StdEncoding.EncodeToString(portrait[middle:][:24]), "JFIF", "embedding")
}
