package booth

import (
	"math"

	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/perception"
)

// A replayed video turns its head too, so each turn's direction is drawn afresh.
// One that turns at random passes 7 times in 64.
const turnsToPass, turnsToMiss = 5, 1

// Degrees of yaw.
const facingFront, turnedAside = 12, 20

// challenge is the traveller's head turns.
type challenge struct {
	right, wrong, missed int // missed counts the wrong turns too
	turn
}

// turn is the one that has been asked for. A side is 1 for the traveller's left
// and -1 for their right.
type turn struct {
	asked, made float64
	ready, back bool // they faced the camera before it, and after it
}

// ask draws a turn, and returns its prompt.
func (c *challenge) ask(toLeft bool) string {
	if c.turn = (turn{asked: -1}); toLeft {
		c.asked = 1
		return "turn_head_left"
	}
	return "turn_head_right"
}

// see follows the head. Only its first turn counts, or turning both ways would pass.
func (t *turn) see(yaw perception.Observation[float64]) {
	switch {
	case t.asked == 0 || !yaw.Known():
	case math.Abs(yaw.Value) <= facingFront:
		t.ready, t.back = true, t.made != 0
	case math.Abs(yaw.Value) >= turnedAside && t.ready && t.made == 0:
		t.made = math.Copysign(1, yaw.Value)
	}
}

// turnsLeft returns how many more turns could make a difference.
func (c *challenge) turnsLeft() int { return when(c.missed <= turnsToMiss, turnsToPass-c.right) }

// endTurn returns the verdict so far. Not turning is no finding against anyone.
func (c *challenge) endTurn() judge.Verdict {
	switch c.made {
	case c.asked:
		c.right++
	case 0:
		c.missed++
	default:
		c.missed, c.wrong = c.missed+1, c.wrong+1
	}
	switch c.turn = (turn{}); {
	case c.right >= turnsToPass:
		return judge.Passed
	case c.wrong > turnsToMiss:
		return judge.Failed
	}
	return ""
}
