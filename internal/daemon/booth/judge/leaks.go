package judge

import (
	"context"
	"fmt"
	"math"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/exposure"
)

// Credentials turns the names of leaked attributes into an [Exposure]. It serves
// one caller at a time.
type Credentials struct {
	eco     *exposure.Ecosystem
	analyst *exposure.Analyst

	impersonation, booking, chip, portrait, other int
}

// NewCredentials checks that a network of attributes can serve a booth.
func NewCredentials(net *reasoner.Network) (*Credentials, error) {
	eco, err := exposure.New(net)
	if err != nil {
		return nil, err
	}
	c := &Credentials{eco: eco}
	for _, needed := range []struct {
		name  string
		index *int
	}{{"impersonation", &c.impersonation}, {"booking_reference", &c.booking}, {"chip_data", &c.chip}, {"portrait", &c.portrait}, {"other", &c.other}} {
		if *needed.index, err = eco.Index(needed.name); err != nil {
			return nil, fmt.Errorf("a booth's credentials need the attribute %q", needed.name)
		}
	}
	c.analyst, err = exposure.NewAnalyst(eco, exposure.Options{Method: exposure.Exact, MaxMemory: engineMemory})
	return c, err
}

// Weigh returns what these leaks imply. A name that the network lacks counts as
// the attribute "other", and is among those returned.
func (c *Credentials) Weigh(leaked []string) (x Exposure, unknown []string) {
	if len(leaked) == 0 {
		return x, nil
	}
	var known exposure.Known
	for _, name := range leaked {
		i, err := c.eco.Index(name)
		if err != nil {
			i, unknown = c.other, append(unknown, name)
		}
		known.Exposed = append(known.Exposed, i)
	}
	assessment, err := c.analyst.Assess(context.Background(), known)
	if err != nil {
		// The network holds these leaks impossible, so it cannot vouch for anything.
		return Exposure{round(math.Log(largest)), 1, 1, 1}, unknown
	}
	// A leak never counts in the traveller's favour: round makes 0 of what is less.
	rise := func(attribute int) float64 { return round(min(assessment.Risk(attribute).Rise(), 1)) }
	x = Exposure{Booking: rise(c.booking), Document: rise(c.chip), Face: rise(c.portrait)}
	if r := assessment.Risk(c.impersonation); r.After > r.Before {
		x.Impersonation = round(math.Log(min(r.After/r.Before*(1-r.Before)/max(1-r.After, 0), largest)))
	}
	return x, unknown
}
