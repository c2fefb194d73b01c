package analystcmd

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/reasoner"
	"example.org/edge-agent/reasoner/casefile"
)

// Sample is "model sample".
type Sample struct {
	Model
	Count    uint
	Seed     uint64
	Observed float64 // the probability that a case shows a node
}

// Run prints cases drawn from the model, given any findings.
func (s *Sample) Run(cmd *cobra.Command, args []string) error {
	if !(s.Observed >= 0 && s.Observed <= 1) {
		return cli.Usagef("--observed %v is not between 0 and 1", s.Observed)
	} else if err := s.Load(cmd, args); err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(s.Seed, 0))
	samples := reasoner.NewSampler(s.net).Samples(rng)
	if len(s.evidence.Nodes()) > 0 {
		engine, err := s.compile(1)
		if err != nil {
			return err
		}
		if samples, err = engine.Samples(s.evidence, rng); err != nil {
			return err
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	names, shown, left := casefile.NamesOf(s.net), make([]int, len(s.net.Nodes)), s.Count
	for states := range samples {
		if left == 0 || cmd.Context().Err() != nil {
			break
		}
		left--
		for i, state := range states {
			if shown[i] = -1; rng.Float64() < s.Observed {
				shown[i] = state
			}
		}
		if _, err := out.Write(names.AppendCase(out.AvailableBuffer(), shown)); err != nil {
			return err
		}
	}
	return errors.Join(out.Flush(), cmd.Context().Err())
}

// readCases reads a whole file of cases, each of which must pass check if there is one.
func readCases(cmd *cobra.Command, path string, net *reasoner.Network, check func(*reasoner.Evidence) error) (*casefile.List, error) {
	input, err := openInput(cmd, path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return casefile.NewReader(path, watchedReader{input, cmd.Context().Err}, reasoner.NewEvidence(net)).ReadAll(check)
}

// watchedReader calls before ahead of each read, which may block for long. Callers use it
// to flush their output, or to stop once the command is cancelled.
type watchedReader struct {
	io.Reader
	before func() error
}

func (r watchedReader) Read(p []byte) (int, error) {
	if err := r.before(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// expectedCases counts the lines of a small file, so that the engine is not optimised for
// longer than the cases will take. For any other input it returns 0, meaning any number.
func expectedCases(path string) int {
	const small = 4 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > small {
		return 0
	}
	text, _ := os.ReadFile(path) // Reading the cases will report any fault.
	return 1 + bytes.Count(text, []byte("\n"))
}
