package casefile_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/casefile"
	"example.org/edge-agent/reasoner/internal/testnet"
)

var net = &reasoner.Network{Width: reasoner.Width{Radius: 0.1, Discount: 0.1}, Nodes: []reasoner.Node{
	{Name: "a", States: []string{"0", "true"}, Table: []float64{0.5, 0.5}},
	{Name: `b="é"`, States: []string{"<x>", "b,c", "d:1"}, Parents: []int{0}, Table: []float64{1, 0, 0, 0.3, 0.6, 0.1}},
}}

func read(text string) *casefile.Reader {
	return casefile.NewReader("cases", strings.NewReader(text), reasoner.NewEvidence(net))
}

func describe(evidence *reasoner.Evidence, err error) string {
	if err != nil {
		return err.Error()
	}
	var findings []string
	for _, node := range evidence.Nodes() {
		findings = append(findings, evidence.Describe(node))
	}
	return "[" + strings.Join(findings, "; ") + "]"
}

func TestCases(t *testing.T) {
	for line, want := range map[string]string{
		`{}`: "[]",
		"\ufeff { \"Evidence\" : { \"a\" : true } }\r":       "[a=true]",
		`{"evidence":{"b=\"\u00e9\"":"\u003cx>","a":0}}`:     `[b="é"=<x>; a=0]`,
		`{"evidence":{"a":null},"likelihood":{"a":[1,2]}}`:   "[a with likelihood [1 2]]",
		`{"evidence":{"a":0},"likelihood":{"a":null}}`:       "[a=0]",
		`{"evidence":null,"posterior":{"a":{"}":[1]}}}`:      "[]",
		`{"interval":{"a":[[0,1],[0.2,0.4]]}}`:               "[a with likelihood [0.5 0.3]]",
		`{"mass":{"a":{"0":0.75,"0|true":0.25}}}`:            "[a with likelihood [1 0.25]]",
		`{"a":"a remark"}`:                                   "[]",
		`{"a":"true","evidence":{}}`:                         "[]",
		`{"a":"true"}`:                                       `findings belong under a key, like {"evidence": {"a": "true"}}`,
		`null`:                                               "a case is a JSON object, not null",
		`{"evidence":["a"]}`:                                 `"evidence" is an object`,
		`{"evidence":{"a":0},"evidence":{"a":true}}`:         `node "a" has two findings`,
		`{"evidence":{"A":0}}`:                               `no node "A"; did you mean "a"?`,
		`{"evidence":{"a":0.0}}`:                             `node "a" has no state "0.0"`,
		`{"likelihood":{"a":["1",2]}}`:                       `finding on "a": ["1",2] is not a list of numbers`,
		`{"likelihood":{"a":[1e999,2]}}`:                     `finding on "a": [1e999,2] is not a list of numbers`,
		`{"interval":{"a":[[0,null],[0,1]]}}`:                `finding on "a": write each interval as [low, high]`,
		`{"mass":{"a":[1,0]}}`:                               `finding on "a": expected a JSON object`,
		`{"evidence":{"a":0}} {"evidence":{"a":"anything"}}`: "not one JSON object on one line",
	} {
		if r := read(line); !r.Next() || !strings.HasPrefix(describe(r.Evidence()), want) {
			t.Errorf("%s: got %s, want %s", line, describe(r.Evidence()), want)
		}
	}
}

func TestFilesThatEndBadly(t *testing.T) {
	for text, want := range map[string]string{
		"\n \n":    "cases: there are no cases in it",
		"{}\n\n[]": "cases:3: a case is a JSON object",
		"{}\n" + strings.Repeat(" ", casefile.MaxLineBytes): "cases:2: the line is longer than 16 MiB",
	} {
		if _, err := read(text).ReadAll(nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWrittenCasesComeBack(t *testing.T) {
	names := casefile.NamesOf(net)
	text := names.AppendCase(names.AppendCase(nil, []int{-1, 0}), []int{-1, -1})
	list, err := read(string(text) + `{"likelihood":{"a":[3,4]},"evidence":{"b=\"é\"":"d:1"}}`).ReadAll(nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	evidence := reasoner.NewEvidence(net)
	for i := range list.Len() {
		list.Enter(evidence, i)
		got = append(got, describe(evidence, nil))
	}
	if want := []string{`[b="é"=<x>]`, "[]", `[a with likelihood [3 4]; b="é"=d:1]`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, nodes := range testnet.Sizes {
		b.Run(fmt.Sprint(nodes, " findings, 100 cases"), func(b *testing.B) {
			net := testnet.Network(nodes, testnet.Rand(1))
			text := bytes.Repeat(casefile.NamesOf(net).AppendCase(nil, make([]int, nodes)), 100)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := casefile.NewReader("cases", bytes.NewReader(text), reasoner.NewEvidence(net)).ReadAll(nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func Example() {
	net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "rain", States: []string{"no", "yes"}, Table: []float64{0.8, 0.2}}}}
	file := strings.NewReader(`{"evidence": {"rain": "yes"}}` + "\n" + `{"evidence": {"rain": "maybe"}}`)
	for cases := casefile.NewReader("cases.jsonl", file, reasoner.NewEvidence(net)); cases.Next(); {
		if evidence, err := cases.Evidence(); err != nil {
			fmt.Println(cases.Place(), err)
		} else {
			fmt.Println(cases.Place(), evidence.Describe(0))
		}
	}
	// Output:
	// cases.jsonl:1 rain=yes
	// cases.jsonl:2 node "rain" has no state "maybe"; it has no, yes
}
