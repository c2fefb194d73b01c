package plot

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
)

// drawing is what the tests look at in a file.
type drawing struct {
	Texts []string `xml:"text"`
	Area  struct {
		Paths []struct {
			D string `xml:"d,attr"`
		} `xml:"path"`
		Image struct {
			Href string `xml:"href,attr"`
		} `xml:"image"`
	} `xml:"svg"`
}

func draw(t *testing.T, chart Chart) (d drawing) {
	var file bytes.Buffer
	if err := Write(&file, chart); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(file.Bytes(), &d); err != nil || strings.Contains(file.String(), "NaN") || strings.Contains(file.String(), "Inf") {
		t.Fatalf("%v in %s", err, &file)
	}
	return d
}

func TestLinesSpanTheAxesAndBreakAtNaN(t *testing.T) {
	d := draw(t, Chart{Series: []Series{{X: []float64{0, 0.25, 0.5, 1}, Y: []float64{0, 5, math.NaN(), 10}}}})
	if got := d.Area.Paths[0].D; got != "M68.0 258.0h0L238.0 148.0M748.0 38.0h0" {
		t.Errorf("path %s", got)
	}
	for _, label := range []string{"0.0", "0.3", "1.0", "4", "10"} {
		if !slices.Contains(d.Texts, label) {
			t.Errorf("no tick %s among %q", label, d.Texts)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const nasty = `</text><script>"&`
	d := draw(t, Chart{Title: nasty + "\x00", Series: []Series{{Name: nasty, Colour: nasty}}})
	if !slices.Contains(d.Texts, nasty+" ") || !slices.Contains(d.Texts, nasty) {
		t.Errorf("%q", d.Texts)
	}
}

func TestAwkwardData(t *testing.T) {
	for _, values := range [][]float64{nil, {3}, {0, 0}, {math.NaN()}, {math.Inf(1), 1}, {-1e308, 1e308}, {1e-30, 2e-30}} {
		draw(t, Chart{Series: []Series{{X: values, Y: values, Style: Points}}, Map: &Map{Columns: 1, Values: values, XMax: 1, YMax: 1}})
	}
}

func TestAMapsFirstRowIsAtTheLeastY(t *testing.T) {
	for _, reversed := range []bool{false, true} {
		d := draw(t, Chart{Y: Axis{Reversed: reversed}, Map: &Map{Columns: 1, Values: []float64{0, 1}, XMax: 1, YMax: 2}})
		_, data, _ := strings.Cut(d.Area.Image.Href, ",")
		picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
		if err != nil {
			t.Fatal(err)
		}
		if red, _, _, _ := picture.At(0, 0).RGBA(); (red == 0) != reversed {
			t.Errorf("reversed %v: the top has red %d", reversed, red)
		}
	}
}
