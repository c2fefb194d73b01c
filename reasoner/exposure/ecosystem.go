package exposure

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/csvfile"
)

// Attribute is one piece of a person's identity.
type Attribute struct {
	Name string
	Loss float64 // if it is exposed, in any one unit
	// The costs of exposing it and of making it safe again, in rounds of
	// survival. They are +Inf for what cannot be done.
	AttackCost, ProtectCost float64
	// Needs lists what must be exposed before this can be attacked.
	Needs []int
}

// Ecosystem is a network of attributes, which have the indices of its nodes. It
// is read-only.
type Ecosystem struct {
	Attributes []Attribute
	Target     int // the attribute with that tag, or -1

	net          *reasoner.Network
	order        []int // parents first
	exposedState []int
	tables       []table
	byKey        map[string]int
}

var exposedNames = []string{"exposed", "leaked", "yes", "true", "1"}

// New reads a network as an ecosystem. Each node needs two states, one of them
// named exposed, leaked, yes, true or 1. Its tags give the rest:
//
//	loss=500  attack_cost=0.2  protect_cost=never  needs=NAME  alias=NAME  target
func New(net *reasoner.Network) (*Ecosystem, error) {
	if err := net.Validate(); err != nil {
		return nil, err
	}
	e := &Ecosystem{Target: -1, net: net, order: net.Order(), byKey: map[string]int{}}
	for _, pass := range []func(i int, node *reasoner.Node) error{e.declare, e.readAliases, e.readTags} {
		for i := range net.Nodes {
			if err := pass(i, &net.Nodes[i]); err != nil {
				return nil, fmt.Errorf("attribute %q: %w", net.Nodes[i].Name, err)
			}
		}
	}
	for i := range net.Nodes {
		e.tables = append(e.tables, e.newTable(i))
	}
	return e, nil
}

func (e *Ecosystem) declare(i int, node *reasoner.Node) error {
	meansExposed := func(state string) bool { return slices.Contains(exposedNames, strings.ToLower(state)) }
	if len(node.States) != 2 || meansExposed(node.States[0]) == meansExposed(node.States[1]) {
		return fmt.Errorf("has the states %.200q; it needs two, with one of them among %v", node.States, exposedNames)
	}
	e.exposedState = append(e.exposedState, slices.IndexFunc(node.States, meansExposed))
	e.Attributes = append(e.Attributes, Attribute{Name: node.Name})
	return e.name(i, node.Name)
}

func (e *Ecosystem) name(i int, name string) error {
	if other, taken := e.byKey[csvfile.Key(name)]; taken && other != i {
		return fmt.Errorf("the name %q cannot be told from that of %q", name, e.Attributes[other].Name)
	}
	e.byKey[csvfile.Key(name)] = i
	return nil
}

func cutTag(tag string) (key, value string) {
	key, value, _ = strings.Cut(tag, "=")
	return csvfile.Key(key), strings.TrimSpace(value)
}

func (e *Ecosystem) readAliases(i int, node *reasoner.Node) (err error) {
	for _, tag := range node.Tags {
		if key, value := cutTag(tag); key == "alias" && err == nil {
			err = e.name(i, value)
		}
	}
	return err
}

func (e *Ecosystem) readTags(i int, node *reasoner.Node) (err error) {
	a := &e.Attributes[i]
	for _, tag := range node.Tags {
		switch key, value := cutTag(tag); {
		case key == "alias":
		case key == "loss":
			a.Loss, err = parseAmount(value)
		case key == "attack_cost":
			a.AttackCost, err = parseCost(value)
		case key == "protect_cost":
			a.ProtectCost, err = parseCost(value)
		case key == "needs":
			var needed int
			needed, err = e.Index(value)
			a.Needs = append(a.Needs, needed)
		case key != "target" || value != "":
			// Not ignored, for YAML reads "loss=1,500" as two tags.
			err = errors.New("the tags are loss=, attack_cost=, protect_cost=, needs=, alias= and target")
		case e.Target >= 0:
			err = fmt.Errorf("%q is the target already", e.Attributes[e.Target].Name)
		default:
			e.Target = i
		}
		if err != nil {
			return fmt.Errorf("tag %.60q: %w", tag, err)
		}
	}
	return nil
}

func parseAmount(text string) (float64, error) {
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || !(amount >= 0 && amount <= 1e15) {
		return 0, errors.New("want a number from 0 to 1e15")
	}
	return amount, nil
}

func parseCost(text string) (float64, error) {
	if strings.EqualFold(text, "never") {
		return math.Inf(1), nil
	}
	return parseAmount(text)
}

// Index returns the attribute with this name or alias. Letter case is ignored,
// and spaces, hyphens and underscores are alike.
func (e *Ecosystem) Index(name string) (int, error) {
	if i, found := e.byKey[csvfile.Key(name)]; found {
		return i, nil
	}
	return -1, fmt.Errorf("there is no attribute %.60q", name)
}

// ancestors marks the attributes from which a path leads to any of these.
func (e *Ecosystem) ancestors(of ...int) []bool {
	marked := make([]bool, len(e.Attributes))
	for _, i := range slices.Backward(e.order) {
		if marked[i] || slices.Contains(of, i) {
			for _, parent := range e.tables[i].parents {
				marked[parent] = true
			}
		}
	}
	return marked
}

// Known lists the attributes whose status is known.
type Known struct{ Exposed, Safe []int }

// unknown is the status of an attribute that is neither safe (0) nor exposed (1).
const unknown = -1

// statuses returns what is known of each attribute.
func (e *Ecosystem) statuses(known Known) ([]float64, error) {
	status := slices.Repeat([]float64{unknown}, len(e.Attributes))
	for _, i := range known.Exposed {
		status[i] = 1
	}
	for _, i := range known.Safe {
		if status[i] == 1 {
			return nil, fmt.Errorf("%q is given as both exposed and safe", e.Attributes[i].Name)
		}
		status[i] = 0
	}
	return status, nil
}
