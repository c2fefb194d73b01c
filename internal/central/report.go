package central

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"example.org/edge-agent/uplink/message"
)

// SetModel names the model in use, for the status.
func (c *Central) SetModel(hash string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.model = hash
}

// SetState publishes what the booth is doing, if that has changed. It does not wait.
func (c *Central) SetState(state message.State) {
	c.mu.Lock()
	changed := state != c.state
	c.state = state
	c.mu.Unlock()
	if changed {
		c.publishState()
	}
}

// publishState does so if the state or the journal has changed.
func (c *Central) publishState() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil || c.state.Mode == "" {
		return
	}
	extent := c.journal.Extent()
	if now := (message.StateMessage{State: c.state, Journal: extent.ID, Seq: extent.Last}); now != c.published {
		payload, _ := json.Marshal(now) // It holds nothing that can fail.
		c.published = now
		c.link.Retain(message.KindState, payload)
	}
}

// SetHealth takes the agent's share of the booth's health: Sensors,
// Trustworthiness and its own Warnings. It copies them, and does not wait.
func (c *Central) SetHealth(health message.Health) {
	health.Sensors, health.Warnings = maps.Clone(health.Sensors), slices.Clone(health.Warnings)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.health = health
}

// Health returns the booth's whole health, as it is published.
func (c *Central) Health() message.Health {
	c.mu.Lock()
	h := c.health
	slow := c.slow
	c.mu.Unlock()
	if h.Sensors == nil {
		h.Sensors = map[string]message.SensorHealth{}
	}
	now, extent := c.Now(), c.journal.Extent()
	h.Time = now.Time.Truncate(time.Second)
	h.Clock = message.ClockHealth{Believed: now.Believed(), Source: string(now.Source)}
	h.Journal = message.JournalHealth{
		Writable: c.Ready() == nil, Bytes: extent.Bytes, MaxBytes: c.options.Journal.maxBytes(),
		Undelivered: extent.Last - min(extent.Delivered, extent.Last),
	}
	own := append(c.warnings(now, extent), slow...)
	h.Trustworthiness *= own.integrity()
	h.Warnings = append(append([]message.Warning{}, h.Warnings...), own...)
	return h
}

// Status returns what the booth runs, and how far its journal has come.
func (c *Central) Status() message.Status {
	extent := c.journal.Extent()
	status := message.Status{
		Online: c.link != nil && c.link.Condition().Connected, Version: c.options.Version,
		Journal: extent.ID, Earlier: extent.Earlier, Run: extent.Run,
		Seq: extent.Last, Delivered: extent.Delivered, Confirmed: extent.Confirmed, Desired: c.desired.status(),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	status.Model = c.model
	return status
}

// reporter publishes status and health when they change, and health at least
// once a minute.
type reporter struct {
	status   message.Status
	gist     string
	healthAt time.Time
	warnings []message.Warning
}

func (r *reporter) refresh(c *Central) {
	health := c.Health()
	for _, w := range health.Warnings {
		isNew := !slices.ContainsFunc(r.warnings, func(old message.Warning) bool { return old.Code == w.Code })
		if isNew && slices.Contains(journalledWarnings, w.Code) {
			c.alert(message.Alert{Code: w.Code, Text: w.Text})
		}
	}
	r.warnings = health.Warnings
	if c.link == nil {
		return
	}
	c.publishState()
	if status := c.Status(); !reflect.DeepEqual(status, r.status) {
		r.status = status
		c.link.StatusChanged()
	}
	if gist := gistOf(health); gist != r.gist || time.Since(r.healthAt) >= time.Minute {
		payload, err := json.Marshal(health)
		if err != nil {
			c.log.Error("cannot publish health", "cause", err)
			return
		}
		r.gist, r.healthAt = gist, time.Now()
		c.link.Retain(message.KindHealth, payload)
	}
}

// gistOf leaves out what changes all the time.
func gistOf(h message.Health) string {
	var parts []string
	for name, sensor := range h.Sensors {
		parts = append(parts, name+sensor.Status)
	}
	for _, w := range h.Warnings {
		parts = append(parts, w.Code)
	}
	slices.Sort(parts)
	return fmt.Sprintf("%v %v %.2f", parts, h.Clock, h.Trustworthiness)
}
