package exposure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
	"pgregory.net/rapid"

	"example.org/edge-agent/internal/testenv"
	"example.org/edge-agent/reasoner/csvfile"
)

func TestMain(m *testing.M) { testenv.Seeded(m) }

func matrixOf(rows int, payoffs ...float64) *Matrix {
	return &Matrix{Rows: make([]string, rows), Columns: make([]string, len(payoffs)/rows), Payoffs: payoffs}
}

func randomMatrix(rows, columns int, draw func() float64) *Matrix {
	payoffs := make([]float64, rows*columns)
	for i := range payoffs {
		payoffs[i] = draw()
	}
	return matrixOf(rows, payoffs...)
}

var table1 = []float64{0, -0.41, -0.42, 0, 0.15, -0.4, 0.25, 0.1, 0.25, 0.1, -0.3, 0.2}

func TestKnownGames(t *testing.T) {
	const third = 1.0 / 3
	for name, c := range map[string]struct {
		game        *Matrix
		value       float64
		row, column []float64 // nil unless unique
	}{
		"the paper's Table 1": {matrixOf(3, table1...), -19.0 / 210, []float64{0, 8.0 / 21, 13.0 / 21}, []float64{0, 11.0 / 21, 10.0 / 21, 0}},
		"rock paper scissors": {matrixOf(3, 0, -1, 1, 1, 0, -1, -1, 1, 0), 0, []float64{third, third, third}, []float64{third, third, third}},
		"saddle point":        {matrixOf(2, 3, 5, 1, 9), 3, []float64{1, 0}, []float64{1, 0}},
		"one cell":            {matrixOf(1, -7), -7, []float64{1}, []float64{1}},
		"one row":             {matrixOf(1, 4, 2, 3), 2, []float64{1}, []float64{0, 1, 0}},
		"all equal":           {matrixOf(2, 5, 5, 5, 5), 5, nil, nil},
		"doubled actions":     {matrixOf(4, 1, 1, -1, 1, 1, -1, -1, -1, 1, -1, -1, 1), 0, nil, nil},
		"tiny":                {matrixOf(2, 3e-30, 0, 0, 1e-30), 0.75e-30, []float64{0.25, 0.75}, []float64{0.25, 0.75}},
		"a forbidden action":  {matrixOf(3, 3, 0, 0, 1, -1e12, 2), 0.75, []float64{0.25, 0.75, 0}, []float64{0.25, 0.75}},
	} {
		t.Run(name, func(t *testing.T) {
			e, err := c.game.Solve()
			if err != nil || math.Abs(e.Value-c.value) > 1e-8*math.Abs(c.value) ||
				c.row != nil && !(floats.EqualApprox(e.Row, c.row, 1e-8) && floats.EqualApprox(e.Column, c.column, 1e-8)) {
				t.Errorf("%+v, %v; want %v with %v and %v", e, err, c.value, c.row, c.column)
			}
		})
	}
}

// departure returns the most that either player gains by leaving the equilibrium.
func departure(m *Matrix, e Equilibrium) float64 {
	if floats.Min(e.Row) < 0 || floats.Min(e.Column) < 0 || math.Abs(floats.Sum(e.Row)-1)+math.Abs(floats.Sum(e.Column)-1) > 1e-12 {
		return math.Inf(1)
	}
	payoffs := mat.NewDense(len(e.Row), len(e.Column), m.Payoffs)
	var byRow, byColumn mat.VecDense
	byRow.MulVec(payoffs, mat.NewVecDense(len(e.Column), e.Column))
	byColumn.MulVec(payoffs.T(), mat.NewVecDense(len(e.Row), e.Row))
	return max(mat.Max(&byRow)-e.Value, e.Value-mat.Min(&byColumn))
}

func TestTiedAndDegenerateGamesAreSolved(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, draw := range map[string]func() float64{
		"zero or one": func() float64 { return float64(rng.IntN(2)) },
		"sparse":      func() float64 { return float64(rng.IntN(8) / 7) },
		"tenths":      func() float64 { return float64(rng.IntN(5)-2) / 10 },
		"offset":      func() float64 { return 1000 + float64(rng.IntN(3)) },
		"wide":        func() float64 { return rng.NormFloat64() * math.Pow10(rng.IntN(4)) },
	} {
		for trial := range 400 {
			most := 12
			if trial%100 == 0 {
				most = 120
			}
			m := randomMatrix(1+rng.IntN(most), 1+rng.IntN(most), draw)
			if e, err := m.Solve(); err != nil || !(departure(m, e) < 1e-8) {
				t.Fatalf("%s, trial %d: %+v, %v", name, trial, e, err)
			}
		}
	}
}

func TestHugePayoffsHideNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 1000 {
		m := randomMatrix(2+rng.IntN(8), 2+rng.IntN(8), func() float64 {
			return float64(rng.IntN(9)-4) / 10 * math.Pow10(rng.IntN(8)/7*(trial%20))
		})
		e, err := m.Solve()
		if err != nil || !(departure(m, e) < 1e-11*maxAbs(m.Payoffs)+1e-15) {
			t.Fatalf("%v: %+v, %v", m.Payoffs, e, err)
		}
		exact := &simplex{rows: len(e.Row), columns: len(e.Column)}
		if want := exact.solveExactly(m.Payoffs, e.Row, e.Column); math.Abs(e.Value-want) > 1e-9*max(1, math.Abs(want)) {
			t.Fatalf("%v: the value is %v, not %v", m.Payoffs, want, e.Value)
		}
	}
}

