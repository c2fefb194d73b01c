package sensors

import (
	"log/slog"
	"time"

	"example.org/edge-agent/frame"
)

// forgetAfter is how long a fault must stay away to be logged again.
const forgetAfter = 10 * time.Minute

// faultLog logs one device's faults without repeating itself, however long a
// fault lasts and however often it comes and goes.
type faultLog struct {
	log      *slog.Logger
	lastSeen map[FaultCode]frame.Time
	open     bool // the last line logged was a fault
}

func newFaultLog(log *slog.Logger, device string) *faultLog {
	return &faultLog{log: log.With("sensor", device), lastSeen: map[FaultCode]frame.Time{}}
}

func (l *faultLog) note(at frame.Time, condition frame.Condition, fault Fault) {
	switch condition {
	case frame.Failed, frame.Degraded:
		if last, seen := l.lastSeen[fault.Code]; !seen || at.Sub(last) > forgetAfter {
			l.log.Warn("sensor "+condition.String(), "code", fault.Code, "cause", fault.Text, "fix", fault.Code.Fix())
			l.open = true
		}
		l.lastSeen[fault.Code] = at
	case frame.Working:
		if l.open {
			l.log.Info("sensor working again")
			l.open = false
		}
	}
}
