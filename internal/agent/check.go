package agent

import (
	"errors"
	"fmt"
	"strings"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/sensors"
	"example.org/edge-agent/uplink/message"
)

// Check opens every file that a config names, as a start would, and returns all
// that is wrong with them. It touches no device, port or state folder, so the
// booth may be running. Its warnings allow for any updates from central.
func Check(cfg *config.Config, updates ...message.Desired) (warnings []string, err error) {
	rig, rigErr := sensors.Open(cfg.Sensors, sensors.Options{})
	if rigErr == nil {
		rigErr = rig.Close()
	}
	model, modelErr := LoadModel(cfg.Model)
	_, estimatorErr := LoadEstimator(cfg.Estimator)
	_, credentialsErr := loadCredentials(cfg.Credentials)
	senses, sensesErr := newSenses(cfg, nil)
	if err := errors.Join(rigErr, modelErr, estimatorErr, credentialsErr, sensesErr, cfg.Console.CheckFiles(), cfg.Broker.CheckFiles()); err != nil {
		return nil, err
	}
	b, err := booth.New(model, cfg.Screening, senses.equipment, nil)
	if err != nil {
		return nil, err
	}
	settings := cfg.Screening
	for _, update := range updates {
		// A start also goes on without one that it cannot use.
		if m, s, err := parseDesired(update.Name, update.Content, model, settings); err == nil && b.Use(m, s) == nil {
			model, settings = m, s
		}
	}
	if len(model.Added) > 0 {
		warnings = append(warnings, fmt.Sprintf("The model lacks the nodes %s, so the built-in ones are used.", strings.Join(model.Added, ", ")))
	}
	if reasons := b.Hopeless(fitted(cfg)); len(reasons) > 0 {
		warnings = append(warnings, hopelessText(reasons))
	}
	if e := &senses.equipment; e.FaceWeights && !e.AttackWeights {
		warnings = append(warnings, noAttackDetection)
	}
	if !cfg.HasBroker() {
		warnings = append(warnings, "There is no broker, so records stay in the journal.")
	}
	return warnings, nil
}

// fitted returns which sensors a config has.
func fitted(cfg *config.Config) (has [frame.NumSensors]bool) {
	for sensor := range frame.NumSensors {
		has[sensor] = cfg.Sensors.DriverOf(sensor) != ""
	}
	return has
}
