package backoffice

import (
	"fmt"

	"example.org/edge-agent/internal/config"
	"example.org/edge-agent/internal/yamlfile"
	"example.org/edge-agent/uplink/message"
)

// ReadDesired checks a file as a booth will. A model in any format
// becomes the YAML that booths take.
func ReadDesired(name, path string) (content []byte, err error) {
	switch name {
	case message.DesiredModel:
		model, err := config.LoadModel(path)
		if err != nil {
			return nil, err
		}
		content = model.Text
	case message.DesiredEstimator:
		estimator, err := config.LoadEstimator(path)
		if err != nil {
			return nil, err
		}
		content = estimator.Text
	default:
		if content, err = yamlfile.Read(path); err != nil {
			return nil, err
		}
		if _, err := config.ParseSettings(path, content); err != nil {
			return nil, err
		}
	}
	if len(content) == 0 || len(content) > message.MaxDesiredContent {
		return nil, fmt.Errorf("%s: has %d bytes, and a booth takes 1 to %d", path, len(content), message.MaxDesiredContent)
	}
	return content, nil
}
