package analyst

import (
	"testing"

	"example.org/edge-agent/uplink/message"
)

func TestAnOutcomeFindsItsSummaryAcrossAMove(t *testing.T) {
	c := NewCollector()
	for _, line := range []string{
		`{"journal":"old","seq":1,"kind":"summary","crossing":"a","ended":"decided","evidence":{"data":{"version":1}}}`,
		`{"journal":"new","seq":2,"kind":"outcome","crossing":"a","findings":{"impostor":true}}`,
		`{"journal":"new","seq":3,"kind":"alert","code":"journal_moved","previous":"old"}`,
		`{"journal":"another","seq":4,"kind":"outcome","crossing":"a","findings":{"impostor":false}}`,
	} {
		if err := c.add([]byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	if got := c.Crossings(); len(got) != 1 || !got[0].Confirmed[message.Impostor] {
		t.Fatalf("%+v", got)
	}
}
