//go:build !race

package radar_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/plot"
	"example.org/edge-agent/internal/sim/body"
	"example.org/edge-agent/internal/sim/render"
	"example.org/edge-agent/perception"
	"example.org/edge-agent/perception/radar"
)

var update = flag.Bool("update", false, "fit simulated.json again, or draw the manual's ROC")

// The built-in detector is fitted to seeds from here on, which no test uses.
const trainingSeeds = 1 << 30

// searched is one simulated person's crossing, with the evidence after each
// stage of it.
type searched struct {
	radar.Example
	object   body.Object
	evidence [len(stages)]perception.Observation[perception.LogRatio]
}

var stages = [...]string{"3 s", "10 s", "10 s, then turned for 8 s"}

// search has a person stand at the kiosk and then turn round. Odd seeds carry.
func search(seed int, gain frame.Decibels, detector *radar.Detector) (s searched) {
	l := newLane(seed, render.RadarOptions{Far: 2, Gain: gain}, radar.Options{Detector: detector})
	p := l.Add(body.Place{X: 0.2 * (l.Rand.Float64() - 0.5), Y: 0.65 + 0.3*l.Rand.Float64()})
	p.Seated = l.Rand.IntN(10) == 0
	if s.Carrying, s.Person = seed%2 == 1, seed; s.Carrying {
		p.Object = body.Concealed(l.Rand)
	}
	s.object, l.Watch = p.Object, func() { s.Follow(l.Analyser) }
	l.Wait(1.2 + 3) // It takes the first of these to find the person.
	s.evidence[0] = l.Report.Object
	l.Wait(7)
	s.evidence[1] = l.Report.Object
	for p.Facing < math.Pi {
		p.Facing += math.Pi / (2 * fps)
		l.Step()
	}
	l.Wait(8)
	s.evidence[2] = l.Report.Object
	return s
}

