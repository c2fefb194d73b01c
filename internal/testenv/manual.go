package testenv

import (
	"os"
	"strings"
	"testing"
)

// ManualTables demands that a page of the manual has these Markdown tables, each found
// by its first line. With update it writes them instead; command says how to ask for that.
func ManualTables(t testing.TB, path string, update bool, command string, tables ...string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	manual := string(content)
	for _, table := range tables {
		heading, _, _ := strings.Cut(table, "\n")
		before, rest, found := strings.Cut(manual, heading)
		_, after, _ := strings.Cut(rest, "\n\n")
		if !found {
			t.Fatalf("%s lacks the table %s", path, heading)
		}
		manual = before + table + "\n" + after
	}
	if update {
		err = os.WriteFile(path, []byte(manual), 0o644)
	} else if manual != string(content) {
		t.Errorf("%s is out of date; run: %s", path, command)
	}
	if err != nil {
		t.Fatal(err)
	}
}
