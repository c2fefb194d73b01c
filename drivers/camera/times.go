package camera

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/textfile"
)

// TimesFile is the optional file that times a folder's pictures, in seconds.
// Each row has a time and a picture's name, or just a time for the next picture in
// natural order. Among several numbers, a header must call one "time".
const TimesFile = "times.csv"

const (
	// Times under this header, or that begin by latestStart, are kept, so that
	// sensors recorded together stay in step. Others, such as Unix times, are
	// counted from the first.
	streamTimeHeader = "stream_time"
	latestStart      = 10

	maxSeconds    = 1e9 // keeps a stream time far from overflowing
	maxTimesBytes = 64 << 20
)

// readTimes returns the pictures in the order of a times file, with their
// times. Without such a file the times are nil.
func readTimes(path string, pictures []string) ([]string, []frame.Time, error) {
	text, err := textfile.ReadUpTo(path, maxTimesBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return pictures, nil, nil
	case err != nil:
		return nil, nil, withPath(path, err)
	case len(text) > maxTimesBytes:
		return nil, nil, fmt.Errorf("%s: it is larger than %d MiB", path, maxTimesBytes>>20)
	}
	pictures, times, err := parseTimes(string(textfile.Decode(text)), pictures)
	return pictures, times, withPath(path, err)
}

func parseTimes(text string, pictures []string) (ordered []string, times []frame.Time, err error) {
	rows, err := splitRows(text)
	if err != nil {
		return nil, nil, err
	}
	var header []string
	for len(rows) > len(pictures) && !slices.ContainsFunc(rows[0], isSeconds) {
		header, rows = rows[0], rows[1:]
	}
	kept := slices.Contains(header, streamTimeHeader)
	column := slices.IndexFunc(header, func(name string) bool { return name == streamTimeHeader || strings.EqualFold(name, "time") })
	if len(rows) != len(pictures) {
		return nil, nil, fmt.Errorf("it has %d rows for %d pictures; it needs one for each", len(rows), len(pictures))
	}
	unused := make(map[string]string, len(pictures))
	for _, path := range pictures {
		unused[filepath.Base(path)] = path
	}
	var zero, last float64
	for i, row := range rows {
		name := filepath.Base(pictures[i])
		if k := slices.IndexFunc(row, isPicture); k >= 0 {
			name = row[k]
		}
		seconds, err := timeIn(row, column)
		if i == 0 && !kept && !(seconds >= 0 && seconds <= latestStart) {
			zero, last = seconds, seconds
		}
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf(`row %q must have one time in seconds, such as 0.25, or a header that calls one "time"`, row)
		case !(seconds >= last && seconds-zero < maxSeconds):
			return nil, nil, fmt.Errorf("row %q: times must be in seconds and never go back", row)
		case unused[name] == "":
			return nil, nil, fmt.Errorf("row %q: the folder has no picture %q, or it is listed twice", row, name)
		}
		ordered, times, last = append(ordered, unused[name]), append(times, frame.Seconds(seconds-zero)), seconds
		delete(unused, name)
	}
	return ordered, times, nil
}

// splitRows returns the rows that are not blank.
func splitRows(text string) ([][]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(text, "\r", "\n")))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	if i := strings.IndexAny(text, ";\t"); i >= 0 {
		reader.Comma = rune(text[i])
	}
	rows, err := reader.ReadAll()
	for _, row := range rows {
		for k := range row {
			row[k] = strings.TrimSpace(row[k])
		}
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return strings.Join(row, "") == "" }), err
}

// timeIn takes a row's cell in a column or, if that is negative, its only number.
func timeIn(row []string, column int) (float64, error) {
	if column < 0 {
		if column = slices.IndexFunc(row, isSeconds); slices.ContainsFunc(row[column+1:], isSeconds) {
			return 0, strconv.ErrSyntax
		}
	}
	if column < 0 || column >= len(row) {
		return 0, strconv.ErrSyntax
	}
	return parseSeconds(row[column])
}

func parseSeconds(cell string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
}

func isSeconds(cell string) bool {
	_, err := parseSeconds(cell)
	return err == nil
}
