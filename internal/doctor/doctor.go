// Package doctor examines a booth: its config, sensors, files, board and
// broker. Each check stands by itself, and each failure says what to do.
//
// While an agent runs, the doctor asks it about its sensors and opens no
// device. It never writes to the state folder.
package doctor

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"example.org/edge-agent/internal/clock"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/yamlfile"
	"example.org/edge-agent/uplink/message"
)

// Options say what to examine.
type Options struct {
	Config  string // the file's path
	Version string
	// ServiceState is the state folder of the installed service, which may hold
	// the devices whatever the config says.
	ServiceState string
	// Root is where /dev, /proc and /sys are looked for; by default, "/".
	Root string
	// System is the board's clock; by default, this machine's.
	System clock.System
}

// Report is all that an examination found.
type Report struct {
	Checks []Check

	options Options
	config  *config.Config
	health  *message.Health // the running agent's
}

// exam is an examination under way.
type exam struct {
	Options
	config  *config.Config
	sound   func(section string) bool // of the config
	agent   running
	now     clock.Reading
	updates []message.Desired // from central, which take the place of the config's
}

func newExam(options Options) *exam {
	options.Root = cmp.Or(options.Root, "/")
	return &exam{Options: options}
}

func (e *exam) report(checks []Check) *Report {
	return &Report{checks, e.Options, e.config, e.agent.health}
}

// Examine runs every check.
func Examine(ctx context.Context, options Options) *Report {
	e := newExam(options)
	configCheck := e.readConfig()
	e.config.Sensors.PrepareBuses()
	serviceCheck := e.findAgent(ctx, configCheck.OK)
	clockCheck := e.readClock()
	e.updates = e.config.SavedUpdates(e.config.StateDir, e.address())

	var sensorChecks, brokerChecks []Check
	var slow sync.WaitGroup
	slow.Go(func() { sensorChecks = e.checkSensors(ctx) })
	slow.Go(func() { brokerChecks = e.checkBroker(ctx) })
	slow.Wait()

	checks := slices.Concat(
		[]Check{configCheck, serviceCheck}, sensorChecks, e.checkBuses(),
		[]Check{e.checkPermissions(e.agentAccount()), e.checkWeights(), e.checkDecoders(ctx), e.checkModel(), clockCheck, e.checkDisk(), e.checkConsole()},
		brokerChecks, e.warnings(),
	)
	return e.report(append(checks, e.checkScreening(configCheck.OK, checks)))
}

// Failed returns the names of the checks that failed.
func (r *Report) Failed() (names []string) {
	for _, c := range r.Checks {
		if !c.OK {
			names = append(names, c.Name)
		}
	}
	return names
}

const configName = "config"

func (e *exam) readConfig() Check {
	text, unreadable := yamlfile.Read(e.Config)
	var mistakes error
	e.config, e.sound, mistakes = config.Salvage(e.Config, text)
	switch {
	case unreadable != nil:
		return failed(configName, unreadable.Error(), "Name the file with --config, run this with sudo, or make a config with 'edge-agent init'.")
	case mistakes != nil:
		return failed(configName, mistakes.Error(), "Mend these lines, and try them with 'edge-agent config check'.")
	}
	return passed(configName, "%s is valid, for %s", e.Config, e.address())
}

func (e *exam) address() message.Address {
	return message.Address{Site: e.config.Site, Booth: e.config.Booth}
}
