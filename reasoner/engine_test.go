package reasoner_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/internal/testnet"
	"example.org/edge-agent/reasoner/netfile"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= 1e-9) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func allNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	for i := range want {
		near(t, fmt.Sprint(what, " ", i), got[i], want[i])
	}
}

func compile(net *reasoner.Network) *reasoner.Engine {
	return must(reasoner.Compile(net, reasoner.Options{}))
}

// forRandomCases runs test on several cases, possible or not, for each of many
// random networks.
func forRandomCases(t *testing.T, networks int, test func(*testing.T, *reasoner.Engine, bruteForce, *rand.Rand)) {
	if testenv.Race {
		networks /= 10
	}
	for seed := range networks {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			net := randomNetwork(rng, 1+rng.IntN(7))
			engine := compile(net)
			for range 4 {
				test(t, engine, bruteForce{net, randomEvidence(rng, net)}, rng)
			}
		})
	}
}

func comparePosteriors(t *testing.T, engine *reasoner.Engine, truth bruteForce) {
	t.Helper()
	check(t, engine.Update(truth.evidence))
	near(t, "log evidence", engine.LogEvidence(), math.Log(truth.total()))
	for node := range truth.net.Nodes {
		want, _ := truth.joint(node)
		allNear(t, "posterior", engine.Posterior(node), want)
	}
}

func TestUpdateAgreesWithBruteForce(t *testing.T) {
	impossible := 0
	forRandomCases(t, 300, func(t *testing.T, engine *reasoner.Engine, truth bruteForce, _ *rand.Rand) {
		near(t, "log probability", engine.LogProbability(truth.evidence), math.Log(truth.total()))
		if truth.total() > 0 {
			comparePosteriors(t, engine, truth)
			return
		}
		impossible++
		err := engine.Update(truth.evidence)
		fault, ok := errors.AsType[*reasoner.ImpossibleError](err)
		if !ok || !errors.Is(err, reasoner.ErrImpossible) || !math.IsNaN(engine.Posterior(0)[0]) {
			t.Fatalf("impossible evidence gave %v and %v", err, engine.Posterior(0))
		}
		blamed := truth.keeping(func(node int) bool { return slices.Contains(fault.Nodes, node) })
		if blamed.total() > 0 {
			t.Fatalf("%v: but they do not conflict", err)
		}
		for _, spare := range fault.Nodes {
			if blamed.keeping(func(node int) bool { return node != spare }).total() == 0 {
				t.Fatalf("%v: but node %d is not needed", err, spare)
			}
		}
	})
	if impossible == 0 {
		t.Error("no case was impossible")
	}
}

func TestLargeGateAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 1))
		net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "effect", States: []string{"a", "b", "c"}}}}
		for i := 1; i <= 8; i++ {
			net.Nodes = append(net.Nodes, reasoner.Node{Name: fmt.Sprint(i), States: []string{"a", "b"}, Table: randomRows(rng, 1, 2, 0)})
			net.Nodes[0].Parents = append(net.Nodes[0].Parents, i)
		}
		makeGate(rng, net, 0, 0)
		truth, engine := bruteForce{net, randomEvidence(rng, net)}, compile(net)
		truth.evidence.Observe(0, 1)
		comparePosteriors(t, engine, truth)
		compareMostProbable(t, engine, truth)
	}
}

func TestGateWithMoreCausesThanATableCouldHold(t *testing.T) {
	const causes, prior, strength, leak = 200, 0.01, 0.5, 0.02
	gate := reasoner.Node{Name: "alarm", States: []string{"no", "yes"}, Noisy: &reasoner.NoisyMax{Leak: []float64{1 - leak, leak}}}
	net := &reasoner.Network{}
	for i := range causes {
		net.Nodes = append(net.Nodes, reasoner.Node{Name: fmt.Sprint(i), States: gate.States, Table: []float64{1 - prior, prior}})
		gate.Parents, gate.Noisy.Causes = append(gate.Parents, i), append(gate.Noisy.Causes, []float64{1, 0, 1 - strength, strength})
	}
	net.Nodes = append(net.Nodes, gate)
	engine, evidence := compile(net), reasoner.NewEvidence(net)
	check(t, engine.Update(evidence))
	near(t, "P(no alarm)", engine.Posterior(causes)[0], (1-leak)*math.Pow(1-prior*strength, causes))
	if _, err := engine.MostProbable(make([]int, causes+1), evidence); err == nil {
		t.Error("the most probable explanation needs the full table, and should be refused")
	}
	evidence.Observe(0, 1)
	if x := must(engine.Explain(evidence, causes, 1)); x.MostProbableErr == nil || x.MostProbable != nil || len(x.Influences) != 1 || len(x.Informative) != causes-1 {
		t.Errorf("the rest of an explanation needs no full table, but it is %+v", x)
	}
}

