package booth

import (
	"reflect"

	"example.org/edge-agent/internal/daemon/booth/estimator"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/uplink/message"
)

// Replayer computes stored summaries again from their evidence. It compiles a
// model only when the next record needs another.
type Replayer struct {
	// Models returns a stored model's or estimator's text by its hash.
	Models func(hash string) ([]byte, error)
	// Model, Policy and Estimator, if set, replace those that a record was judged by.
	Model     *judge.Model
	Policy    *judge.Policy
	Estimator *estimator.Estimator

	estimator *estimator.Estimator
	judge     *judge.Judge
	cited     string
	policy    judge.Policy
}

// Reuse offers a compiled judge, for records that cite its model and policy.
func (r *Replayer) Reuse(j *judge.Judge, policy judge.Policy) {
	r.judge, r.cited, r.policy = j, j.Model().Hash, policy
}

// Replay returns the summary that follows from a record's evidence.
func (r *Replayer) Replay(stored *message.Summary, evidence message.Evidence) (message.Summary, error) {
	e, j, err := r.Recall(evidence)
	if err != nil {
		return message.Summary{}, err
	}
	learned, err := r.estimatorOf(stored)
	if err != nil {
		return message.Summary{}, err
	}
	return e.Conclude(j, learned, *stored), nil
}

// EarlierRules reports whether a summary was judged under other rules than this
// release has, so that its replay shows what today's would advise.
func EarlierRules(stored, replayed *message.Summary) bool {
	a, b := stored.JudgedBy, replayed.JudgedBy
	return a.Rules != b.Rules || a.Curves != b.Curves || stored.Model == replayed.Model && a.AddedNodes != b.AddedNodes
}

// Recall decodes a record's evidence, and returns it with its judge.
func (r *Replayer) Recall(stored message.Evidence) (e Evidence, _ *judge.Judge, err error) {
	if e, err = ParseEvidence(stored.Data); err != nil {
		return e, nil, err
	}
	if r.Policy != nil {
		e.Policy = *r.Policy
	}
	if r.judge != nil && r.cited == stored.Model && reflect.DeepEqual(r.policy, e.Policy) {
		return e, r.judge, nil
	}
	model := r.Model
	if model == nil {
		text, err := r.Models(stored.Model)
		if err != nil {
			return e, nil, err
		}
		if model, err = judge.ParseModel(text); err != nil {
			return e, nil, err
		}
	}
	r.judge, err = judge.New(model, e.Policy)
	r.cited, r.policy = stored.Model, e.Policy
	return e, r.judge, err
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
