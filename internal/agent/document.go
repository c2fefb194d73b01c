package agent

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"example.org/edge-agent/drivers/document"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/booth/judge"
	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/console"
	"example.org/edge-agent/uplink/message"
)

// HandIn takes a scan from the kiosk's host.
func (a *Agent) HandIn(d console.Document) error {
	picture, done, undecodable := a.senses.camera.decodePortrait(d.Portrait)
	defer done()
	a.mu.Lock()
	defer a.mu.Unlock()
	scan := a.scanOf(d)
	wanted, err := a.booth.WantsPortrait(scan)
	if err != nil {
		// A document that comes too late to be judged may still be a listed person's.
		if errors.Is(err, booth.ErrNoMoreScans) && a.senses.searches() && a.senses.searchPortrait(picture, undecodable) == nil {
			a.observe(a.now, a.senses.verdicts(a.senses.faces.Report()))
		}
		return err
	}
	switch {
	case !wanted:
		err = a.senses.searchPortrait(picture, undecodable)
	case undecodable != nil:
		err = undecodable
	default:
		scan.Results.Portrait, err = a.senses.setPortrait(picture, a.portraitAge(d))
	}
	if err != nil {
		return fmt.Errorf("%w: portrait: %w", console.ErrBadInput, err)
	}
	if a.senses.searches() {
		scan.Searched = a.senses.faces.Report()
	}
	scan.Portrait = maphash.Bytes(a.salt, d.Portrait)
	if err := a.step(a.now, scan); err != nil {
		return err
	}
	a.keepZone(scan.Key, d.Zone, true)
	// The camera may have seen enough of the traveller already.
	if scan.Results.Portrait && a.status.Mode == message.Screening {
		a.observe(a.now, a.senses.verdicts(a.senses.faces.Report()))
	}
	return nil
}

// scanOf reduces a document to verdicts and hashes. Its number and dates go no further.
func (a *Agent) scanOf(d console.Document) booth.Scan {
	scan := booth.Scan{
		Crossing: d.Crossing, Supplement: d.Supplement,
		Results: judge.Document{CheckDigits: judge.Unreadable, Chip: d.Chip, Features: d.Features},
	}
	zone := d.Zone
	if zone == nil {
		return scan
	}
	// The misread character may lie elsewhere, so even such a zone is looked up.
	scan.Key = a.referrals.KeyOf(zone)
	scan.Lookup = a.lookUp(scan.Key, zone)
	if _, err := endOfValidity(zone); !zone.Checked {
		scan.Results.CheckDigits = judge.Failed
	} else if err == nil {
		scan.Results.CheckDigits = judge.Passed
		scan.Results.UnknownIssuer = !document.KnownIssuer(zone.Issuer) && !slices.Contains(a.settings.Issuers, zone.Issuer)
		scan.Reference = a.central.Reference(zone.Issuer, zone.Number, zone.Birth)
	}
	return scan
}

// lookUp asks the clock, the advance information and the undecided referrals about a
// document.
func (a *Agent) lookUp(key booth.DocumentKey, zone *frame.Document) (l booth.Lookup) {
	l.Advance, l.Exposure = a.advance(*zone)
	// No check digit says which reading of the issuer is right.
	for _, z := range a.open.zones {
		if z.key != key || z.Issuer == zone.Issuer || l.Advance == judge.Flagged {
			continue
		}
		if other, _ := a.advance(z.Document); other == judge.Flagged || other == judge.Malformed {
			l.Advance = other
		}
	}
	l.History, l.ChipOwed = a.referrals.Find(key, a.moment())
	l.InDate = inDate(zone, a.central.Now())
	return l
}

func inDate(zone *frame.Document, now clock.Reading) judge.Verdict {
	if end, err := endOfValidity(zone); err == nil && zone.Checked && now.Validity(end) != clock.Unknown {
		return verdictOf(now.Validity(end) == clock.Valid)
	}
	return ""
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
	case status == central.AdvanceMalformed:
		return judge.Malformed, judge.Exposure{}
	case status != central.AdvanceFound:
		return judge.Unsearchable, judge.Exposure{}
	case entry.Level == message.AdvanceCleared:
		return judge.Cleared, a.weighLeaks(entry.Leaked)
	default:
		return judge.Flagged, a.weighLeaks(entry.Leaked)
	}
}

// openZones are the zones that were read in the open crossing. They stay in memory
// until it ends, since a flag may yet arrive or the clock change.
type openZones struct {
	zones   []openZone
	advance uint64    // its count of changes, when they were last looked up
	time    time.Time // and the clock
	source  clock.Source
}

type openZone struct {
	key booth.DocumentKey
	frame.Document
	superseded bool // by a later reading of the same document
}

// maxZones allows for several readings of each document.
const maxZones = 4 * booth.MaxDocuments

// keepZone notes a reading. Only one that was taken speaks for its document.
func (a *Agent) keepZone(key booth.DocumentKey, zone *frame.Document, taken bool) {
	if zone == nil || a.status.Mode != message.Screening {
		return
	}
	o, next := &a.open, openZone{key: key, Document: *zone}
	next.Time = 0
	for i := range o.zones {
		if z := &o.zones[i]; z.key == key && taken && zone.Checked {
			z.superseded = true
		} else if z.key == key {
			next.superseded = true
		}
	}
	i := slices.IndexFunc(o.zones, func(z openZone) bool { return z.Document == next.Document })
	switch {
	case i >= 0:
		o.zones[i].superseded = o.zones[i].superseded && next.superseded
	case len(o.zones) < maxZones:
		o.zones = append(o.zones, next)
	default:
		o.zones[maxZones-1] = next
	}
	o.source = "" // Something may have changed since they were looked up.
}

// recheck looks the open crossing's documents up again, if the answers may differ.
func (a *Agent) recheck() {
	o := &a.open
	if len(o.zones) == 0 {
		return
	}
	changes, now := a.central.AdvanceChanges(), a.central.Now()
	// Documents expire at midnight, which is on a whole minute in every zone.
	minute := now.Time.Truncate(time.Minute)
	if changes == o.advance && minute.Equal(o.time) && now.Source == o.source {
		return
	}
	o.advance, o.time, o.source = changes, minute, now.Source
	for i := range o.zones {
		if z := &o.zones[i]; !z.superseded {
			a.booth.Recheck(z.key, a.lookUp(z.key, &z.Document))
		}
	}
}

func (o *openZones) forget() {
	clear(o.zones)
	o.zones = o.zones[:0]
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
