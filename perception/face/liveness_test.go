package face_test

import (
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/face"
)

func TestLiveness(t *testing.T) {
	boxAt := func(x float64) perception.Observation[perception.Box] {
		return perception.Observe(perception.Box{Left: x - 0.1, Top: 0.3, Right: x + 0.1, Bottom: 0.6}, 1)
	}
	warm := func(x float64) perception.Heat {
		return perception.Heat{Present: perception.Observe(true, 1), Face: boxAt(x)}
	}
	echo := func(r frame.Metres) perception.Radar {
		return perception.Radar{Present: perception.Observe(true, 1), Range: perception.Observe(r, 1)}
	}
	seen := perception.Face{Where: boxAt(0.3), Range: perception.Observe[frame.Metres](0.6, 1)}
	later, cold, shifted := seen, perception.Heat{Present: perception.Observe(false, 1)}, face.DefaultZone()
	later.Time, shifted.ThermalShift[0], shifted.RadarShift = frame.Seconds(5), 0.5, 1.5
	family := warm(0.8)
	family.Bodies = perception.Observe(2, 1)
	live, dead, usual := perception.Observe(true, 1), perception.Observe(false, 1), face.DefaultZone()
	for name, c := range map[string]struct {
		got, want perception.Observation[bool]
	}{
		"all agree":            {usual.Liveness(seen, warm(0.4), echo(0.8)), live},
		"a cold photograph":    {usual.Liveness(seen, cold, echo(0.8)), dead},
		"held to one side":     {usual.Liveness(seen, warm(0.8), echo(0.8)), dead},
		"the body is far away": {usual.Liveness(seen, warm(0.3), echo(2.2)), dead},
		"mounted apart":        {shifted.Liveness(seen, warm(0.8), echo(2.2)), live},
		"radar alone":          {usual.Liveness(seen, perception.Heat{}, echo(0.8)), perception.Observe(true, 0.5)},
		"just out of reach":    {got: usual.Liveness(seen, perception.Heat{Present: cold.Present, Bodies: perception.Observe(1, 1)}, perception.Radar{})},
		"a child's warm face":  {got: usual.Liveness(seen, family, perception.Radar{})},
		"no other sensor":      {got: usual.Liveness(seen, perception.Heat{}, perception.Radar{})},
		"stale reports":        {got: usual.Liveness(later, cold, echo(3))},
		"no face":              {got: usual.Liveness(perception.Face{}, cold, echo(3))},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
