package lane_test

import (
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/agent"
	"example.org/edge-agent/internal/daemon/sensors"
)

func TestAFittedSensorIsNeverAbsentInHealth(t *testing.T) {
	k := startKiosk(t, t.TempDir(), "", agent.Options{})
	k.Condition(k.clock, frame.CameraSensor, frame.Working)
	k.Tick(k.clock)
	sound := k.Health().Trustworthiness
	k.Condition(k.clock, frame.CameraSensor, frame.Absent)
	k.Tick(k.clock)
	if health := k.Health(); health.Sensors["camera"].Status != sensors.Ended || health.Trustworthiness != sound {
		t.Errorf("at a recording's end: %+v", health)
	}

	k.Mutex().Lock()
	k.ForgetSensors() // as before any sensor has reported
	k.Mutex().Unlock()
	k.Tick(k.clock)
	if health := k.Health(); health.Sensors["camera"].Status != sensors.Starting || health.Trustworthiness != 0 {
		t.Errorf("at the start: %+v", health)
	}
}
