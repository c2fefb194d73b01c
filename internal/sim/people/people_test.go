package people

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.org/edge-agent/drivers/document"
	"example.org/edge-agent/frame"
)

var today = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

func generator(scenario Scenario) *Generator {
	return NewGenerator(rand.New(rand.NewPCG(1, 2)), scenario, WatchlistSize)
}

func total[T any](choices []weighted[T]) (sum float64) {
	for _, c := range choices {
		sum += c.share
	}
	return sum
}

func TestSharesSumToOne(t *testing.T) {
	for name, sum := range map[string]float64{
		"mix": total(mix), "chips": total(forgedChips), "forgers": total(forgers),
		"documents": total(documentsToChooseFrom), "tailgaters": total(tailgaters),
	} {
		if math.Abs(sum-1) > 1e-9 {
			t.Errorf("%s: shares sum to %v", name, sum)
		}
	}
}

func TestMixHasEveryScenarioAndRepeats(t *testing.T) {
	a, b := generator(Mixed), generator(Mixed)
	seen := map[Scenario]bool{}
	for range 500 {
		traveller := a.Next(today)
		if !reflect.DeepEqual(traveller, b.Next(today)) {
			t.Fatal("one seed drew two travellers")
		}
		seen[traveller.Scenario] = true
	}
	if len(seen) != len(Scenarios()) || seen[Mixed] {
		t.Errorf("drew %v", seen)
	}
}

func TestLeastAgreesWithDrawingAll(t *testing.T) {
	const trials, n = 4000, 20
	r := rand.New(rand.NewPCG(3, 4))
	var short, long float64
	for range trials {
		short += normal{0, 1}.least(r, n) / trials
		least := math.Inf(1)
		for range n {
			least = min(least, r.NormFloat64())
		}
		long += least / trials
	}
	if math.Abs(short-long) > 0.04 {
		t.Errorf("mean of the least is %.3f, and %.3f by drawing all", short, long)
	}
}

func TestOnePictureFollowsTheMeasuredDistances(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for measured, draw := range map[normal]func() Likeness{
		samePerson:  func() Likeness { return ownLikeness(r, 0) },
		otherPerson: func() Likeness { return otherPerson.closestOf(r, 1) },
	} {
		distances := make([]float64, 20_000)
		for i := range distances {
			distances[i] = draw().InPictures(r, 1)
		}
		if mean, deviation := stat.MeanStdDev(distances, nil); math.Abs(mean-measured.mean) > 0.003 || math.Abs(deviation-measured.deviation) > 0.003 {
			t.Errorf("drew %.3f and %.3f for %v", mean, deviation, measured)
		}
	}
}

func TestScans(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	genuine, forged := generator(Genuine), generator(Forged)
	misread := 0
	for range 2000 {
		if forged.Next(today).Document.scan(r, 0, 1).Chip == ChipPassed {
			t.Fatal("a forged chip passed")
		}
		d := genuine.Next(today).Document
		scan := d.scan(r, 0, 1)
		if scan.MRZ == "" {
			continue
		}
		zone, err := document.ParseMRZ(scan.MRZ)
		switch {
		case err != nil:
			t.Fatal(err)
		case zone.Expiry <= today.Format(mrzDate):
			t.Fatalf("expired on %s", zone.Expiry)
		case zone.Checked != (zone == d.Zone):
			t.Fatalf("read %+v from %+v", zone, d.Zone)
		case !zone.Checked:
			misread++
		}
	}
	if misread == 0 {
		t.Error("the reader never misread")
	}
}

// bench is a kiosk that notes what is done to it.
type bench struct {
	acts  []string
	needs Needs
}

func (b *bench) Touch(n Needs)   { b.acts, b.needs = append(b.acts, "touch"), n }
func (b *bench) Declare(n Needs) { b.acts, b.needs = append(b.acts, "declare"), n }
func (b *bench) Scanned(Scan)    { b.acts = append(b.acts, "scan") }
func (b *bench) Reply(a string)  { b.acts = append(b.acts, a) }

func play(v *Visit, d time.Duration) {
	for end := v.now.Add(d); v.now < end; {
		v.Step(v.now.Add(100 * time.Millisecond))
	}
}

// share plays many visits up to 15 s after the prompt, and returns the share
// for which holds is true then.
func share(scenario Scenario, prompt string, holds func(*Visit, *bench) bool) float64 {
	const visits = 300
	g, count := generator(scenario), 0
	for range visits {
		kiosk := new(bench)
		v := NewVisit(g.Next(today), kiosk, 0, nil)
		play(v, 6*time.Second)
		v.Hear(prompt)
		play(v, 15*time.Second)
		if holds(v, kiosk) {
			count++
		}
	}
	return float64(count) / visits
}

func TestBehaviour(t *testing.T) {
	did := func(act string) func(*Visit, *bench) bool {
		return func(_ *Visit, b *bench) bool { return slices.Contains(b.acts, act) }
	}
	closeBehind := func(v *Visit, _ *bench) bool { return v.other.at(v.now).Y < atKiosk.Y+0.9 }
	for _, c := range []struct {
		name      string
		scenario  Scenario
		prompt    string
		holds     func(*Visit, *bench) bool
		low, high float64
	}{
		{"scans when asked", Genuine, "present_document", did("scan"), 0.99, 1},
		{"mostly answers", Genuine, "question_origin", did("given"), 0.85, 0.98},
		{"never speaks", Silent, "question_origin", did("given"), 0, 0},
		{"cannot turn", Seated, "turn_around", func(v *Visit, _ *bench) bool { return v.Turn != Span{} }, 0, 0},
		{"declares the child", Family, "one_at_a_time", func(_ *Visit, b *bench) bool { return b.needs.Companions == 1 }, 0.96, 1},
		{"keeps its distance", Queue, "one_at_a_time", closeBehind, 0, 0},
		{"stays or creeps back", Tailgater, "one_at_a_time", closeBehind, 1, 1},
		{"leaves", Walkaway, "present_document", func(v *Visit, _ *bench) bool { return v.Gone() }, 1, 1},
	} {
		if got := share(c.scenario, c.prompt, c.holds); got < c.low || got > c.high {
			t.Errorf("%s %s: %.3f of visits, want %v to %v", c.scenario, c.name, got, c.low, c.high)
		}
	}
}

func TestHeadOfQueueStepsUp(t *testing.T) {
	g := generator(Queue)
	first := NewVisit(g.Next(today), new(bench), 0, nil)
	play(first, 20*time.Second)
	head := first.other.at(first.now).Place
	next := NewVisit(g.Next(today), new(bench), first.now, first)
	next.Step(first.now)
	if got := next.actors[0].at(first.now).Place; got != head || len(first.actors) != 1 {
		t.Errorf("the next traveller starts at %v, the head stood at %v, and %d actors stay", got, head, len(first.actors))
	}
	if next.Arrived > first.now+frame.Seconds(2) {
		t.Errorf("arrives at %v", next.Arrived)
	}
}
