package central

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// The codes of this package's warnings. docs/troubleshooting.md explains each.
const (
	warnJournalFailed  = "journal_failed"
	warnJournalFull    = "journal_full"
	warnJournalFilling = "journal_filling"
	warnDiskLow        = "disk_low"
	warnClock          = "clock_unknown"
	warnNoBroker       = "broker_unconfigured"
	warnUnreachable    = "broker_unreachable"
	warnDiscards       = "broker_discards"
	warnLimit          = "broker_limit"
	warnSubscription   = "subscription_refused"
	warnTwin           = "twin"
	warnFlood          = "command_flood"
	warnCertificate    = "certificate_expiring"
	warnDesired        = "desired_rejected"
	warnAdvanceStale   = "advance_stale"
	warnAdvanceRefused = "advance_rejected"
	warnUnsearchable   = "advance_unsearchable"
)

// journalledWarnings also leave an alert when they begin, since central systems
// may not see the booth's health while they last.
var journalledWarnings = []string{warnJournalFull, warnDiscards, warnLimit, warnTwin, warnFlood}

type warnings []message.Warning

func (w *warnings) addIf(raised bool, code string, severity message.Severity, format string, args ...any) {
	if raised {
		*w = append(*w, message.Warning{Code: code, Severity: severity, Text: fmt.Sprintf(format, args...)})
	}
}

// integrity is the factor by which the warnings lower the booth's trustworthiness.
func (w warnings) integrity() float64 {
	factor := 1.0
	for _, warning := range w {
		if warning.Severity == message.Critical {
			return 0
		} else if warning.Code != warnNoBroker {
			factor *= 0.8
		}
	}
	return factor
}

func (c *Central) warnings(now clock.Reading, extent journal.Extent) (w warnings) {
	unready := c.Ready()
	full := errors.Is(unready, journal.ErrFull)
	w.addIf(unready != nil && !full, warnJournalFailed, message.Critical, "Screening has stopped: %v. Free some space, or replace the card.", unready)
	w.addIf(full, warnJournalFull, message.Critical, "Screening has stopped: undelivered records fill the journal. Mend the link to the broker, or raise journal.max_mib.")
	w.addIf(!full && extent.UndeliveredBytes > c.options.Journal.maxBytes()*3/4, warnJournalFilling, message.Degraded,
		"Undelivered records take over three quarters of the journal. Mend the link to the broker before it fills.")
	w.addIf(!now.Believed(), warnClock, message.Critical,
		"Every traveller is referred, because no document's expiry can be checked: the time is not known, only that it is past %s. Set it from the console or the host program, or give the board NTP.", now.Time.Format(time.DateOnly))
	w.addIf(!now.Believed() && !full && extent.Bytes > c.options.Journal.maxBytes(), warnJournalFilling, message.Degraded,
		"The journal has outgrown journal.max_mib, since nothing is deleted while the time is not known. Set the time before the disk fills.")

	w = append(w, c.advance().condition(now).warnings(c.referenceKey != nil)...)
	desired := c.desired.status()
	for _, name := range message.DesiredNames() {
		for _, r := range desired[name].Rejected {
			w.addIf(true, warnDesired, message.Degraded, "Version %d of the %s for %s was refused: %s.", r.Version, name, r.Booth, r.Reason)
		}
	}

	w.addIf(c.link == nil, warnNoBroker, message.Degraded, "No broker is configured, so records stay on the board. Set broker.url.")
	if c.link != nil {
		link := c.link.Condition()
		w.addIf(link.Failure != nil && !link.Discarding, warnUnreachable, message.Degraded, "Records are kept until the broker is back: %v.", link.Failure)
		w.addIf(link.Discarding, warnDiscards, message.Critical, "Records are kept, because %v.", uplink.ErrDiscarded)
		w.addIf(link.Limit > 0, warnLimit, message.Degraded,
			"The broker takes only %d bytes in a message, so larger ones go without their evidence or details, or stay on the booth. Raise its limit.", link.Limit)
		w.addIf(len(link.Refused) > 0, warnSubscription, message.Degraded, "The broker refused subscriptions to %v. Allow them in its ACL.", link.Refused)
		w.addIf(link.Twin, warnTwin, message.Critical, "Another agent connects as %s. Give each board its own booth name.", c.address)
		w.addIf(link.Flooded, warnFlood, message.Degraded, "Commands come faster than the booth takes them, and the excess is dropped.")
	}
	return w
}

func (a advanceCondition) warnings(hasKey bool) (w warnings) {
	w.addIf(a.flags && !hasKey, warnUnsearchable, message.Critical,
		"Every traveller is referred, because the booth holds flags and has no key to look them up. Set reference_key_file to the site's key.")
	w.addIf(a.unheld != "" && hasKey, warnUnsearchable, message.Critical,
		"Every traveller is referred, because the booth could not keep all the flags that it was sent (%s). Publish that batch within the limits, or clear its topic.", a.unheld)
	w.addIf(a.stale != "", warnAdvanceStale, message.Degraded, "The copy of the advance information is stale: %s.", a.stale)
	w.addIf(a.rejected != "", warnAdvanceRefused, message.Degraded, "Some advance information was refused: %s.", a.rejected)
	return w
}

// UnsearchableFlags returns the warning that a start would raise if the state
// folder holds flags that cannot be looked up. It changes nothing.
func (c Config) UnsearchableFlags(stateDir string, now clock.Reading) []message.Warning {
	all := loadAdvance(filepath.Join(stateDir, "advance")).condition(now).warnings(c.ReferenceKeyFile != "")
	return slices.DeleteFunc(all, func(w message.Warning) bool { return w.Code != warnUnsearchable })
}

// checkSlowly renews the warnings that need the disk.
func (c *Central) checkSlowly() {
	w := append(DiskWarnings(c.options.StateDir), CertificateWarnings(c.options.Broker, c.Now().Time)...)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slow = w
}

// DiskWarnings returns what is wrong with the disk under a state folder.
func DiskWarnings(stateDir string) []message.Warning {
	const lowSpace = 64 << 20
	var w warnings
	var disk syscall.Statfs_t
	if syscall.Statfs(stateDir, &disk) == nil {
		free := disk.Bavail * uint64(disk.Bsize)
		w.addIf(free < lowSpace, warnDiskLow, message.Degraded, "Only %d MiB are free for the state folder. Free some space, or lower journal.max_mib.", free>>20)
	}
	return w
}

// CertificateWarnings returns what is wrong with the client certificate.
func CertificateWarnings(broker uplink.Broker, now time.Time) []message.Warning {
	const renewalTime = 14 * 24 * time.Hour
	var w warnings
	expiry, err := broker.CertificateExpiry()
	w.addIf(err != nil, warnCertificate, message.Degraded, "The next connection will fail: %v. Replace the certificate's files.", err)
	w.addIf(!expiry.IsZero() && expiry.Sub(now) < renewalTime, warnCertificate, message.Degraded,
		"The client certificate runs out on %s. Replace its files; no restart is needed.", expiry.Format(time.DateOnly))
	return w
}
