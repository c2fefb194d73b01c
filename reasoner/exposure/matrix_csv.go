package exposure

import (
	"fmt"
	"slices"
	"strconv"

	"example.org/edge-agent/reasoner/csvfile"
)

// ReadMatrix takes a table's numbers as payoffs to the row player. The first row
// and the first column may name the actions; otherwise they are numbered from 1.
func ReadMatrix(s *csvfile.Table) (*Matrix, error) {
	header, rows := s.Header, s.Rows
	if header == nil && rows[0].Cells[0] == "" && isNumbering(rows[0].Cells[1:]) {
		header, rows = rows[0].Cells, rows[1:]
	}
	first := 0 // column of payoffs
	if header != nil && header[0] == "" || !slices.ContainsFunc(rows, func(r csvfile.Row) bool { return csvfile.IsNumber(r.Cells[0]) }) {
		first = 1
	}
	if len(rows) == 0 || s.Width() == first {
		return nil, fmt.Errorf("%s: has no payoffs", s.Name)
	}
	if err := checkActions(len(rows), s.Width()-first); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	if err := refuseNumbering(s, header, rows, first); err != nil {
		return nil, err
	}

	m := &Matrix{}
	for c := first; c < s.Width(); c++ {
		m.Columns = append(m.Columns, nameOrNumber(header, c, c-first+1))
	}
	for r, row := range rows {
		m.Rows = append(m.Rows, nameOrNumber(row.Cells[:first], 0, r+1))
		for c := first; c < s.Width(); c++ {
			payoff, err := s.Number(row, c)
			if err != nil {
				return nil, err
			}
			m.Payoffs = append(m.Payoffs, payoff)
		}
	}
	for _, last := range []string{m.Rows[len(m.Rows)-1], m.Columns[len(m.Columns)-1]} {
		if slices.Contains(summaryNames, csvfile.Key(last)) {
			return nil, fmt.Errorf("%s: the last row or column, %q, looks like a summary of the others; delete it, or rename it if it is an action", s.Name, last)
		}
	}
	return m, nil
}

var summaryNames = []string{"total", "totals", "grand_total", "sum", "mean", "average", "row_min", "column_max"}

// refuseNumbering refuses a first row or column such as 1, 2, 3 that could be either payoffs
// or the numbers of the actions.
func refuseNumbering(s *csvfile.Table, header []string, rows []csvfile.Row, first int) error {
	names := firstCells(rows)
	switch {
	case first == 0 && header != nil && len(names) > 2 && isNumbering(names) && !sameKind(header):
		return s.Errorf(rows[0], 0, "may be payoffs or row numbers; for row numbers leave its heading empty, and for payoffs delete the header row")
	case first == 1 && header == nil && s.Width() > 3 && isNumbering(rows[0].Cells[1:]) && !sameKind(names):
		return s.Errorf(rows[0], 0, "may begin payoffs or column numbers; for column numbers leave this cell empty, and for payoffs add a header row")
	}
	return nil
}

func nameOrNumber(names []string, i, number int) string {
	if i < len(names) && names[i] != "" {
		return names[i]
	}
	return strconv.Itoa(number)
}

// isNumbering reports whether cells count up from 0 or 1.
func isNumbering(cells []string) bool {
	from := 1
	if len(cells) > 0 && cells[0] == "0" {
		from = 0
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(from+i) {
			return false
		}
	}
	return true
}

func firstCells(rows []csvfile.Row) (cells []string) {
	for _, row := range rows {
		cells = append(cells, row.Cells[0])
	}
	return cells
}

// sameKind reports whether the first name looks like the second, as "c1" and
// "c2" or "A" and "B" do, and so names an action too.
func sameKind(names []string) bool {
	if len(names) < 2 {
		return true
	}
	a, b := names[0], names[1]
	return a != "" && len(a) == len(b) && a[:len(a)-1] == b[:len(b)-1]
}