func TestUnderflowIsNotImpossibility(t *testing.T) {
	const findings, rare = 600, 1e-4
	net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "cause", States: []string{"a", "b"}, Table: []float64{0.3, 0.7}}}}
	for i := range findings {
		net.Nodes = append(net.Nodes, reasoner.Node{
			Name: fmt.Sprint(i), States: []string{"a", "b"}, Parents: []int{0}, Table: []float64{1 - rare, rare, rare, 1 - rare},
		})
	}
	// Each half alone leaves one cause a probability far below the smallest float.
	engine, evidence := compile(net), reasoner.NewEvidence(net)
	for i := range findings {
		evidence.Observe(1+i, 2*i/findings)
	}
	check(t, engine.Update(evidence))
	allNear(t, "posterior", engine.Posterior(0), []float64{0.3, 0.7})
	near(t, "log evidence", engine.LogEvidence(), findings/2*math.Log(rare*(1-rare)))
}

func TestConflictOfAFindingTooRareForAFloat(t *testing.T) {
	states := []string{"no", "yes"}
	net := &reasoner.Network{Nodes: []reasoner.Node{
		{Name: "a", States: states, Table: []float64{1, 1e-200}},
		{Name: "b", States: states, Parents: []int{0}, Table: []float64{1, 0, 1, 1e-200}},
	}}
	evidence, byNode := reasoner.NewEvidence(net), make([]float64, 2)
	evidence.Observe(1, 1)
	evidence.Observe(0, 1)
	near(t, "conflict", must(compile(net).Conflict(byNode, evidence)), math.Log(1e-200))
	allNear(t, "by node", byNode, []float64{math.Log(1e-200), math.Log(1e-200)})
}

func TestHasteChangesNoAnswerAndNoRefusal(t *testing.T) {
	rng := testnet.Rand(1)
	net := testnet.Network(400, rng)
	evidence, patient := testnet.Case(net, rng), compile(net)
	check(t, patient.Update(evidence))
	_, refusal := reasoner.Compile(net, reasoner.Options{MaxMemory: 1})
	least, _ := errors.AsType[*reasoner.TooLargeError](refusal)
	for _, limit := range []int64{0, int64(least.Need) + 1} {
		hasty := must(reasoner.Compile(net, reasoner.Options{Queries: 1, MaxMemory: limit}))
		check(t, hasty.Update(evidence))
		for node := range net.Nodes {
			allNear(t, net.Nodes[node].Name, hasty.Posterior(node), patient.Posterior(node))
		}
	}
}

func TestLikelihoodsOfExtremeSize(t *testing.T) {
	net := &reasoner.Network{Nodes: []reasoner.Node{
		{Name: "a", States: []string{"0", "1"}, Table: []float64{0.25, 0.75}},
		{Name: "copy", States: []string{"0", "1"}, Parents: []int{0}, Table: []float64{1, 0, 0, 1}},
	}}
	engine, evidence := compile(net), reasoner.NewEvidence(net)
	check(t, evidence.SetLikelihood(0, []float64{1e300, 1e-300}))
	check(t, evidence.SetLikelihood(1, []float64{1e-300, 1e300}))
	check(t, engine.Update(evidence))
	allNear(t, "posterior", engine.Posterior(0), []float64{0.25, 0.75})
	near(t, "log evidence", engine.LogEvidence(), 0)
}

func TestLikelihoodMultipliesAndLeavesNoTrace(t *testing.T) {
	net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "a", States: []string{"0", "1"}, Table: []float64{0.9, 0.1}}}}
	engine, evidence := compile(net), reasoner.NewEvidence(net)
	weighted := []float64{0.18 / 0.26, 0.08 / 0.26}
	for name, step := range map[string]struct {
		set  func() error
		want []float64
	}{
		"likelihood": {func() error { return evidence.SetLikelihood(0, []float64{0.2, 0.8}) }, weighted},
		"interval":   {func() error { return evidence.SetInterval(0, []reasoner.Interval{{0.1, 0.3}, {0.8, 0.8}}) }, weighted},
		"mass":       {func() error { return evidence.SetMass(0, reasoner.Mass{{2, 0.75}, {3, 0.25}}) }, weighted},
	} {
		check(t, step.set())
		check(t, engine.Update(evidence))
		allNear(t, name, engine.Posterior(0), step.want)
		evidence.Clear()
		check(t, engine.Update(evidence))
		allNear(t, "after "+name, engine.Posterior(0), []float64{0.9, 0.1})
	}
}

