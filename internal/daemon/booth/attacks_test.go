package booth

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/uplink/message"
)

func cameraLane(t *testing.T) *lane {
	l := newLane(t)
	l.equipment.AttackWeights, l.noHeat = true, true
	return l
}

func (l *lane) waitForTheEnd() {
	for len(l.records) == 0 {
		l.wait(100 * time.Millisecond)
	}
}

func TestTheCameraAloneEstablishesLiveness(t *testing.T) {
	l := cameraLane(t)
	l.face.Live = sure(true)
	l.arrive(Declaration{})
	l.give(l.goodScan())
	l.waitForTheEnd()
	l.expect(message.Decided, message.Proceed)
	l.expectPrompts("proceed")
}

func TestTheCameraVouchesOnlyForTheFaceThatItSeesNow(t *testing.T) {
	l := cameraLane(t)
	l.face.Live = sure(true)
	l.arrive(Declaration{})
	l.face.Live = perception.Observation[bool]{}
	l.wait(time.Second)
	l.give(l.goodScan())
	l.waitForTheEnd()
	l.expect(message.Decided, message.Refer, "liveness_unknown")
	if !slices.Contains(l.prompts, "look_at_camera") {
		t.Errorf("the prompts were %q", l.prompts)
	}
}

func TestTheCamerasVerdictAgainstStandsWhateverFollows(t *testing.T) {
	l := cameraLane(t)
	l.face.Live = sure(false)
	l.arrive(Declaration{})
	l.face.Live, l.noHeat = sure(true), false
	l.give(Liveness{l.id(), judge.Passed})
	l.wait(time.Second)
	l.give(l.goodScan())
	l.waitForTheEnd()
	l.expect(message.Decided, message.Refer, "camera_liveness_failed")
}

// answerChallenge turns the head by each of the yaws that turns gives for a
// prompt, and returns the sides that were asked for.
func (l *lane) answerChallenge(turns func(n int, asked float64) []float64) (sides []float64) {
	l.face.Yaw = sure(0.0)
	l.scanLeaked(Declaration{})
	for answered := 0; len(l.records) == 0; l.wait(100 * time.Millisecond) {
		if p := l.Status().Prompt; strings.HasPrefix(p.Code, "turn_head") && p.ID != answered {
			answered, sides = p.ID, append(sides, map[string]float64{"turn_head_left": 30, "turn_head_right": -30}[p.Code])
			for _, yaw := range append(append([]float64{0}, turns(len(sides), sides[len(sides)-1])...), 0) {
				l.face.Yaw = sure(yaw)
				l.wait(100 * time.Millisecond)
			}
		}
	}
	return sides
}

func TestALeakedPortraitTakesHeadTurnsInRandomOrder(t *testing.T) {
	for name, c := range map[string]struct {
		turns   func(n int, asked float64) []float64
		advice  message.Recommendation
		reason  string
		prompts int
	}{
		"as asked":   {func(_ int, asked float64) []float64 { return []float64{asked} }, message.Proceed, "credentials_leaked", 5},
		"one slip":   {func(n int, asked float64) []float64 { return []float64{asked * float64(1-2*when(n == 2, 1))} }, message.Proceed, "credentials_leaked", 6},
		"both ways":  {func(_ int, asked float64) []float64 { return []float64{-asked, asked} }, message.Refer, "challenge_failed", 2},
		"too little": {func(_ int, asked float64) []float64 { return []float64{asked / 2} }, message.Refer, "challenge_unanswered", 3},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLane(t)
			if sides := l.answerChallenge(c.turns); len(sides) != c.prompts {
				t.Errorf("%d turns were asked for, want %d", len(sides), c.prompts)
			}
			l.expect(message.Decided, c.advice, c.reason)
		})
	}
	l, orders := newLane(t), map[[turnsToPass]float64]bool{}
	for range 8 {
		orders[[turnsToPass]float64(l.answerChallenge(func(_ int, asked float64) []float64 { return []float64{asked} }))] = true
		l.expect(message.Decided, message.Proceed)
	}
	if len(orders) < 5 {
		t.Errorf("eight crossings had only the orders %v", orders)
	}
}

func TestATurnThatIsNotMadeIsAskedForAgain(t *testing.T) {
	l := newLane(t)
	for range 5 {
		sides := l.answerChallenge(func(n int, asked float64) []float64 { return []float64{asked * float64(when(n > 2, 1))} })
		if l.expect(message.Decided, message.Proceed); len(sides) != 7 || sides[0] != sides[1] || sides[1] != sides[2] {
			t.Errorf("the turns were %v", sides)
		}
	}
}

func TestWhoeverCannotTurnProceedsWithoutAChallenge(t *testing.T) {
	for _, declared := range []Declaration{{Seated: true}, {CannotTurn: true}} {
		l := newLane(t)
		l.scanLeaked(declared)
		l.expect(message.Decided, message.Proceed, "credentials_leaked")
		l.expectPrompts("proceed")
	}
}

func TestWithoutCuesARecordHoldsNone(t *testing.T) {
	for _, cues := range []Switch{On, Off} {
		l := newLane(t, func(s *Settings) { s.Cues = cues })
		l.warming, l.face.Tension = 1, sure(0.9)
		l.arrive(Declaration{})
		l.give(l.goodScan())
		l.waitForTheEnd()
		if got := l.expect(message.Decided, message.Proceed).Evidence.Findings.Cues; (got == judge.Cues{}) != (cues == Off) {
			t.Errorf("with cues %s: %+v", cues, got)
		}
	}
}
