package central

import (
	"errors"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/journal"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

// journalledWarnings also leave an alert when they begin, since central systems
// may not see the booth's health while they last.
var journalledWarnings = []string{message.WarnJournalFull.Code, message.WarnDiscards.Code, message.WarnLimit.Code, message.WarnTwin.Code, message.WarnFlood.Code}

type warnings []message.Warning

func (w *warnings) addIf(raised bool, kind message.WarningKind, format string, args ...any) {
	if raised {
		*w = append(*w, kind.New(format, args...))
	}
}

// integrity is the factor by which the warnings lower the booth's trustworthiness.
func (w warnings) integrity() float64 {
	factor := 1.0
	for _, warning := range w {
		if warning.Severity == message.Critical {
			return 0
		} else if warning.Code != message.WarnNoBroker.Code {
			factor *= 0.8
		}
	}
	return factor
}

func (c *Central) warnings(now clock.Reading, extent journal.Extent) (w warnings) {
	unready := c.Ready()
	full := errors.Is(unready, journal.ErrFull)
	w.addIf(unready != nil && !full, message.WarnJournalFailed, "Screening has stopped: %v.", unready)
	w.addIf(full, message.WarnJournalFull, "Screening has stopped: undelivered records fill the journal.")
	w.addIf(!full && extent.UndeliveredBytes > c.options.Journal.maxBytes()*3/4, message.WarnJournalFilling,
		"Undelivered records take over three quarters of the journal.")
	w.addIf(!now.Believed(), message.WarnClock,
		"Every traveller is referred, because no document's expiry can be checked: the time is not known, only that it is past %s.", now.Time.Format(time.DateOnly))
	w.addIf(!now.Believed() && !full && extent.Bytes > c.options.Journal.maxBytes(), message.WarnJournalOvergrown,
		"The journal has outgrown journal.max_mib, since nothing is deleted while the time is not known.")

	w = append(w, c.advance().condition(now).warnings(c.referenceKey != nil)...)
	desired := c.desired.status()
	for _, name := range message.DesiredNames() {
		for _, r := range desired[name].Rejected {
			w.addIf(true, message.WarnDesired, "Version %d of the %s for %s was refused: %s.", r.Version, name, r.Booth, r.Reason)
		}
	}

	w.addIf(c.link == nil, message.WarnNoBroker, "No broker is configured, so records stay on the board.")
	if c.link != nil {
		link := c.link.Condition()
		w.addIf(link.Failure != nil && !link.Discarding, message.WarnUnreachable, "Records are kept until the broker is back: %v.", link.Failure)
		w.addIf(link.Discarding, message.WarnDiscards, "Records are kept, because %v.", uplink.ErrDiscarded)
		w.addIf(link.Limit > 0, message.WarnLimit,
			"The broker takes only %d bytes in a message, so larger ones go without their evidence or details, or stay on the booth.", link.Limit)
		w.addIf(len(link.Refused) > 0, message.WarnSubscription, "The broker refused subscriptions to %v.", link.Refused)
		w.addIf(link.Twin, message.WarnTwin, "Another agent connects as %s.", c.address)
		w.addIf(link.Flooded, message.WarnFlood, "Commands come faster than the booth takes them, and the excess is dropped.")
	}
	return w
}

func (a advanceCondition) warnings(hasKey bool) (w warnings) {
	w.addIf(a.flags && !hasKey, message.WarnUnsearchable,
		"Every traveller is referred, because the booth holds flags and has no key to look them up.")
	w.addIf(a.unheld != "" && hasKey, message.WarnFlagsDropped,
		"Every traveller is referred, because the booth could not keep all the flags that it was sent (%s).", a.unheld)
	w.addIf(a.stale != "", message.WarnAdvanceStale, "The copy of the advance information is stale: %s.", a.stale)
	w.addIf(a.rejected != "", message.WarnAdvanceRefused, "Some advance information was refused: %s.", a.rejected)
	return w
}

// UnsearchableFlags returns the warning that a start would raise if the state
// folder holds flags that cannot be looked up. It changes nothing.
func (c Config) UnsearchableFlags(stateDir string, now clock.Reading) []message.Warning {
	all := loadAdvance(filepath.Join(stateDir, "advance")).condition(now).warnings(c.ReferenceKeyFile != "")
	return slices.DeleteFunc(all, func(w message.Warning) bool { return w.Code != message.WarnUnsearchable.Code })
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
		w.addIf(free < lowSpace, message.WarnDiskLow, "Only %d MiB are free for the state folder.", free>>20)
	}
	return w
}

// CertificateWarnings returns what is wrong with the client certificate.
func CertificateWarnings(broker uplink.Broker, now time.Time) []message.Warning {
	const renewalTime = 14 * 24 * time.Hour
	var w warnings
	expiry, err := broker.CertificateExpiry()
	w.addIf(err != nil, message.WarnBadCertificate, "The next connection will fail: %v.", err)
	w.addIf(!expiry.IsZero() && expiry.Sub(now) < renewalTime, message.WarnCertificate,
		"The client certificate runs out on %s.", expiry.Format(time.DateOnly))
	return w
}
