package judge

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/configs"
	"example.org/edge-agent/uplink/message"
)

// without returns the built-in model less some nodes, after replacing some of its text.
func without(names string, edits ...string) []byte {
	text := regexp.MustCompile(`(?m)^  (`+names+`):\n(    .*\n)+`).ReplaceAllString(string(configs.BoothModel), "")
	return []byte(strings.NewReplacer(edits...).Replace(text))
}

func TestAModelTakesWhatItLacksFromTheBuiltInOne(t *testing.T) {
	f := clean()
	f.Cues.Slurring, f.Object.Implant = Measure{3, 1}, Yes
	want, allNo := newJudge(t).Assess(&f), "no"+strings.Repeat(", no", len(message.Hazards())-2)
	for name, c := range map[string]struct {
		text  []byte
		added []string
	}{
		"a finding":            {without("sway"), []string{"sway"}},
		"one with its parents": {without("implant|object_seen|implant_declared"), []string{"object_seen", "implant_declared"}},
		"a hazard": {
			without("impairment|slurring|sway", ", tailgating, impairment", ", tailgating", `"`+allNo+`, no"`, `"`+allNo+`"`),
			[]string{"slurring", "sway", "impairment"},
		},
	} {
		model, err := ParseModel(c.text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		j, err := New(model, DefaultPolicy())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := j.Assess(&f)
		if math.Abs(got.Risk.P/want.Risk.P-1) > 1e-5 || !slices.Equal(slices.Sorted(slices.Values(model.Added)), slices.Sorted(slices.Values(c.added))) {
			t.Errorf("%s: risk %v, want %v; added %v", name, got.Risk.P, want.Risk.P, model.Added)
		}
		if model.addedDigest == "" || strings.Contains(string(model.Text), "\n  "+c.added[0]+":") {
			t.Errorf("%s: the additions are not cited apart from the model", name)
		}
	}
}

func TestAnAddedNodeKeepsItsParentWhereTheSiteHasChangedThat(t *testing.T) {
	text := append(without("implant|object_seen|implant_declared"), "  implant: {states: [none, hip, knee], table: [0.9, 0.05, 0.05]}\n"...)
	model, err := ParseModel(text)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := model.Network().Index("implant_built_in"); err != nil {
		t.Error(err)
	}
}

func TestAStoredPolicyTakesANewerHazardsImpactFromItsDescriptor(t *testing.T) {
	policy, whole := DefaultPolicy(), DefaultPolicy()
	delete(policy.Impacts, hazards[0].name)
	if got, want := policy.Limit(hazards[0].name), whole.Limit(hazards[0].name); got != want {
		t.Errorf("the limit is %v, want %v", got, want)
	}
}
