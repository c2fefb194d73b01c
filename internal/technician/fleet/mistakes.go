package fleet

import (
	"errors"
	"fmt"
	"strings"
)

// mistakes collects the errors of a sheet's rows. One that many rows share is
// reported once, with a count.
type mistakes struct {
	texts []string
	lines map[string][]int
}

func (m *mistakes) add(line int, err error) {
	if err == nil {
		return
	}
	if m.lines == nil {
		m.lines = map[string][]int{}
	}
	for text := range strings.SplitSeq(err.Error(), "\n") {
		if m.lines[text] == nil {
			m.texts = append(m.texts, text)
		}
		m.lines[text] = append(m.lines[text], line)
	}
}

func (m *mistakes) err(file string) error {
	var errs []error
	for _, text := range m.texts {
		lines, others := m.lines[text], ""
		if len(lines) > 1 {
			others = fmt.Sprintf(" (and %d more)", len(lines)-1)
		}
		errs = append(errs, fmt.Errorf("%s:%d%s: %s", file, lines[0], others, text))
	}
	return errors.Join(errs...)
}
