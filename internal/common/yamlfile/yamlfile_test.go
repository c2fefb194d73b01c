package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"example.org/edge-agent/internal/common/yamlfile"
)

type shape struct {
	Corners []struct {
		At    [2]float64 `yaml:"at"`
		Marks []int      `yaml:"marks"`
	} `yaml:"corners"`
}

func TestListsAreAsStrictAsTheRest(t *testing.T) {
	many := "corners: [&c {marks: [" + strings.Repeat("1,", 20_000) + "]}" + strings.Repeat(",*c", 20_000) + "]"
	for text, want := range map[string]string{
		"corners: [{at: [010, 2]}, {at: [3, 4], marks: [5]}]": "{[{[10 2] []} {[3 4] [5]}]}",
		"corners:\n- at: [1, 2]\n- att: [3, 4]":               `s.yaml:3: unknown key "corners[2].att"; did you mean "corners[2].at"?`,
		"corners: [{at: [1, 2, 3]}]":                          "s.yaml:1: corners[1].at: must be a list of 2 in square brackets, each a number, such as 0.5",
		"corners: [{marks: [1.5]}]":                           "s.yaml:1: corners[1].marks: must be a whole number",
		"corners:\n- marks:\n  - 1\n  -\n":                    "s.yaml:4: corners[1].marks: has an empty item",
		many:                                                  "s.yaml: its aliases stand for too many values",
	} {
		var s shape
		got := ""
		if err := yamlfile.Decode("s.yaml", []byte(text), &s).Err(); err != nil {
			got = err.Error()
		} else {
			got = fmt.Sprint(s)
		}
		if got != want {
			t.Errorf("%.60q gives %.200s, want %s", text, got, want)
		}
	}
}