func TestBadFindingChangesNothing(t *testing.T) {
	net := &reasoner.Network{Nodes: []reasoner.Node{{Name: "a", States: []string{"0", "1"}, Table: []float64{0.9, 0.1}}}}
	evidence := reasoner.NewEvidence(net)
	evidence.Observe(0, 1)
	for want, err := range map[string]error{
		"3 values for 2 states":   evidence.SetLikelihood(0, []float64{1, 1, 1}),
		"every state":             evidence.SetLikelihood(0, []float64{0, 0}),
		"-1 is not":               evidence.SetLikelihood(0, []float64{-1, 1}),
		"NaN is not":              evidence.SetLikelihood(0, []float64{math.NaN(), 1}),
		"Inf is not":              evidence.SetLikelihood(0, []float64{math.Inf(1), 1}),
		"is not a likelihood":     evidence.SetInterval(0, []reasoner.Interval{{0.5, 0.4}, {0, 1}}),
		"sums to 0.5":             evidence.SetMass(0, reasoner.Mass{{1, 0.5}}),
		"state that the node lac": evidence.SetMass(0, reasoner.Mass{{4, 1}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if evidence.State(0) != 1 {
		t.Error("a refused finding replaced the last")
	}
}

func allocatedBy(f func()) (total, kept float64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	f()
	runtime.GC()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), float64(after.HeapAlloc) - float64(before.HeapAlloc)
}

// grid returns a network whose cost is exponential in its side.
func grid(side int) *reasoner.Network {
	net, rng := &reasoner.Network{}, rand.New(rand.NewPCG(1, 1))
	for i := range side * side {
		node := reasoner.Node{Name: fmt.Sprint(i), States: []string{"0", "1"}}
		if i%side > 0 {
			node.Parents = append(node.Parents, i-1)
		}
		if i >= side {
			node.Parents = append(node.Parents, i-side)
		}
		node.Table = randomRows(rng, 1<<len(node.Parents), 2, 0)
		net.Nodes = append(net.Nodes, node)
	}
	return net
}

func TestLargeNetworkIsRefusedWithoutTakingItsMemory(t *testing.T) {
	sides := []int{22, 52}
	if testenv.Race {
		sides = sides[1:]
	}
	for _, side := range sides {
		var err error
		net := grid(side)
		total, _ := allocatedBy(func() { _, err = reasoner.Compile(net, reasoner.Options{MaxMemory: 64 << 20}) })
		fault, ok := errors.AsType[*reasoner.TooLargeError](err)
		if !ok || fault.Need < 8*math.Exp2(float64(min(side, 40))) || total > fault.Need/8 {
			t.Errorf("side %d: %v, after allocating %s", side, err, reasoner.FormatBytes(total))
		}
	}
}

func TestReportedMemoryIsWhatIsKept(t *testing.T) {
	for _, side := range []int{6, 13} {
		var engine *reasoner.Engine
		net := grid(side)
		_, kept := allocatedBy(func() { engine = compile(net) })
		if ratio := float64(engine.MemoryBytes()) / kept; ratio < 0.85 || ratio > 1.4 {
			t.Errorf("side %d: reported %d bytes and kept %v", side, engine.MemoryBytes(), kept)
		}
	}
}

func TestLinkIsAnsweredWithin64MiB(t *testing.T) {
	net := must(netfile.Load(testenv.RefData(t, "networks", "link.bif")))
	if testenv.Race {
		return // single-threaded arithmetic, and slow
	}
	engine, evidence := must(reasoner.Compile(net, reasoner.Options{MaxMemory: 64 << 20})), reasoner.NewEvidence(net)
	// Each posterior must be the ratio of two probabilities of evidence.
	states := make([]int, len(net.Nodes))
	reasoner.NewSampler(net).Sample(states, rand.New(rand.NewPCG(1, 1)))
	for node := 0; node < len(states); node += 4 {
		evidence.Observe(node, states[node])
	}
	check(t, engine.Update(evidence))
	for node := 1; node < len(states); node += 40 {
		evidence.Observe(node, states[node])
		near(t, "posterior", engine.Posterior(node)[states[node]], math.Exp(engine.LogProbability(evidence)-engine.LogEvidence()))
		evidence.Retract(node)
	}
}
