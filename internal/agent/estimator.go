package agent

import (
	"fmt"

	"example.org/edge-agent/internal/booth/estimator"
	"example.org/edge-agent/internal/textfile"
	"example.org/edge-agent/uplink/message"
)

// LoadEstimator reads an estimator's file, or returns nil for an empty path.
func LoadEstimator(path string) (*estimator.Estimator, error) {
	if path == "" {
		return nil, nil
	}
	text, err := textfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	e, err := estimator.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

// applyEstimator switches to one from central or, without content, to the config's.
func (a *Agent) applyEstimator(content []byte) (err error) {
	e := a.ownEstimator
	if len(content) > 0 {
		if e, err = estimator.Parse(content); err != nil {
			return err
		}
	}
	if e != nil {
		if _, err := a.central.StoreModel(e.Text); err != nil {
			return err
		}
	}
	a.booth.UseEstimator(e)
	return nil
}

// estimatorOf returns the estimator to replay a summary with, if any.
func (r *Replayer) estimatorOf(stored *message.Summary) (*estimator.Estimator, error) {
	switch {
	case r.Estimator != nil || stored.Estimates == nil:
		return r.Estimator, nil
	case r.estimator != nil && r.estimator.Hash == stored.Estimates.Estimator:
		return r.estimator, nil
	}
	text, err := r.Models(stored.Estimates.Estimator)
	if err == nil {
		r.estimator, err = estimator.Parse(text)
	}
	return r.estimator, err
}
