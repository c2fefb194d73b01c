package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/internal/durable"
	"example.org/edge-agent/internal/facefiles"
	"example.org/edge-agent/internal/referral"
	"example.org/edge-agent/uplink/message"
)

// cite returns the software and the files that a booth's records are judged by.
func cite(cfg *config.Config, version string) (b message.Basis, err error) {
	var errs [5]error
	b.Software = version
	if cfg.Face.Weights != "" && cfg.Sensors.Camera != nil {
		b.Weights, errs[0] = facefiles.WeightsDigest(cfg.Face.Weights)
		b.Embedder = string(cfg.Face.Embedder)
		b.Calibration, errs[1] = facefiles.Digest(cfg.Face.Calibration)
		b.Watchlist, errs[2] = facefiles.Digest(cfg.Face.Watchlist)
	}
	if radar := cfg.Sensors.UWB; radar != nil {
		b.Detector, errs[3] = facefiles.Digest(radar.Detector)
	}
	b.Credentials, errs[4] = facefiles.Digest(cfg.Credentials)
	return b, errors.Join(errs[:]...)
}

// record stores a crossing's record, or else holds the booth until it can.
func (a *Agent) record(r *booth.Record) {
	a.referrals.Add(r, a.moment())
	a.keepEnded(r)
	a.unsaved = append(a.unsaved, r)
	a.saveOrHold()
}

// maxUnsavedAlerts bounds the alerts that wait for a failing disk.
const maxUnsavedAlerts = 64

// alert is record for an alert.
func (a *Agent) alert(alert message.Alert) {
	a.alerts = append(a.alerts[max(0, len(a.alerts)+1-maxUnsavedAlerts):], alert)
	a.saveOrHold()
}

func (a *Agent) saveOrHold() { a.holdFor(cmp.Or(a.save(), a.central.Ready())) }

// save writes all that waits for the disk. What fails goes on waiting. A referral
// is remembered first, so that no crash leaves its summary without that.
func (a *Agent) save() error {
	if err := cmp.Or(a.saveManual(), a.referrals.Save()); err != nil {
		return err
	}
	for len(a.unsaved) > 0 {
		if err := a.saveRecord(a.unsaved[0]); err != nil {
			return err
		}
		a.unsaved = slices.Delete(a.unsaved, 0, 1)
	}
	for len(a.alerts) > 0 {
		if _, err := a.central.AppendAlert(a.alerts[0]); err != nil {
			return err
		}
		a.alerts = a.alerts[1:]
	}
	return nil
}

func (a *Agent) saveRecord(r *booth.Record) error {
	summary := &r.Summary
	data, err := json.Marshal(&r.Evidence)
	if err != nil {
		return err
	}
	header, err := a.central.AppendSummary(*summary, message.Evidence{Model: summary.Model, Data: data})
	if err != nil {
		return err
	}
	a.result = resultOf(summary)
	if a.manual.why() != "" && summary.Recommendation == message.Proceed || a.booth.Status().Mode == message.Screening {
		a.result = nil // The officer, or the next traveller, has had the booth since.
	}
	a.log.Info("crossing ended", "crossing", summary.Crossing, "seq", header.Seq, "ended", summary.Ended, "recommendation", summary.Recommendation)
	if a.options.OnSummary != nil {
		a.options.OnSummary(header, summary)
	}
	return nil
}

func resultOf(s *message.Summary) *console.Result {
	return &console.Result{Crossing: s.Crossing, Ended: s.Ended, Recommendation: s.Recommendation}
}

// noteOpen lets the next run issue the open crossing's summary, with all that was
// found against the traveller, if this one dies.
func (a *Agent) noteOpen() error {
	version := a.booth.NoteVersion()
	if version == a.noted {
		return nil
	}
	if a.noted = version; a.booth.Status().Mode != message.Screening {
		return nil
	}
	note := a.booth.Note()
	data, err := json.Marshal(note)
	return cmp.Or(err, a.central.NoteOpen(note.Crossing, data, version.Refuted != 0), a.central.Ready())
}

// resumeCrossing refers the crossing that the last run left open, and has the
// traveller who was referred last go on waiting.
func (a *Agent) resumeCrossing() {
	waiting := booth.Referred{}
	if data, ok := a.central.Interrupted(); ok {
		var note booth.Note
		_ = json.Unmarshal(data, &note) // It is referred on what can be read.
		a.record(a.booth.Interrupted(note))
		waiting.Crossing = note.Crossing
	} else if recent, err := a.central.Latest(waitingDepth); err == nil {
		waiting = a.lastReferred(recent)
	}
	if waiting.Crossing != "" && !a.options.Fresh {
		a.observe(0, waiting)
	}
	a.Tick(0)
}

// waitingDepth allows for decisions on earlier crossings after the last summary.
const waitingDepth = 16

// lastReferred returns the latest crossing, if it was referred and is undecided.
func (a *Agent) lastReferred(recent []message.Record) booth.Referred {
	var decided []string
	for _, r := range slices.Backward(recent) {
		if r.Outcome != nil {
			decided = append(decided, r.Outcome.Crossing)
			continue
		}
		if r.Summary.Recommendation != message.Refer || slices.Contains(decided, r.Summary.Crossing) {
			break
		}
		waiting := booth.Referred{Crossing: r.Summary.Crossing, Waited: max(a.central.Now().Time.Sub(r.Time), 0)}
		if waiting.Waited < booth.OfficerWait {
			a.result = resultOf(r.Summary)
		}
		return waiting
	}
	return booth.Referred{}
}

// loadReferrals hands the booth to an officer if referrals may have been forgotten.
func (a *Agent) loadReferrals() (err error) {
	write := durable.WriteFile
	if a.options.Volatile {
		write = func(path string, content []byte) error { return os.WriteFile(path, content, 0o600) }
	}
	a.referrals, err = referral.Open(filepath.Join(a.config.StateDir, "referrals.json"), write, a.moment())
	if !errors.Is(err, referral.ErrDamaged) {
		return err
	}
	why := "The list of undecided referrals was damaged, so the booth would not know a traveller who tries again. Deal with the referrals of the last 24 hours, and put it back in service."
	a.manual.officer, a.manual.unsaved = why, true
	a.alerts = append(a.alerts, message.Alert{Code: "manual", Text: why})
	return nil
}

func (a *Agent) moment() referral.Moment {
	m := referral.Moment{Running: a.central.Running()}
	if now := a.central.Now(); now.Source == clock.Network {
		m.Network = now.Time
	}
	return m
}
