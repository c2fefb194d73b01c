package uplink

import (
	"encoding/json"
	"time"

	"example.org/edge-agent/uplink/message"
)

// twinMemory outlasts the longest usual pause between a twin's connections.
const twinMemory = 2 * time.Minute

// twinWatch reads a booth's own status topic for signs of a twin: another agent
// under the same name. One status of another instance proves nothing, since it may
// be left from before a restart. It is a twin if that instance's count of
// connections rises, or if it comes online while we listen.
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
