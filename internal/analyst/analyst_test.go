package analyst

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.org/edge-agent/internal/daemon/booth/estimator"
	"example.org/edge-agent/internal/daemon/booth/judge"
	"example.org/edge-agent/uplink/message"
)

// lane has tailgaters among 5% of travellers, and among 40% of those whom the
// camera sees with company. Half of those are referred, whatever the truth; the
// lot takes a share of everyone else.
func lane(count int, lot float64) (crossings []Crossing) {
	policy := judge.DefaultPolicy()
	policy.RandomReferrals, policy.Impacts[message.Tailgating] = lot, 100
	for i := range count {
		c, chance := Crossing{Policy: &policy, Traveller: i}, 0.05
		if i%5 == 0 {
			c.Findings.Crowd.Camera, c.Referred, chance = judge.Extra, i%10 == 0, 0.4
		}
		c.ByLot = !c.Referred && float64(i/200%10)/10 < lot
		if tailgater := float64(i/10%20)/20 < chance; c.Referred || c.ByLot || tailgater { // Some are caught later.
			c.Confirmed = map[message.Hazard]bool{}
			for _, hazard := range message.Hazards() {
				c.Confirmed[hazard] = tailgater && hazard == message.Tailgating
			}
		}
		crossings = append(crossings, c)
	}
	return crossings
}

func fitted(t testing.TB, crossings []Crossing) *estimator.Estimator {
	t.Helper()
	e, _, err := FitEstimator(t.Context(), crossings, estimator.Stakes{Passage: 1, Delay: 20}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWeightsUndoTheBiasOfReferral(t *testing.T) {
	crossings := lane(4000, 0.1)
	e, policy := fitted(t, crossings), crossings[0].Policy
	company, alone := e.Estimate(&crossings[0].Findings, policy), e.Estimate(&crossings[1].Findings, policy)
	// Without weights the mean would be over 25.
	if math.Abs(e.MeanHarm(policy)-12) > 0.01 || math.Abs(company.Proceed.Damage-40) > 1 || math.Abs(alone.Proceed.Damage-5) > 1 {
		t.Errorf("mean %v, with company %+v, alone %+v", e.MeanHarm(policy), company, alone)
	}
	v, err := Evaluate(e, crossings)
	if err != nil || v.Added != 1.0/9 || v.RMSE >= v.MeanRMSE || math.Abs(v.HarmWithout-8) > 0.01 || math.Abs(v.HarmWith-4) > 0.01 {
		t.Errorf("%+v, %v", v, err)
	}
}

func TestWeakCuesLeaveEstimatesAlone(t *testing.T) {
	crossings := lane(500, 1)
	strong := judge.Measure{Value: 9, Quality: 1}
	for i := range crossings {
		if f := &crossings[i].Findings; crossings[i].Confirmed[message.Tailgating] {
			f.Cues = judge.Cues{Voice: strong, Delay: strong, Warming: strong, Tension: strong, Slurring: strong, Sway: strong}
			f.Object = judge.Object{Evidence: strong, Implant: judge.Yes, Looks: 2}
		}
	}
	e := fitted(t, crossings)
	for _, c := range crossings {
		plain := judge.Findings{Crowd: c.Findings.Crowd}
		if got, want := e.Estimate(&c.Findings, c.Policy), e.Estimate(&plain, c.Policy); got != want {
			t.Fatalf("%+v with the cues, %+v without", got, want)
		}
	}
	if allocs := testing.AllocsPerRun(10, func() { e.Estimate(&crossings[0].Findings, crossings[0].Policy) }); allocs != 0 {
		t.Errorf("an estimate allocates %v times", allocs)
	}
}

func TestNothingIsLearnedFromAnUnfairSample(t *testing.T) {
	onlyFound := lane(1000, 1)
	for i, c := range onlyFound {
		if onlyFound[i].Confirmed = nil; c.Confirmed[message.Tailgating] {
			onlyFound[i].Confirmed = map[message.Hazard]bool{message.Tailgating: true}
		}
	}
	for name, crossings := range map[string][]Crossing{"no lot": lane(1000, 0), "absence never recorded": onlyFound} {
		if _, _, err := FitEstimator(t.Context(), crossings, estimator.DefaultStakes(), nil); err == nil {
			t.Errorf("%s: an estimator was made", name)
		}
	}
	if _, err := Cases(judge.DefaultModel(), lane(100, 0)); !errors.Is(err, ErrNoLot) {
		t.Errorf("cases without a lot give %v", err)
	}
}

func BenchmarkFitEstimator(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		crossings, rng := lane(count, 0.2), rand.New(rand.NewPCG(1, 0))
		for i := range crossings {
			f := &crossings[i].Findings
			f.Face.Match, f.Face.Listed = judge.Measure{Value: 3 + 4*rng.NormFloat64(), Quality: 1}, judge.Measure{Value: 4 * rng.NormFloat64(), Quality: 1}
			f.Document.Scans = 1 + rng.IntN(3)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				fitted(b, crossings)
			}
		})
	}
}

func TestTheLatestOutcomeCountsAndEachSummaryOnce(t *testing.T) {
	summary := func(crossing, ended string) string {
		return fmt.Sprintf(`{"journal":"j","seq":1,"kind":"summary","crossing":%q,"ended":%q,"recommendation":"refer","evidence":{"data":{"version":1}}}`, crossing, ended)
	}
	outcome := func(seq int, found bool) string {
		return fmt.Sprintf(`{"journal":"j","seq":%d,"kind":"outcome","crossing":"a","findings":{"impostor":%v}}`, seq, found)
	}
	c := NewCollector()
	for _, text := range []string{outcome(3, true), summary("a", "decided"), outcome(2, false), summary("a", "decided"), summary("b", "abandoned")} {
		if err := c.add([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if got := c.Crossings(); len(got) != 1 || !got[0].Referred || !got[0].Confirmed[message.Impostor] {
		t.Errorf("%+v", got)
	}
	if err := c.add([]byte(`{"journal":"j","kind":"summary","ended":"decided"}`)); err == nil || !strings.Contains(err.Error(), "--evidence") {
		t.Errorf("a summary without evidence gives %v", err)
	}
}
