// Package csvfile reads CSV as spreadsheets save it: with commas, semicolons or
// tabs, decimal points or decimal commas, a byte-order mark, title rows and
// blank rows. What could be read in two ways is an error that names its line.
//
// [Load] returns a [Table] of text. [Table.Column] finds a column by its heading, and
// [Table.Number] reads a cell with the decimal mark that the rest of the file shows.
package csvfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/edge-agent/internal/common/textfile"
)

// The limits of a file, besides [textfile.MaxTextBytes]. A cell or a row takes far more
// memory than its text.
const (
	MaxCells = 32 << 20
	MaxRows  = 4 << 20
)

// Table is a rectangle of text.
type Table struct {
	Name string // of the file, for errors
	// Header is the first row, unless that holds a number; then it is nil.
	Header []string
	// Rows are all equally long, and none is blank.
	Rows []Row

	separator rune
	marks     decimalMarks
}

// Row is one row's cells, without the spaces around them.
type Row struct {
	Line  int // in the file, from 1
	Cells []string
}

// Load reads a table from a file.
func Load(path string) (*Table, error) {
	text, err := textfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is [Load] for a file in memory.
func Parse(name string, data []byte) (*Table, error) {
	text, err := textfile.Text(name, data)
	if err != nil {
		return nil, err
	}
	t := &Table{Name: name, separator: findSeparator(text)}
	if rows := bytes.Count(text, []byte("\n")); rows > MaxRows || rows+bytes.Count(text, []byte{byte(t.separator)}) > MaxCells {
		return nil, fmt.Errorf("%s: is over the limit of %d rows or %d cells", name, MaxRows, MaxCells)
	}
	if t.Rows, err = readRows(text, t.separator); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t.dropTitles()
	if len(t.Rows) == 0 {
		return nil, fmt.Errorf("%s: has no rows", name)
	}
	if err := t.square(); err != nil {
		return nil, err
	}
	if first := t.Rows[0].Cells; !slices.ContainsFunc(first, IsNumber) {
		t.Header, t.Rows = first, t.Rows[1:]
	}
	t.marks = findMarks(t.Rows)
	t.dropTotal()
	return t, nil
}

// readRows returns the rows that are not blank, up to any error.
func readRows(text []byte, separator rune) (rows []Row, err error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if line, _ := reader.FieldPos(0); filled(cells) > 0 {
			rows = append(rows, Row{line, cells})
		}
	}
}

// findSeparator picks the one that splits the most of the first rows alike. The
// comma loses a tie, since it may be a decimal mark.
func findSeparator(text []byte) rune {
	const sample = 64 << 10
	end := min(sample, len(text))
	end += bytes.IndexByte(text[end:min(len(text), 64*sample)], '\n') + 1
	best, bestRows := ',', 0
	for _, separator := range "\t;," {
		rows, _ := readRows(text[:end], separator)
		width, alike := usualWidth(rows)
		if width > 1 && alike > bestRows && (separator != ',' || 2*bestRows <= len(rows)) {
			best, bestRows = separator, alike
		}
	}
	return best
}

// usualWidth returns the commonest number of cells, and how many rows have it.
func usualWidth(rows []Row) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.Cells)
		if counts[n]++; counts[n] >= count {
			width, count = n, counts[n]
		}
	}
	return width, count
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// dropTitles drops the leading rows that begin with words and are mostly empty,
// and Excel's "sep=" line.
func (t *Table) dropTitles() {
	width := 0
	for _, row := range t.Rows {
		width = max(width, filled(row.Cells))
	}
	for len(t.Rows) > 1 {
		cells := t.Rows[0].Cells
		if cells[0] == "" || IsNumber(cells[0]) || 2*filled(cells) > width && !strings.HasPrefix(cells[0], "sep=") {
			return
		}
		t.Rows = t.Rows[1:]
	}
}

// dropTotal drops a last row that is called a total, and sums one of the columns.
func (t *Table) dropTotal() {
	last := len(t.Rows) - 1
	if last < 2 || !slices.Contains([]string{"total", "totals", "grand_total", "sum"}, Key(t.Rows[last].Cells[0])) {
		return
	}
	for column := range t.Rows[last].Cells {
		total, err := t.Number(t.Rows[last], column)
		var sum float64
		for _, row := range t.Rows[:last] {
			value, _ := t.Number(row, column) // A spreadsheet sums text as 0 too.
			sum += value
		}
		if err == nil && math.Abs(sum-total) < 1e-3*math.Abs(total) {
			t.Rows = t.Rows[:last]
			return
		}
	}
}

// square drops the columns that are empty throughout, and checks that no row is
// cut short or runs over.
func (t *Table) square() error {
	first := t.Rows[0]
	used := make([]bool, len(first.Cells))
	width := 0
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			if cell == "" {
				continue
			} else if i >= len(used) {
				return t.ragged(row, first)
			}
			used[i], width = true, max(width, i+1)
		}
	}
	for r, row := range t.Rows {
		if len(row.Cells) < width {
			return t.ragged(row, first)
		}
		kept := row.Cells[:0]
		for i, cell := range row.Cells[:width] {
			if used[i] {
				kept = append(kept, cell)
			}
		}
		t.Rows[r].Cells = kept
	}
	return nil
}

func (t *Table) ragged(row, first Row) error {
	return fmt.Errorf("%s:%d: has %d cells, and line %d has %d, with %q between them", t.Name, row.Line, len(row.Cells), first.Line, len(first.Cells), t.separator)
}

// Width returns the number of columns.
func (t *Table) Width() int {
	if t.Header != nil {
		return len(t.Header)
	}
	return len(t.Rows[0].Cells)
}

// Key returns the form in which names are compared: letter case is ignored, and
// spaces, hyphens and underscores are all alike.
func Key(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' || unicode.IsSpace(r) })
	return strings.ToLower(strings.Join(words, "_"))
}

// ErrNoColumn is what [errors.Is] finds in the error for a missing column.
var ErrNoColumn = errors.New("has no column")

// Column returns the index of the one column whose heading has the name's [Key].
func (t *Table) Column(name string) (int, error) {
	key := Key(name)
	matches := func(heading string) bool { return Key(heading) == key }
	switch i := slices.IndexFunc(t.Header, matches); {
	case t.Header == nil:
		return -1, fmt.Errorf("%s: %w %q, for it has no header row", t.Name, ErrNoColumn, name)
	case i < 0:
		return -1, fmt.Errorf("%s: %w %q; it has %.200s", t.Name, ErrNoColumn, name, strings.Join(t.Header, ", "))
	case slices.ContainsFunc(t.Header[i+1:], matches):
		return -1, fmt.Errorf("%s: has two columns %q", t.Name, name)
	default:
		return i, nil
	}
}

// Errorf returns an error that names the file, a row's line and a column.
func (t *Table) Errorf(row Row, column int, format string, args ...any) error {
	heading := fmt.Sprint(column + 1)
	if t.Header != nil && t.Header[column] != "" {
		heading = fmt.Sprintf("%.60q", t.Header[column])
	}
	hint := "" // for what a message cannot show
	if cell := row.Cells[column]; !utf8.ValidString(cell) {
		hint = "; save the file in UTF-8"
	} else if strings.ContainsFunc(cell, func(r rune) bool { return r >= '\u0300' && r <= '\u036f' }) {
		hint = "; its accents are stored apart from their letters, so type it anew"
	}
	return fmt.Errorf("%s:%d: column %s: %w%s", t.Name, row.Line, heading, fmt.Errorf(format, args...), hint)
}
