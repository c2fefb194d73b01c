// Package perceive does the work of the commands perceive and refit. It runs the
// booth's analysers over recordings and pictures, and sums each file up.
//
// There is a function or method for each sensor, which returns a [Summary]: the
// file's JSON, table rows and charts. A [Job] prints those for a list of files.
// [Refit] fits the radar's object detector to labelled recordings.
package perceive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/plot"
)

// Summary is what was found in one file. It marshals to the command's JSON.
type Summary interface {
	// Rows returns the cells of a table, under the header of the summary's kind.
	Rows() [][]string
	// Charts draws the file, if the Detail asked for that.
	Charts() []plot.Chart
}

// Detail says what a summary keeps of each frame.
type Detail struct {
	Track  bool // arrays in the JSON
	Charts bool
}

// eachFrame calls visit with each frame of a recording, and then closes it. The frame is reused.
func eachFrame[F frame.Frame](ctx context.Context, source drivers.Source[F], visit func(*F)) error {
	defer source.Close()
	var f F
	for ctx.Err() == nil {
		switch err := source.Read(&f); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		visit(&f)
	}
	return ctx.Err()
}

// rounded keeps the digits that any of these sensors can support.
func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// cellOf prints a number that may be unknown.
func cellOf(format string, value *float64) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf(format, *value)
}

// outline returns the series that draws a box.
func outline(name string, left, top, right, bottom float64) plot.Series {
	return plot.Series{Name: name, X: []float64{left, right, right, left, left}, Y: []float64{top, top, bottom, bottom, top}}
}
