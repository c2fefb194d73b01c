package regression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/edge-agent/reasoner/csvfile"
	"example.org/edge-agent/reasoner/learn/svr"
)

// Roles names the columns of a table that are not features. Each may be left out.
type Roles struct {
	Target, Trace, Weight string
	Ignored               []string
}

// findColumn returns the named column or, without a name, the first of the usual
// ones that the table has, or -1.
func findColumn(s *csvfile.Table, name string, usual ...string) (int, error) {
	if name != "" {
		return s.Column(name)
	}
	for _, name := range usual {
		if column, err := s.Column(name); !errors.Is(err, csvfile.ErrNoColumn) {
			return column, err
		}
	}
	return -1, nil
}

// layout holds the column of each role, or -1 where the table has none.
type layout struct {
	target, trace, weight int
	features              []int
}

// locate finds each role's column, and takes the rest as features. With no target named or
// found by its heading, the last of those is the target.
func (c Roles) locate(s *csvfile.Table) (l layout, err error) {
	errs := make([]error, 3)
	l.target, errs[0] = findColumn(s, c.Target, "target", "label", "damage", "y")
	l.trace, errs[1] = findColumn(s, c.Trace, "trace")
	l.weight, errs[2] = findColumn(s, c.Weight)
	taken := []int{l.target, l.trace, l.weight}
	for _, name := range c.Ignored {
		column, err := s.Column(name)
		taken, errs = append(taken, column), append(errs, err)
	}
	for column := range s.Width() {
		if !slices.Contains(taken, column) {
			l.features = append(l.features, column)
		}
	}
	// A y between x and z is more likely a coordinate than a target.
	if last := len(l.features) - 1; c.Target == "" && l.target > 0 && last >= 0 && l.target < l.features[last] && csvfile.Key(s.Header[l.target]) == "y" {
		errs = append(errs, fmt.Errorf("%s: the target may be %q or the last column; name it with --target", s.Name, s.Header[l.target]))
	}
	if last := len(l.features) - 1; l.target < 0 && last >= 0 {
		l.target, l.features = l.features[last], l.features[:last]
	}
	if len(l.features) == 0 {
		errs = append(errs, fmt.Errorf("%s: needs a column of targets and at least one of features", s.Name))
	}
	return l, errors.Join(errs...)
}

// readTraining reads a table's rows, and notes its columns' names.
func (r *Regression) readTraining(s *csvfile.Table, roles Roles) (*svr.Data, error) {
	l, err := roles.locate(s)
	if err != nil {
		return nil, err
	}
	if s.Header != nil {
		r.Target = s.Header[l.target]
		for _, column := range l.features {
			if s.Header[column] == "" {
				return nil, fmt.Errorf("%s: column %d has no heading; name it, or remove it if it only numbers the rows", s.Name, column+1)
			} else if _, err := s.Column(s.Header[column]); err != nil {
				return nil, err
			}
			r.Columns = append(r.Columns, s.Header[column])
		}
	}
	for _, column := range append(slices.Clip(l.features), l.target) {
		if s.Header != nil && !slices.ContainsFunc(s.Rows, func(row csvfile.Row) bool { return csvfile.IsNumber(row.Cells[column]) }) {
			return nil, fmt.Errorf("%s: the column %.60q holds no number; leave it out with --ignore", s.Name, s.Header[column])
		}
	}
	return l.read(s)
}

// findFeatures finds a regression's features by name if both sides have names,
// and otherwise by position.
func (r *Regression) findFeatures(s *csvfile.Table) (layout, error) {
	l := layout{target: -1, trace: -1, weight: -1}
	switch {
	case r.Columns != nil && s.Header != nil:
		for _, name := range r.Columns {
			column, err := s.Column(name)
			if err != nil {
				return l, err
			}
			l.features = append(l.features, column)
		}
	case s.Width() == r.Features:
		for column := range r.Features {
			l.features = append(l.features, column)
		}
	case r.Columns != nil:
		return l, fmt.Errorf("%s: has %d columns and no header to say which are %.200s", s.Name, s.Width(), strings.Join(r.Columns, ", "))
	default:
		found, err := Roles{}.locate(s)
		if l.features = found.features; err != nil || len(l.features) != r.Features {
			return l, fmt.Errorf("%s: has %d columns, and the regression takes %d features", s.Name, s.Width(), r.Features)
		}
	}
	return l, nil
}

// read converts the rows to numbers. Traces are numbered in the order in which they appear.
func (l *layout) read(s *csvfile.Table) (data *svr.Data, err error) {
	data, traces := &svr.Data{Rows: make([][]float64, 0, len(s.Rows))}, map[string]int{}
	for _, row := range s.Rows {
		add := func(list []float64, column int) []float64 {
			if column < 0 || err != nil {
				return list
			}
			var value float64
			value, err = s.Number(row, column)
			return append(list, value)
		}
		features := make([]float64, 0, len(l.features))
		for _, column := range l.features {
			features = add(features, column)
		}
		data.Rows, data.Targets, data.Weights = append(data.Rows, features), add(data.Targets, l.target), add(data.Weights, l.weight)
		if err != nil {
			return nil, err
		}
		if l.trace < 0 {
			continue
		}
		name := csvfile.Key(row.Cells[l.trace])
		if name == "" {
			return nil, s.Errorf(row, l.trace, "is empty, and needs the row's trace")
		} else if _, seen := traces[name]; !seen {
			traces[name] = len(traces)
		}
		data.Traces = append(data.Traces, traces[name])
	}
	return data, nil
}
