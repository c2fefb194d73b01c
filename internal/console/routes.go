package console

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"example.org/edge-agent/internal/booth"
	"example.org/edge-agent/uplink/message"
)

type handler func(http.ResponseWriter, *http.Request) error

// endpoint returns the value that answers a request, as JSON.
type endpoint func(*http.Request) (any, error)

// api serves one booth.
type api struct {
	Booth
	largeBody chan struct{} // is held while one is in memory
}

// routes is the whole API. A test holds openapi.yaml to it.
func routes(b Booth) map[string]handler {
	a := api{b, make(chan struct{}, 1)}
	return map[string]handler{
		"GET /v1/state":  answer(func(*http.Request) (any, error) { return a.state(), nil }),
		"GET /v1/events": events(b),
		"GET /v1/health": answer(func(*http.Request) (any, error) { return b.Health(), nil }),

		"POST /v1/crossings":                 a.drive(func() order { return new(BeginRequest) }),
		"PUT /v1/crossings/{id}/declaration": a.drive(func() order { return new(Declaration) }),
		"POST /v1/crossings/{id}/prompt":     a.drive(func() order { return new(PromptRequest) }),
		"POST /v1/crossings/{id}/answer":     a.drive(func() order { return new(AnswerRequest) }),
		"POST /v1/crossings/{id}/liveness":   a.report(booth.LivenessReport, maxBody, a.vouch),
		"POST /v1/crossings/{id}/cancel":     a.drive(func() order { return new(cancelRequest) }),
		"POST /v1/crossings/{id}/end":        a.drive(func() order { return new(endRequest) }),
		"POST /v1/crossings/{id}/document":   a.report(booth.ScanReport, maxDocumentBody, a.handIn),

		"GET /v1/crossings":                  answer(func(*http.Request) (any, error) { return b.Recent() }),
		"GET /v1/crossings/{id}":             answer(func(r *http.Request) (any, error) { return b.Crossing(r.PathValue("id")) }),
		"GET /v1/crossings/{id}/network.svg": picture("image/svg+xml", b.DrawNetwork),
		"POST /v1/crossings/{id}/decision":   answer(a.decide),

		"PUT /v1/manual": answer(a.switchManual),
		"PUT /v1/time":   answer(a.tellTime),

		"PUT /v1/maintenance":              answer(a.switchMaintenance),
		"GET /v1/maintenance":              answer(func(*http.Request) (any, error) { return b.Views() }),
		"GET /v1/maintenance/picture":      picture("image/*", func(w io.Writer, _ string) error { return b.WritePicture(w) }),
		"POST /v1/maintenance/calibration": answer(a.calibrate),

		"GET /metrics": func(w http.ResponseWriter, _ *http.Request) error {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4")
			b.WriteMetrics(w)
			return nil
		},
	}
}

func answer(e endpoint) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := e(r)
		if err == nil {
			respond(w, http.StatusOK, body)
		}
		return err
	}
}

// picture answers with what write makes, unless that fails.
func picture(contentType string, write func(w io.Writer, crossing string) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var content bytes.Buffer
		defer func() { clear(content.Bytes()) }()
		if err := write(&content, r.PathValue("id")); err != nil {
			return err
		}
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(content.Bytes()) // A client that has gone cannot be told.
		return nil
	}
}

// order is a request that makes one input to the booth.
type order interface {
	input(crossing string) (booth.Input, error)
}

func (a api) drive(newOrder func() order) handler {
	return answer(func(r *http.Request) (any, error) {
		request := newOrder()
		if err := decode(r, request); err != nil {
			return nil, err
		}
		in, err := request.input(r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		return a.Apply(in)
	})
}

func (a api) state() State {
	state, _ := a.Watch()
	return state
}

func (a api) handIn(crossing string, body []byte) error {
	var request DocumentRequest
	defer func() { clear(request.Portrait) }()
	if err := parse(body, &request); err != nil {
		return err
	}
	document, err := request.parse(crossing)
	if err != nil {
		return err
	}
	return a.HandIn(document)
}

func (a api) vouch(crossing string, body []byte) error {
	var request LivenessRequest
	if err := parse(body, &request); err != nil {
		return err
	}
	in, err := request.input(crossing)
	if err == nil {
		_, err = a.Apply(in)
	}
	return err
}

func (a api) decide(r *http.Request) (any, error) {
	var request DecisionRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	outcome := request.outcome(r.PathValue("id"))
	if err := a.Decide(outcome); err != nil {
		return nil, err
	}
	crossing, err := a.Crossing(outcome.Crossing)
	if errors.Is(err, ErrUnknownCrossing) { // Its summary was erased.
		return Crossing{Crossing: outcome.Crossing, Outcomes: []message.Outcome{outcome}}, nil
	}
	return crossing, err
}

func (a api) switchManual(r *http.Request) (any, error) {
	var request ManualRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	if err := checkSwitch("manual", request.Manual, "officer", request.Officer); err != nil {
		return nil, err
	}
	err := a.SetManual(*request.Manual, request.Officer)
	return a.state(), err
}

func (a api) tellTime(r *http.Request) (any, error) {
	var request TimeRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	err := a.SetTime(request.Time)
	return a.Health(), err
}

func (a api) switchMaintenance(r *http.Request) (any, error) {
	var request MaintenanceRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	if err := checkSwitch("maintenance", request.Maintenance, "technician", request.Technician); err != nil {
		return nil, err
	}
	err := a.SetMaintenance(*request.Maintenance, request.Technician)
	return a.state(), err
}

func (a api) calibrate(r *http.Request) (any, error) {
	var request CalibrationRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	step, err := oneOf("step", request.Step, EmptyBooth, Zone)
	if err != nil {
		return nil, err
	}
	if err := a.Calibrate(step); err != nil {
		return nil, err
	}
	return a.Views()
}
