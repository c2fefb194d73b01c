package judge

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/reasoner/netfile"
	"example.org/edge-agent/uplink/message"
)

func newCredentials(t *testing.T, edits ...string) (*Credentials, error) {
	net, err := netfile.Parse("credentials.yaml", []byte(strings.NewReplacer(edits...).Replace(string(configs.Credentials))))
	if err != nil {
		t.Fatal(err)
	}
	return NewCredentials(net)
}

func TestEveryLeakRaisesRiskAndLowersTrustButItsVictimProceeds(t *testing.T) {
	c, err := newCredentials(t)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for i, attribute := range c.eco.Attributes {
		if i != c.impersonation {
			names = append(names, attribute.Name)
		}
	}
	j := newJudge(t)
	without := j.Assess(new(clean()))
	rapid.Check(t, func(t *rapid.T) {
		f := clean()
		f.Exposure, _ = c.Weigh(rapid.SliceOfN(rapid.SampledFrom(names), 1, message.MaxLeaked).Draw(t, "leaked"))
		f.Face.Challenge = Passed
		with := j.Assess(&f)
		if *with.Hazards[message.Impostor].P <= *without.Hazards[message.Impostor].P || with.Trust.P >= without.Trust.P {
			t.Fatalf("%+v: impostor %v, trust %v", f.Exposure, *with.Hazards[message.Impostor].P, with.Trust.P)
		}
		if !j.Obstacles(&f).None() || !slices.Contains(codes(with.Reasons), "credentials_leaked") {
			t.Fatalf("%+v: obstacles %v, reasons %v", f.Exposure, j.Obstacles(&f), with.Reasons)
		}
		var stored Findings
		if text, err := json.Marshal(f); err != nil || json.Unmarshal(text, &stored) != nil || !reflect.DeepEqual(j.Assess(&stored), with) {
			t.Fatalf("%s is judged differently once stored: %v", text, err)
		}
	})
}

func TestALeakLowersTrustInTheStageThatRestsOnIt(t *testing.T) {
	j := newJudge(t)
	without := j.Assess(new(clean())).Stages
	for stage, x := range []Exposure{{Booking: 1}, {Document: 1}, {Face: 1}} {
		f := clean()
		f.Exposure = x
		for i, with := range j.Assess(&f).Stages {
			if fell := with.Trust < without[i].Trust-0.01; fell != (i == stage) {
				t.Errorf("%+v takes trust in %s from %v to %v", x, with.Name, without[i].Trust, with.Trust)
			}
		}
	}
}

func TestExposureSetsThePriors(t *testing.T) {
	j := newJudge(t)
	impostorOdds := func(f Findings) float64 {
		if err := j.believe(&f); err != nil {
			t.Fatal(err)
		}
		p := j.p(impostorNode)
		return p / (1 - p)
	}
	factor := impostorOdds(Findings{Exposure: Exposure{Impersonation: math.Log(3), Face: 0.4}})
	portrait := j.p(portraitLeakedNode)
	if factor /= impostorOdds(Findings{}); math.Abs(factor-3) > 1e-9 || math.Abs(portrait-0.4) > 1e-9 {
		t.Errorf("the odds rise by %v, and the portrait has leaked with %v", factor, portrait)
	}
}

func TestNamesOfLeaks(t *testing.T) {
	c, _ := newCredentials(t)
	weigh := func(names ...string) Exposure { x, _ := c.Weigh(names); return x }
	strange, unknown := c.Weigh([]string{"shoe size"})
	if strange != weigh("other") || len(unknown) != 1 || weigh() != (Exposure{}) || weigh("Face", "DATE OF BIRTH") != weigh("portrait", "dob") {
		t.Errorf("an unknown name gives %+v, %v", strange, unknown)
	}
	if page := weigh("data_page"); page.Face < 0.8 || page.Document > 0.2 {
		t.Errorf("the data page gives %+v", page)
	}

	impossible, _ := newCredentials(t, "[rest, 0.1]", "safe")
	unforeseen, _ := impossible.Weigh([]string{"other"})
	for _, x := range []Exposure{weigh("impersonation"), unforeseen} {
		f := clean()
		if f.Exposure = x; newJudge(t).Obstacles(&f).None() {
			t.Errorf("%+v proceeds", x)
		}
	}
	if _, err := newCredentials(t, "chip_data", "chip_dump"); err == nil || !strings.Contains(err.Error(), `need the attribute "chip_data"`) {
		t.Error(err)
	}
}
