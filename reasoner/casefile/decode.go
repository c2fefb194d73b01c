package casefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/fusion"
)

// keys are those of a case, by the kind of finding that each holds.
var keys = [...]string{
	reasoner.Hard: "evidence", reasoner.Likelihood: "likelihood", reasoner.IntervalFinding: "interval", reasoner.MassFinding: "mass",
}

// decoder adds the findings in a line of JSON to its evidence.
type decoder struct {
	net      *reasoner.Network
	index    map[string]int
	evidence *reasoner.Evidence
	numbers  []float64
	bounds   []reasoner.Interval
}

func newDecoder(net *reasoner.Network) decoder {
	index := make(map[string]int, len(net.Nodes))
	for i := range net.Nodes {
		index[net.Nodes[i].Name] = i
	}
	return decoder{net: net, index: index, evidence: reasoner.NewEvidence(net)}
}

func (d *decoder) decode(line []byte) error {
	if !json.Valid(line) {
		return fmt.Errorf("not one JSON object on one line: %w", json.Unmarshal(line, new(json.RawMessage)))
	}
	object := gjson.ParseBytes(bytes.TrimSpace(line))
	if !object.IsObject() {
		return fmt.Errorf("a case is a JSON object, not %.40s", object.Raw)
	}
	var stray error
	understood := false
	for key, value := range object.ForEach {
		if kind := kindOf(key.Str); kind != reasoner.Unobserved {
			understood = true
			if err := d.addAll(kind, value); err != nil {
				return err
			}
		} else if node, found := d.index[key.Str]; found && !understood && slices.Contains(d.net.Nodes[node].States, stateName(value)) {
			stray = fmt.Errorf(`findings belong under a key, like {"evidence": {%q: %s}}`, key.Str, value.Raw)
		}
	}
	if understood {
		return nil
	}
	return stray // Ignoring it would give the priors for an answer.
}

func kindOf(key string) reasoner.Kind {
	for kind, name := range keys {
		if len(key) == len(name) && strings.EqualFold(key, name) {
			return reasoner.Kind(kind)
		}
	}
	return reasoner.Unobserved
}

// stateName takes a number or a truth value as it is spelt.
func stateName(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

func (d *decoder) addAll(kind reasoner.Kind, findings gjson.Result) error {
	if findings.Type == gjson.Null {
		return nil
	} else if !findings.IsObject() {
		return fmt.Errorf("%q is an object with a key for each node, not %.40s", keys[kind], findings.Raw)
	}
	for name, value := range findings.ForEach {
		node, found := d.index[name.Str]
		if !found {
			_, err := d.net.Index(name.Str)
			return err
		}
		if value.Type == gjson.Null {
			continue
		}
		if err := refuseSecond(d.evidence, node); err != nil {
			return err
		}
		if err := d.add(kind, node, value); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) add(kind reasoner.Kind, node int, value gjson.Result) error {
	var fault error
	switch kind {
	case reasoner.Hard:
		return addState(d.evidence, node, stateName(value))
	case reasoner.Likelihood:
		if fault = d.readNumbers(value); fault == nil {
			return d.evidence.SetLikelihood(node, d.numbers)
		}
	case reasoner.IntervalFinding:
		if fault = d.readBounds(value); fault == nil {
			return d.evidence.SetInterval(node, d.bounds)
		}
	default:
		var claims fusion.Claims
		if fault = claims.UnmarshalJSON([]byte(value.Raw)); fault == nil {
			return addClaims(d.evidence, node, claims)
		}
	}
	return fmt.Errorf("finding on %q: %w", d.net.Nodes[node].Name, fault)
}

func (d *decoder) readNumbers(list gjson.Result) error {
	var ok bool
	if d.numbers, ok = fusion.AppendNumbers(d.numbers[:0], list); !ok {
		return fmt.Errorf("%.60s is not a list of numbers", list.Raw)
	}
	return nil
}

func (d *decoder) readBounds(list gjson.Result) error {
	if !list.IsArray() {
		return errBounds
	}
	d.bounds = d.bounds[:0]
	for _, item := range list.ForEach {
		if d.readNumbers(item) != nil || len(d.numbers) != 2 {
			return errBounds
		}
		d.bounds = append(d.bounds, reasoner.Interval{Low: d.numbers[0], High: d.numbers[1]})
	}
	return nil
}

var errBounds = errors.New("write each interval as [low, high]")