func fitSimulated(t *testing.T) {
	var examples []radar.Example
	for i := range 4000 {
		// Radars differ in gain, so the fit must not lean on it.
		examples = append(examples, search(trainingSeeds+i, frame.Decibels(i/2%7-3), nil).Example)
	}
	detector, _, err := radar.Fit(examples)
	if err != nil {
		t.Fatal(err)
	}
	detector.Simulated, detector.Limit = true, perception.LogRatio(math.Log(5))
	data, err := json.MarshalIndent(detector, "", " ")
	if err == nil {
		err = os.WriteFile("simulated.json", append(data, '\n'), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestBuiltInDetectorIsMarkedAsSimulated(t *testing.T) {
	if *update {
		fitSimulated(t)
	}
	if d := builtIn(t); !d.Simulated || math.Exp(float64(d.Limit)) > 5.001 {
		t.Errorf("simulated %v, limit %v", d.Simulated, d.Limit)
	}
}

func builtIn(t testing.TB) *radar.Detector {
	data, err := os.ReadFile("simulated.json")
	if err != nil {
		t.Fatal(err)
	}
	detector, err := radar.ParseDetector(data)
	if err != nil {
		t.Fatal(err)
	}
	return detector
}

func searchMany(first, count int, gain frame.Decibels, detector *radar.Detector) (people []searched) {
	for seed := first; seed < first+count; seed++ {
		people = append(people, search(seed, gain, detector))
	}
	return people
}

// scores returns the evidence at a stage, of the clear and of those whose object
// is chosen.
func scores(people []searched, stage int, chosen func(body.Object) bool) (scored []radar.Scored) {
	for _, s := range people {
		if !s.Carrying || chosen(s.object) {
			scored = append(scored, radar.Scored{Score: float64(s.evidence[stage].Value), Carrying: s.Carrying})
		}
	}
	return scored
}

func anyObject(body.Object) bool { return true }

func metalInFront(o body.Object) bool { return !o.Behind && o.Material == body.Metal }

func TestObjectEvidence(t *testing.T) {
	count := 10 * *crowd
	people := searchMany(0, count, 0, nil)
	var curves []plot.Series
	for stage, name := range stages {
		auc := func(chosen func(body.Object) bool) float64 { return radar.AUC(scores(people, stage, chosen)) }
		t.Logf("%-26s AUC %.2f: metal in front %.2f, dielectric in front %.2f, on the back %.2f", name, auc(anyObject),
			auc(metalInFront),
			auc(func(o body.Object) bool { return !o.Behind && o.Material == body.Dielectric }),
			auc(func(o body.Object) bool { return o.Behind }))
		curve := plot.Series{Name: fmt.Sprintf("%s (AUC %.2f)", name, auc(anyObject))}
		curve.X, curve.Y = radar.ROC(scores(people, stage, anyObject))
		curves = append(curves, curve)
	}
	if auc := radar.AUC(scores(people, 1, metalInFront)); auc < 0.58 {
		t.Errorf("AUC %.2f for metal in front is no better than chance", auc)
	}
	// A true likelihood ratio averages 1 over the people who carry nothing.
	var sum float64
	for _, s := range scores(people, len(stages)-1, anyObject) {
		if !s.Carrying {
			sum += math.Exp(s.Score) / float64(count/2)
		}
	}
	if t.Logf("mean ratio of the clear %.2f", sum); sum < 0.8 || sum > 1.25 {
		t.Error("the evidence is not calibrated")
	}
	if *update {
		if err := plot.Save("../../docs/radar-roc.svg", plot.ROC("Carried objects, in simulation only", curves...)); err != nil {
			t.Fatal(err)
		}
	}
}

// labelled returns crossings at a site whose objects are all large plates, or
// whose labels mean nothing.
func labelled(first, count int, honest bool, detector *radar.Detector) (examples []radar.Example, scored []radar.Scored) {
	for seed := first; seed < first+count; seed++ {
		l := newLane(seed, render.RadarOptions{Far: 1.6, Gain: 40}, radar.Options{Detector: detector})
		e := radar.Example{Carrying: seed%2 == 1, Person: seed}
		if p := l.Add(body.Kiosk); e.Carrying && honest {
			p.Object = body.Object{Material: body.Metal, Cover: 1, Thickness: 0.03}
		}
		l.Watch = func() { e.Follow(l.Analyser) }
		l.Wait(8)
		examples, scored = append(examples, e), append(scored, radar.Scored{Score: float64(l.Report.Object.Value), Carrying: e.Carrying})
	}
	return examples, scored
}

func TestRefitLearnsASite(t *testing.T) {
	examples, before := labelled(0, 100, true, nil)
	if auc := radar.AUC(before); auc != 0.5 {
		t.Errorf("the built-in detector judged a radar unlike its own: AUC %.2f", auc)
	}
	detector, _, err := radar.Fit(examples)
	if err != nil {
		t.Fatal(err)
	}
	_, after := labelled(1000, 60, true, detector)
	if auc := radar.AUC(after); auc < 0.6 || math.Abs(auc-detector.AUC) > 0.15 || detector.Simulated {
		t.Errorf("AUC %.2f on new people, and %.2f claimed", auc, detector.AUC)
	}
}

func TestRefitOfMeaninglessLabelsSaysLittle(t *testing.T) {
	examples, _ := labelled(0, 80, false, nil)
	detector, _, err := radar.Fit(examples)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range examples {
		if evidence := detector.Weigh(&e.Looks[len(e.Looks)-1]); math.Abs(float64(evidence.Value)) > math.Log(2.5) {
			t.Fatalf("evidence %.2f from labels that mean nothing", evidence.Value)
		}
	}

	refuses := func(want string, examples []radar.Example) {
		t.Helper()
		if _, _, err := radar.Fit(examples); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refuses("at least 20 of each", nil)
	refuses("at least 20 of each", examples[:30])
	for i := range examples {
		examples[i].Person %= 3
	}
	refuses("3 people", examples)
	examples[1].Carrier = 4e9
	refuses("two radars", examples)
}

func TestAUC(t *testing.T) {
	// Of the four pairs, two are in order, one is tied and one is not.
	people := []radar.Scored{{3, true}, {2, false}, {1, true}, {1, false}}
	if auc := radar.AUC(people); auc != 2.5/4 {
		t.Errorf("AUC %v", auc)
	}
}

func TestBadDetectorsAreRefused(t *testing.T) {
	good, err := json.Marshal(builtIn(t))
	if err != nil {
		t.Fatal(err)
	}
	for want, data := range map[string]string{
		"not an object detector": "site: yyc",
		"format is":              "{}",
		"version 2":              strings.Replace(string(good), `"version":1`, `"version":2`, 1),
		"16 terms":               strings.Replace(string(good), `"terms":[`, `"terms":[{},`, 1),
		"term 1 has scale":       strings.Replace(string(good), `"scale":`, `"scale":-`, 1),
		"needs a limit":          strings.Replace(string(good), `"limit":`, `"limit":-`, 1),
	} {
		if _, err := radar.ParseDetector([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
