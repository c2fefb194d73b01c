package reasoner

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrImpossible is what errors.Is finds in the error for evidence whose
// probability is exactly zero.
var ErrImpossible = errors.New("impossible evidence")

// ImpossibleError names findings that cannot all hold. Without any one of them the
// rest could.
type ImpossibleError struct {
	Nodes    []int
	Findings []string // as [Evidence.Describe] gives them
}

func (e *ImpossibleError) Error() string {
	if len(e.Findings) == 1 {
		return fmt.Sprintf("%v: %s has probability 0", ErrImpossible, e.Findings[0])
	}
	return fmt.Sprintf("%v: these findings conflict: %s", ErrImpossible, strings.Join(e.Findings, ", "))
}

func (e *ImpossibleError) Unwrap() error { return ErrImpossible }

// Blame reduces impossible evidence to a minimal set of findings that conflict. It tries
// dropping findings in batches of halving size, which takes few calls of possible when the
// set is small.
func Blame(evidence *Evidence, possible func(*Evidence) bool) *ImpossibleError {
	blamed := slices.Sorted(slices.Values(evidence.Nodes()))
	trial := NewEvidence(evidence.net)
	for batch := len(blamed); batch > 1; {
		batch = (batch + 1) / 2
		for from := 0; from < len(blamed); {
			rest := slices.Concat(blamed[:from], blamed[min(from+batch, len(blamed)):])
			trial.Clear()
			for _, node := range rest {
				trial.CopyFinding(evidence, node)
			}
			if len(rest) == 0 || possible(trial) {
				from += batch
			} else {
				blamed = rest
			}
		}
	}
	fault := &ImpossibleError{Nodes: blamed}
	for _, node := range blamed {
		fault.Findings = append(fault.Findings, evidence.Describe(node))
	}
	return fault
}

// DefaultMaxMemory is the memory limit of an engine that is given none.
const DefaultMaxMemory = 1 << 30

// TooLargeError is the refusal of a network that would take too much memory.
type TooLargeError struct {
	Need  float64 // bytes; not counted to the end beyond 1 TiB
	Limit int64
}

func (e *TooLargeError) Error() string {
	const vast = 1 << 40
	need := FormatBytes(e.Need)
	if e.Need > max(vast, float64(e.Limit)) {
		need = "over " + FormatBytes(max(vast, float64(e.Limit)))
	}
	return fmt.Sprintf("exact inference would need %s of memory, and the limit is %s", need, FormatBytes(float64(e.Limit)))
}

// FormatBytes writes an amount of memory in binary units.
func FormatBytes(bytes float64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	for len(units) > 1 && bytes >= 1024 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %s", bytes, units[0])
}
