package fusion

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/reasoner"
)

// Operators are the characters with a meaning in a proposition.
const Operators = "|&()"

const maxNesting = 32

// ErrExclusive is what errors.Is finds when a proposition joins hypotheses that
// cannot hold together.
var ErrExclusive = errors.New("these hypotheses exclude each other")

// Parse reads a proposition: hypotheses joined by | (or) and & (and), which
// binds tighter, with brackets. Spaces around a name do not count.
func (f *Frame) Parse(text string) (reasoner.Set, error) {
	if h := slices.Index(f.names, text); h >= 0 {
		return f.AnyOf(1 << h), nil
	}
	p := parser{frame: f, rest: text}
	set, err := p.union(0)
	if err == nil && p.rest != "" {
		err = fmt.Errorf("unexpected %q", p.rest)
	}
	if err != nil {
		return 0, fmt.Errorf("%.80q: %w", text, err)
	}
	return set, nil
}

// parser reads a proposition by recursive descent: a union of intersections of operands.
type parser struct {
	frame *Frame
	rest  string
}

func (p *parser) take(operator string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), operator)
	return found
}

func (p *parser) union(depth int) (set reasoner.Set, err error) {
	for more := true; more; more = p.take("|") {
		term, err := p.intersection(depth)
		if err != nil {
			return 0, err
		}
		set |= term
	}
	return set, nil
}

func (p *parser) intersection(depth int) (reasoner.Set, error) {
	set := ^reasoner.Set(0)
	for more := true; more; more = p.take("&") {
		factor, err := p.operand(depth)
		if err != nil {
			return 0, err
		}
		if set &= factor; set == 0 {
			return 0, ErrExclusive
		}
	}
	return set, nil
}

func (p *parser) operand(depth int) (reasoner.Set, error) {
	if p.take("(") {
		if depth == maxNesting {
			return 0, errors.New("brackets are nested too deeply")
		}
		set, err := p.union(depth + 1)
		if err == nil && !p.take(")") {
			err = errors.New("a bracket is not closed")
		}
		return set, err
	}
	end := strings.IndexAny(p.rest, Operators)
	if end < 0 {
		end = len(p.rest)
	}
	name := strings.TrimSpace(p.rest[:end])
	p.rest = p.rest[end:]
	h := slices.Index(p.frame.names, name)
	if h < 0 {
		return 0, fmt.Errorf("expected one of %s, not %.80q", strings.Join(p.frame.names, ", "), name)
	}
	return p.frame.AnyOf(1 << h), nil
}

// Claim is the mass that a source gives to a proposition, as text.
type Claim struct {
	Proposition string
	Mass        float64
}

// Source turns claims into a mass function. Their masses must sum to 1, give or
// take rounding, and no proposition may come twice.
func (f *Frame) Source(claims ...Claim) (reasoner.Mass, error) {
	source := make(reasoner.Mass, len(claims))
	written := make(map[reasoner.Set]string, len(claims))
	for i, claim := range claims {
		set, err := f.Parse(claim.Proposition)
		if err != nil {
			return nil, err
		}
		if earlier, twice := written[set]; twice {
			return nil, fmt.Errorf("%q and %q are the same proposition", earlier, claim.Proposition)
		}
		source[i], written[set] = reasoner.Focal{Set: set, Mass: claim.Mass}, claim.Proposition
	}
	return source.Normalised(len(f.regions))
}