func TestLargeGamesWithPenaltiesAreSolved(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 12 {
		m := randomMatrix(70, 70, func() float64 { return rng.NormFloat64() - math.Pow10(6+3*(trial%4))*float64(rng.IntN(40)/39) })
		if e, err := m.Solve(); err != nil || !(departure(m, e) < 1e-7) {
			t.Errorf("trial %d: gap %v, %v", trial, e.Gap, err)
		}
	}
}

// generalValue solves a game with gonum's simplex method.
func generalValue(payoffs []float64, rows int) (float64, error) {
	columns, shift := len(payoffs)/rows, 1-floats.Min(payoffs)
	a, costs, slacks := mat.NewDense(rows, columns+rows, nil), make([]float64, columns+rows), make([]int, rows)
	for i, payoff := range payoffs {
		r, c := i/columns, i%columns
		a.Set(r, c, payoff+shift)
		a.Set(r, columns+r, 1)
		costs[c], slacks[r] = -1, columns+r
	}
	least, _, err := lp.Simplex(costs, a, slices.Repeat([]float64{1}, rows), 1e-13, slacks)
	return -1/least - shift, err
}

func TestValuesAgreeWithAGeneralSolver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		m := randomMatrix(1+rng.IntN(9), 1+rng.IntN(9), rng.NormFloat64)
		e, err := m.Solve()
		want, wantErr := generalValue(m.Payoffs, len(m.Rows))
		if err != nil || wantErr != nil || math.Abs(e.Value-want) > 1e-10 {
			t.Fatalf("%v, %v; want %v, %v", e.Value, err, want, wantErr)
		}
	})
}

func TestBadGamesAreRefused(t *testing.T) {
	for want, m := range map[string]*Matrix{
		"cannot be played":  {},
		"payoffs must be":   matrixOf(1, math.NaN()),
		"1 by 1001 actions": matrixOf(1, make([]float64, MaxActions+1)...),
	} {
		if _, err := m.Solve(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %q", err, want)
		}
	}
}

func parseMatrix(text string) (*Matrix, error) {
	s, err := csvfile.Parse("game.csv", []byte(text))
	if err != nil {
		return nil, err
	}
	return ReadMatrix(s)
}

func TestSheetsGiveTheSameGameOrSayWhy(t *testing.T) {
	const payoffs = "[1.5 -2 0 3]"
	for text, want := range map[string]string{
		"1.5,-2\n0,3\n":                "[1 2] [1 2] " + payoffs,
		"a,b\n1.5,-2\n0,3\n":           "[1 2] [a b] " + payoffs,
		"x,1.5,-2\ny,0,3\n":            "[x y] [1 2] " + payoffs,
		"owner,a,b\nx,1.5,-2\ny,0,3\n": "[x y] [a b] " + payoffs,
		",0,1\n0,1.5,-2\n1,0,3\n":      "[0 1] [0 1] " + payoffs,
		"\ufeffMy game;;\r\n\r\n;a;b\r\nx;1,5;-2\r\n;;\r\ny;0;3": "[x y] [a b] " + payoffs,
		"c1,c2\n1,5\n2,0\n3,1\n":                                 "[1 2 3] [c1 c2] [1 5 2 0 3 1]",
		"owner,a\n1,5\n2,0\n3,1\n":                               "may be payoffs or row numbers",
		",7\n0,3\n":                                              "game.csv:1: column 1",
		"1,2\nl,3\n":                                             "game.csv:2: column 1",
		"1,2\n3\n":                                               "game.csv:2: has 1 cells",
		"owner,1,2,3\nx,5,0,1\n":                                 "may begin payoffs or column numbers",
		"x,1,2\ny,0,3\nMean,0.5,2.5\n":                           `"Mean", looks like a summary`,
		"a,b\n":                                                  "has no payoffs",
	} {
		m, err := parseMatrix(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(m.Rows, m.Columns, m.Payoffs)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s; want %s", text, got, want)
		}
	}
}

func FuzzReadMatrix(f *testing.F) {
	f.Add(",a,b\nx,1.5,-2\ny,0,3\n")
	f.Add("a;b\n1;5\n2;0,5\n3;1\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parseMatrix(text)
		if err != nil {
			return
		}
		if e, err := m.Solve(); err == nil && !(departure(m, e) <= 1e-6*maxAbs(m.Payoffs)) {
			t.Errorf("%v: %+v is no equilibrium", m.Payoffs, e)
		}
	})
}

func BenchmarkMatrix(b *testing.B) {
	for _, size := range []int{8, 100, 300} {
		m := randomMatrix(size, size, rand.New(rand.NewPCG(1, 1)).NormFloat64)
		for name, solve := range map[string]func() error{
			"own":   func() error { _, err := m.Solve(); return err },
			"gonum": func() error { _, err := generalValue(m.Payoffs, size); return err },
		} {
			if name == "gonum" && size > 100 {
				continue // It would take minutes.
			}
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				for b.Loop() {
					if err := solve(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
