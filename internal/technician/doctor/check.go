package doctor

import (
	"fmt"
	"strings"

	"example.org/edge-agent/internal/common/cli"
	"example.org/edge-agent/uplink/message"
)

// Check is one finding. One that is OK and has a Fix is advice.
type Check struct {
	Name   string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

func passed(name, format string, args ...any) Check {
	return Check{Name: name, OK: true, Detail: fmt.Sprintf(format, args...)}
}

func advised(name, detail, fix string) Check { return Check{name, true, detail, fix} }

func failed(name, detail, fix string) Check { return Check{name, false, detail, fix} }

// blocked is a check that cannot be made until another passes.
func blocked(name, by string) Check { return failed(name, "not tried", "Mend "+by+" first.") }

// fromWarning returns a warning as a failed check, without saying its fix twice.
func fromWarning(name string, w message.Warning) Check {
	return failed(name, strings.TrimSuffix(w.Text, ". "+w.Fix), w.Fix)
}

// CheckRows prints a check for a person, with its fix beneath it.
func CheckRows(t *cli.Table, c Check) {
	verdict, name := "ok", c.Name
	if !c.OK {
		verdict = "FAIL"
	} else if c.Fix != "" {
		verdict = "note"
	}
	for line := range strings.SplitSeq(c.Detail, "\n") {
		t.Row(verdict, name, line)
		verdict, name = "", ""
	}
	if c.Fix != "" {
		t.Row("", "", "-> "+c.Fix)
	}
}
