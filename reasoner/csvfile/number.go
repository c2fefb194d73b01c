package csvfile

import (
	"strconv"
	"strings"
)

// decimalMarks says which marks a table uses in numbers that can be read in only
// one way. They settle what 1,234 or 1.234 means.
type decimalMarks struct{ point, comma bool }

func findMarks(rows []Row) (m decimalMarks) {
	for _, row := range rows {
		for _, cell := range row.Cells {
			if !m.point && strings.Contains(cell, ".") || !m.comma && strings.Contains(cell, ",") {
				_, asPoint := parse(cell, ".", ",")
				_, asComma := parse(cell, ",", ".")
				m.point, m.comma = m.point || asPoint && !asComma, m.comma || asComma && !asPoint
			}
		}
	}
	return m
}

// IsNumber reports whether a cell holds a number, with either decimal mark.
func IsNumber(cell string) bool {
	_, asPoint := parse(cell, ".", ",")
	_, asComma := parse(cell, ",", ".")
	return asPoint || asComma
}

// Number returns the finite number in a cell. It may have its thousands grouped,
// an exponent or a per cent sign.
func (t *Table) Number(row Row, column int) (float64, error) {
	cell := row.Cells[column]
	point, asPoint := parse(cell, ".", ",")
	// Commas between cells rule out decimal commas, unless quoted ones show otherwise.
	pointed := !t.marks.comma && (t.marks.point || t.separator == ',' && !strings.Contains(cell, ","))
	if asPoint && pointed {
		return point, nil
	}
	switch comma, asComma := parse(cell, ",", "."); {
	case cell == "":
		return 0, t.Errorf(row, column, "is empty, and needs a number")
	case !asPoint && !asComma:
		return 0, t.Errorf(row, column, "%.40q is not a number", cell)
	case !asComma:
		return point, nil
	case !asPoint || point == comma || t.marks.comma && !t.marks.point:
		return comma, nil
	default:
		return 0, t.Errorf(row, column, "%q may be %v or %v; save it without thousands separators, and with another count of decimals than three", cell, point, comma)
	}
}

// parse reads a number with the given decimal and thousands marks.
func parse(cell, decimal, thousands string) (float64, bool) {
	if decimal == "." && isPlain(cell) {
		value, err := strconv.ParseFloat(cell, 64)
		return value, err == nil
	}
	text, percent := strings.CutSuffix(cell, "%")
	if percent {
		text = strings.TrimSpace(text) + "e-2"
	}
	if rest, minus := strings.CutPrefix(text, "−"); minus {
		text = "-" + rest
	}
	for _, mark := range [...]string{thousands, "\u00a0", "\u202f", "'"} {
		if whole, _, _ := strings.Cut(text, decimal); strings.Contains(whole, mark) && grouped(whole, mark) {
			text = strings.ReplaceAll(whole, mark, "") + text[len(whole):]
		}
	}
	if strings.Contains(text, thousands) {
		return 0, false
	}
	// ParseFloat would also take NaN, infinity and hexadecimal.
	for _, c := range []byte(text) {
		if c > '9' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(strings.Replace(text, decimal, ".", 1), 64)
	return value, err == nil
}

// isPlain reports whether a cell has only digits, points and minus signs, as most do.
func isPlain(cell string) bool {
	for _, c := range []byte(cell) {
		if c < '-' || c > '9' {
			return false
		}
	}
	return true
}

// grouped reports whether a mark divides a whole number into thousands.
func grouped(whole, mark string) bool {
	head, rest, _ := strings.Cut(strings.TrimLeft(whole, "+-"), mark)
	if head == "" || len(head) > 3 || head[0] == '0' {
		return false
	}
	for group := range strings.SplitSeq(rest, mark) {
		if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
			return false
		}
	}
	return true
}
