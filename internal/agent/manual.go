package agent

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/durable"
	"example.org/edge-agent/uplink/message"
)

// manual holds the reasons for which the booth is out of service.
type manual struct {
	officer     string // someone switched it; this outlasts a restart
	unsaved     bool   // that is not on the disk yet
	maintenance string
	journal     string // nothing can be recorded; this ends by itself
}

func (m manual) why() string { return cmp.Or(m.journal, m.maintenance, m.officer) }

func (a *Agent) manualFile() string { return filepath.Join(a.config.StateDir, "manual") }

// manualSize is a disk's sector, which it writes whole or not at all. The file is
// padded to that, and overwritten in place, so that a full disk can still take it.
const manualSize = 512

func (a *Agent) loadManual() error {
	why, err := os.ReadFile(a.manualFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if a.manual.officer = strings.TrimSpace(string(why)); len(why) != manualSize {
		a.manual.unsaved = true
	}
	return nil
}

func (a *Agent) writeManual(why string) error {
	file, err := os.OpenFile(a.manualFile(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	sector := bytes.Repeat([]byte{' '}, manualSize)
	copy(sector, why)
	if _, err = file.Write(sector); err == nil && !a.options.Volatile {
		err = cmp.Or(file.Sync(), durable.SyncDir(a.config.StateDir))
	}
	return errors.Join(err, file.Close())
}

// saveManual writes a switch that the disk has not yet taken.
func (a *Agent) saveManual() (err error) {
	if a.manual.unsaved {
		err = a.writeManual(a.manual.officer)
		a.manual.unsaved = err != nil
	}
	return err
}

// holdFor keeps the booth in manual for as long as the journal has a fault.
func (a *Agent) holdFor(fault error) {
	why := ""
	if fault != nil {
		why = "The journal cannot take records: " + fault.Error()
	}
	if fault != nil && a.manual.journal == "" {
		a.log.Error("going to manual", "error", fault)
	}
	a.manual.journal = why
	if a.manual.why() != a.booth.Status().Why {
		a.observe(a.now, booth.Manual{Why: a.manual.why()})
	}
}

// switchManual takes the booth out of service for a reason, or puts it back if
// that is empty. A failing disk does not keep it in service, but the switch is not
// acknowledged, and is written as soon as it can be.
func (a *Agent) switchManual(why string) error {
	err := a.writeManual(why)
	if a.manual.unsaved = err != nil; err == nil || why != "" {
		a.manual.officer = why
		a.observe(a.now, booth.Manual{Why: a.manual.why()})
	}
	return err
}

// SetManual is the officer's switch on the console.
func (a *Agent) SetManual(manual bool, officer string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if manual == (a.manual.officer != "") {
		return a.saveManual()
	}
	alert, why := message.Alert{Code: "resumed", Text: "Officer " + officer + " put the booth back in service."}, ""
	if manual {
		why = "Officer " + officer + " switched the booth to manual."
		alert = message.Alert{Code: "manual", Text: why}
	}
	if err := a.switchManual(why); err != nil {
		return err
	}
	// The switch holds even if the journal cannot take its alert yet.
	a.alert(alert)
	return nil
}
