package uplink

import (
	"encoding/json"
	"time"

	"example.org/edge-agent/uplink/message"
)

// twinMemory outlasts the longest usual pause between a twin's connections.
const twinMemory = 2 * time.Minute

// twinWatch reads a booth's own status topic for signs of another agent. One
// foreign status proves nothing, since it may be left from before a restart.
// The same stranger on a second connection, or announcing itself while we
// listen, does.
type twinWatch struct {
	instance   string
	connection uint64
	seen       time.Time
}

// observe reports whether a status is another agent's, or an earlier run's.
func (w *twinWatch) observe(in Inbound, self string) (foreign bool) {
	var status message.Status
	if json.Unmarshal(in.Payload, &status) != nil || status.Instance == "" || status.Instance == self {
		return false
	}
	if status.Instance == w.instance && status.Connection > w.connection || status.Online && !in.Retained {
		w.seen = time.Now()
	}
	w.instance, w.connection = status.Instance, status.Connection
	return true
}

func (w *twinWatch) suspected() bool { return !w.seen.IsZero() && time.Since(w.seen) < twinMemory }
