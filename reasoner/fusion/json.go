package fusion

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/reasoner"
)

// MaxProblemBytes is the size of the largest file that [ReadProblem] reads.
const MaxProblemBytes = 1 << 20

// ReadProblem reads one JSON object.
func ReadProblem(r io.Reader) (*Problem, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), MaxProblemBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxProblemBytes {
		return nil, fmt.Errorf("the file is larger than %s", reasoner.FormatBytes(MaxProblemBytes))
	}
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); bad {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	}
	// Unlike decoding into a map, gjson keeps the keys in order and shows a repeated one.
	object := gjson.ParseBytes(data)
	if !object.IsObject() {
		return nil, errNoObject
	}
	p, seen := &Problem{}, map[string]bool{}
	for name, value := range object.ForEach {
		key := name.Str
		if seen[strings.ToLower(key)] {
			return nil, fmt.Errorf("%q is given twice", key)
		}
		if err := p.set(key, value); err != nil {
			return nil, err
		}
		seen[strings.ToLower(key)] = true
	}
	if !seen["frame"] || !seen["sources"] {
		return nil, errors.New(`"frame" and "sources" are needed; the keys are empty, frame, importance, model, reliability, sources`)
	}
	return p, nil
}

var errNoObject = errors.New("expected a JSON object")

func (p *Problem) set(key string, value gjson.Result) error {
	shape, ok := "a list of numbers", true
	switch strings.ToLower(key) {
	case "frame":
		shape, ok = "a list of names", json.Unmarshal([]byte(value.Raw), &p.Frame) == nil
	case "model":
		shape, ok = "a word", json.Unmarshal([]byte(value.Raw), &p.Model) == nil
	case "empty":
		shape, ok = "a list of propositions", json.Unmarshal([]byte(value.Raw), &p.Empty) == nil
	case "reliability":
		p.Reliability, ok = AppendNumbers(nil, value)
	case "importance":
		p.Importance, ok = AppendNumbers(nil, value)
	case "sources":
		if shape, ok = "a list of objects", value.IsArray(); !ok {
			break
		}
		for _, source := range value.ForEach {
			var claims Claims
			if err := claims.UnmarshalJSON([]byte(source.Raw)); err != nil {
				return fmt.Errorf("source %d: %w", len(p.Sources)+1, err)
			}
			p.Sources = append(p.Sources, claims)
		}
	default:
		p.Ignored = append(p.Ignored, key)
	}
	if !ok && value.Type != gjson.Null {
		return fmt.Errorf("%q must be %s", key, shape)
	}
	return nil
}

// Claims are one source, in JSON an object from propositions to masses.
type Claims []Claim

// UnmarshalJSON keeps the claims in order, with any that are repeated.
func (c *Claims) UnmarshalJSON(source []byte) error {
	object := gjson.ParseBytes(source)
	if !object.IsObject() {
		return errNoObject
	}
	*c = nil
	for proposition, mass := range object.ForEach {
		if !isNumber(mass) {
			return fmt.Errorf("the mass of %.80q must be a number, not %.40s", proposition.Str, mass.Raw)
		}
		*c = append(*c, Claim{proposition.Str, mass.Num})
	}
	return nil
}

// AppendNumbers appends the elements of a JSON array, and reports whether all are
// numbers within a float64's range.
func AppendNumbers(dst []float64, list gjson.Result) (numbers []float64, ok bool) {
	for _, item := range list.ForEach {
		if !isNumber(item) {
			return dst, false
		}
		dst = append(dst, item.Num)
	}
	return dst, list.IsArray()
}

func isNumber(value gjson.Result) bool {
	return value.Type == gjson.Number && !math.IsInf(value.Num, 0)
}
