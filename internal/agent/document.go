package agent

import (
	"fmt"
	"hash/maphash"
	"time"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/uplink/message"
)

// HandIn takes a scan from the kiosk's host.
func (a *Agent) HandIn(d console.Document) (console.State, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	scan := a.scanOf(d)
	wanted, err := a.booth.WantsPortrait(scan)
	if err != nil {
		return console.State{}, err
	} else if !wanted {
		d.Portrait = nil
	}
	if scan.Results.Portrait, err = a.senses.setPortrait(d.Portrait, a.portraitAge(d)); err != nil {
		return console.State{}, fmt.Errorf("%w: portrait: %w", console.ErrBadInput, err)
	}
	if err := a.step(a.now, scan); err != nil {
		return console.State{}, err
	}
	// The camera may have seen enough of the traveller already.
	if scan.Results.Portrait && a.status.Mode == message.Screening {
		a.observe(a.now, a.senses.verdicts(a.senses.faces.Report()))
	}
	return a.state(), nil
}

// scanOf reduces a document to verdicts. Its number and dates go no further.
func (a *Agent) scanOf(d console.Document) booth.Scan {
	scan := booth.Scan{
		Crossing: d.Crossing, Supplement: d.Supplement,
		Results: judge.Document{CheckDigits: judge.Unreadable, Chip: d.Chip, Features: d.Features},
	}
	zone := d.Zone
	if zone == nil {
		return scan
	}
	if scan.Results.CheckDigits = verdictOf(zone.Checked); !zone.Checked {
		return scan
	}
	scan.Identity = maphash.Comparable(a.salt, [...]string{zone.Issuer, zone.Number, zone.Birth}) | 1
	scan.Reference = a.central.Reference(zone.Issuer, zone.Number, zone.Birth)
	scan.Advance, scan.Exposure = a.advance(*zone)
	if expiry, err := endOfValidity(zone); err != nil {
		scan.Results.CheckDigits = judge.Unreadable
	} else if verdict := a.central.Now().Expiry(expiry); verdict != clock.Unknown {
		scan.Results.InDate = verdictOf(verdict == clock.Valid)
	}
	return scan
}

func (a *Agent) advance(zone frame.Document) (judge.Advance, judge.Exposure) {
	lookUp := a.options.Advance
	if lookUp == nil {
		lookUp = a.central.Advance
	}
	switch entry, status := lookUp(zone); {
	case status == central.AdvanceStale:
		return judge.Stale, judge.Exposure{}
	case status == central.AdvanceNone:
		return judge.NoAdvance, judge.Exposure{}
	case entry.Level == message.AdvanceCleared:
		return judge.Cleared, a.weighLeaks(entry.Leaked)
	default:
		return judge.Flagged, a.weighLeaks(entry.Leaked)
	}
}

// endOfValidity returns the end of a document's last day, in the board's time
// zone.
func endOfValidity(zone *frame.Document) (time.Time, error) {
	lastDay, err := time.ParseInLocation("060102", zone.Expiry, time.Local)
	return lastDay.AddDate(0, 0, 1), err
}

const (
	year = 365 * 24 * time.Hour
	// ICAO recommends no longer, and most adults' passports have it.
	usualValidity = 10 * year
)

func (a *Agent) portraitAge(d console.Document) time.Duration {
	issued, now := d.Issued, a.central.Now()
	if issued.IsZero() && d.Zone != nil {
		if expiry, err := endOfValidity(d.Zone); err == nil {
			issued = expiry.Add(-usualValidity)
		}
	}
	if issued.IsZero() || !now.Believed() {
		return usualValidity / 2
	}
	return min(max(now.Time.Sub(issued), 0), usualValidity)
}
