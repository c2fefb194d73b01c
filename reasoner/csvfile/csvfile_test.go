package csvfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/reasoner/csvfile"
)

func numbers(text string) (header []string, values []float64, err error) {
	s, err := csvfile.Parse("s.csv", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	for _, row := range s.Rows {
		for column := range s.Width() {
			value, err := s.Number(row, column)
			if err != nil {
				return nil, nil, err
			}
			values = append(values, value)
		}
	}
	return s.Header, values, nil
}

func TestSpreadsheetsGiveTheSameNumbers(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           "a,b\n0.5,-2\n1234.5,1.125\n",
		"decimal commas":  "a;b\r\n0,5;-2\r\n1234,5;1,125\r\n",
		"quoted commas":   "a,b\n\"0,5\",-2\n\"1234,5\",\"1,125\"",
		"tabs":            "a\tb\r0,5\t−2\r1\u00a0234,5\t1,125\r",
		"thousands":       "a,b\n50%,-2\n\"1,234.5\",1125e-3\n",
		"thousands dots":  "sep=;\na;b\n0,5;-2\n1.234,5;1,125\n",
		"title and blank": "\ufeffLosses, by year;;\n;;\na;b;\n\n0,5;-2;\n;;\n1234,5;1,125;\n",
		"totals":          "a,b\n0.5,-2\n1234.5,1.125\nTotal,-0.875\n",
		"margin":          ",a, b\n,0.5, -2\n,1234.5, 1.125\n",
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split("a,b\n0.5,-2\n1234.5,1.125\n", ""), "\x00") + "\x00",
	} {
		header, values, err := numbers(text)
		if err != nil || !slices.Equal(header, []string{"a", "b"}) || !slices.Equal(values, []float64{0.5, -2, 1234.5, 1.125}) {
			t.Errorf("%s: %q %v, %v", name, header, values, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "has no rows",
		"PK\x03\x04\x00":       "is not text",
		"a;b\n1,234;2\n":       `s.csv:2: column "a": "1,234" may be 1234 or 1.234`,
		"a;b\n1.234;2\n":       `"1.234" may be 1.234 or 1234`,
		"a,b\n1,2\n\n3\n4,5\n": "s.csv:4: has 1 cells, and line 1 has 2",
		"a,b\n1,2\n1,5,2\n3,4": "s.csv:3: has 3 cells",
		"1,2\n3,NaN\n":         `s.csv:2: column 2: "NaN" is not a number`,
		"a,b\n1,2\xb0\n":       "save the file in UTF-8",
		"a,b\n1,u\u0308\n":     "accents are stored apart",
		"a,b\n1,\n":            "is empty",
		"a,b\n1,1e999\n":       "is not a number",
		"a,b\n1,2\n\"1,2\n":    "line 3",
	} {
		if _, _, err := numbers(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestTooManyRowsAreRefusedBeforeTheyAreRead(t *testing.T) {
	if _, _, err := numbers(strings.Repeat("1\n", csvfile.MaxRows+1)); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Title;;\na;b\n1.234,5;\"2%\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := csvfile.Parse("s.csv", []byte(text))
		if err != nil {
			return
		}
		for _, row := range s.Rows {
			if len(row.Cells) != s.Width() {
				t.Fatalf("line %d has %d cells of %d", row.Line, len(row.Cells), s.Width())
			}
			if _, err := s.Number(row, 0); err == nil && !csvfile.IsNumber(row.Cells[0]) {
				t.Fatalf("%q was read as a number", row.Cells[0])
			}
		}
	})
}

func Example() {
	s, _ := csvfile.Parse("losses.csv", []byte("Losses in 2026;\n\nAttribute;Mean Loss\nportrait;1.250,75\n"))
	column, _ := s.Column("mean_loss")
	fmt.Println(s.Number(s.Rows[0], column))
	// Output: 1250.75 <nil>
}
