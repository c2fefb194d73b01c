// Package testenv holds what the tests of several packages share: a real broker
// ([Mosquitto]), a [Proxy] that injects network faults, a [Subscriber], the published
// MQTT [Contract], certificates, a fake clock and pseudo-terminals.
//
// It also finds reference data and programs. Without them a test is skipped, or
// fails when CI is "true".
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
)

// T is a test that can be skipped or failed: a [testing.TB], or a script's test.
type T interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Missing ends a test that cannot run for want of something.
func Missing(t T, what string) {
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// RefData returns a path inside the folder named by EDGE_AGENT_REFDATA.
func RefData(t T, elem ...string) string {
	root := os.Getenv("EDGE_AGENT_REFDATA")
	if root == "" {
		Missing(t, "reference data in EDGE_AGENT_REFDATA")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Program returns the path of an installed program.
func Program(t T, name string) string {
	// Debian puts servers where only root's PATH looks.
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, "the program "+name)
	return ""
}
