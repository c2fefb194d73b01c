package lane_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/booth/estimator"
	"example.org/edge-agent/internal/daemon/lane"
	"example.org/edge-agent/uplink/message"
)

// constantEstimator takes so many per cent of everyone for impostors.
func constantEstimator(percent int) string {
	return fmt.Sprintf(`{"format": "estimator/1", "stakes": {"passage": 1, "delay": 5, "catch": 1},
		"hazards": {"impostor": {"kernel": {"kind": "linear"}, "features": %d, "bias": %d}}}`, estimator.NumFeatures, percent)
}

func TestAnEstimatorAddsReferralsAndRemovesNone(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "estimator.json", constantEstimator(0))
	k := startKiosk(t, dir, "estimator: estimator.json", agent.Options{})
	central, replayer := (lane.Remote{Lane: k.Agent.Lane}), booth.Replayer{Models: k.Journal().Model}
	if err := central.CheckDesired(message.DesiredEstimator, []byte(`{"format":"regression/1"}`)); err == nil {
		t.Error("a plain regression was taken for an estimator")
	}
	for i, step := range []struct {
		deployed string
		portrait []byte
		advice   message.Recommendation
		damage   float64
	}{
		{"", ownPortrait, message.Proceed, 0},
		{constantEstimator(20), ownPortrait, message.Refer, 20},
		{"", otherPortrait, message.Refer, 0},
	} {
		must(t, central.ApplyDesired(t.Context(), message.DesiredEstimator, []byte(step.deployed)))
		stored, err := k.stored(strings.TrimPrefix(k.cross(fmt.Sprint(i), step.portrait), "/v1/crossings/"))
		must(t, err)
		s := stored.Summary.Summary
		if s.Recommendation != step.advice || s.Estimates.Proceed.Damage != step.damage || (s.Reasons[0].Code == booth.EstimatedDamage) != (step.damage > 0) {
			t.Errorf("crossing %d: %s with %+v, for %v", i, s.Recommendation, s.Estimates, s.Reasons)
		}
		if again, err := replayer.Replay(s, stored.Evidence); err != nil || !reflect.DeepEqual(&again, s) {
			t.Errorf("crossing %d replays as %+v, %v", i, again, err)
		}
	}
}
