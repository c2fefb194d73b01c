package learn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/csvfile"
)

// FromCSV reads a case from each row, with a node's state in the column of its
// name, in any letter case. An empty cell, "?", "*", "NA" or "N/A" is a missing
// value, unless it names a state. It also returns the headings of other columns.
func FromCSV(net *reasoner.Network, s *csvfile.Table) (cases Cases, ignored []string, err error) {
	names := make([]string, len(net.Nodes))
	for i := range names {
		names[i] = net.Nodes[i].Name
	}
	var nodes []int
	var columns [][]int32
	for column, heading := range s.Header {
		node, err := match(names, heading)
		if errors.Is(err, errUnknown) {
			ignored = append(ignored, heading)
			continue
		} else if err != nil || slices.Contains(nodes, node) {
			return cases, nil, fmt.Errorf("%s: the heading %.60q fits two nodes, or the node of another column", s.Name, heading)
		}
		states, err := readStates(s, column, net.Nodes[node].States)
		if err != nil {
			return cases, nil, err
		}
		nodes, columns = append(nodes, node), append(columns, states)
	}
	if len(nodes) == 0 || len(s.Rows) == 0 {
		return cases, nil, fmt.Errorf("%s: needs a header that names nodes of the model, such as %q, and a row for each case", s.Name, names[0])
	}
	return Cases{Count: len(s.Rows), Enter: func(evidence *reasoner.Evidence, i int) {
		evidence.Clear()
		for c, states := range columns {
			if states[i] != missing {
				evidence.Observe(nodes[c], int(states[i]))
			}
		}
	}}, ignored, nil
}

const missing = -1

func readStates(s *csvfile.Table, column int, names []string) ([]int32, error) {
	states, spellings := make([]int32, len(s.Rows)), map[string]int{}
	for i, row := range s.Rows {
		cell := row.Cells[column]
		if state, seen := spellings[cell]; seen {
			states[i] = int32(state)
			continue
		}
		state, err := match(names, cell)
		if errors.Is(err, errUnknown) && csvfile.IsNumber(cell) { // A spreadsheet may write the state 1 as 1,00.
			value, _ := s.Number(row, column)
			state, err = match(names, strconv.FormatFloat(value, 'f', -1, 64))
		}
		if errors.Is(err, errUnknown) && slices.Contains([]string{"", "?", "*", "na", "nan", "n/a", "#n/a"}, strings.ToLower(cell)) {
			state = missing
		} else if err != nil {
			return nil, s.Errorf(row, column, "%.40q %w of the states %.200s", cell, err, strings.Join(names, ", "))
		}
		states[i], spellings[cell] = int32(state), state
	}
	return states, nil
}

var (
	errUnknown   = errors.New("is none")
	errAmbiguous = errors.New("could be two")
)

// match finds a name as it is spelt or, failing that, by its [csvfile.Key].
func match(names []string, text string) (int, error) {
	if i := slices.Index(names, text); i >= 0 {
		return i, nil
	} else if text == "" {
		return 0, errUnknown
	}
	key := csvfile.Key(text)
	// A key drops a leading hyphen, which may be a sign.
	alike := func(name string) bool {
		return csvfile.Key(name) == key && strings.HasPrefix(name, "-") == strings.HasPrefix(text, "-")
	}
	i := slices.IndexFunc(names, alike)
	if i < 0 {
		return 0, errUnknown
	} else if slices.ContainsFunc(names[i+1:], alike) {
		return 0, errAmbiguous
	}
	return i, nil
}
