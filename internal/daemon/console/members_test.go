package console

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"testing/iotest"

	"example.org/edge-agent/internal/daemon/booth/judge"
)

func TestSalvageFindsTheWorstVerdictOrSaysThatOneIsLost(t *testing.T) {
	long := `"portrait": "` + strings.Repeat(`A\/`, 5000) + `\\", `
	for body, want := range map[string]struct {
		chip judge.Verdict
		lost bool
	}{
		``:                                     {},
		`{"chip": "passed", "issued": "soon"}`: {},
		`{"issued": "\"chip\": \"failed\""}`:   {},
		`{"chip": "unreadable", "x": 1}`:       {chip: judge.Unreadable},
		`{"chip": "passed", "CHIP": "Failed"}`: {chip: judge.Failed},
		`{` + long + `"chip":"f\u0061iled"}`:   {chip: judge.Failed},
		`{chip: failed}`:                       {chip: judge.Failed},
		`{"chip": "fail`:                       {judge.Failed, true},
		`{"chip": "passed", "portrait": "AA`:   {lost: true},
		`{"chip": "forged"}`:                   {lost: true},
		`{"security_features": false}`:         {lost: true},
	} {
		if got, lost := salvage("c", iotest.HalfReader(strings.NewReader(body))); got.Chip != want.chip || lost != want.lost {
			t.Errorf("%.60s: chip %q, lost %v", body, got.Chip, lost)
		}
	}
}

// Whatever the decoder reads as a failure must be salvaged as one.
func FuzzSalvage(f *testing.F) {
	for _, seed := range []string{`{"chip": "failed"}`, `{"mrz": "P<\\\"", "Security_Features": "failed"}`, `{"a": [{"b": "c\\"}], "chip": "f\u0061iled"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		remains, _ := salvage("c", bytes.NewReader(body))
		var request DocumentRequest
		if json.Unmarshal(body, &request) != nil {
			return
		}
		if request.Chip == "failed" && remains.Chip != judge.Failed || request.SecurityFeatures == "failed" && remains.Features != judge.Failed {
			t.Errorf("%+v from %+v", remains, request)
		}
	})
}
