package doctor

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// SaveBundle writes the bundle to a new file, which only its owner can read.
func (r *Report) SaveBundle(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(r.WriteBundle(ctx, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// WriteBundle writes a zip file for whoever gives support. It is built from a
// fixed list, and copies neither the config file, nor any file that the config
// names, nor the journal.
func (r *Report) WriteBundle(ctx context.Context, w io.Writer) error {
	settings, settingsErr := r.settings()
	health, healthErr := r.healthText()
	if err := errors.Join(settingsErr, healthErr); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	for _, file := range []struct {
		name    string
		content []byte
	}{{"checks.jsonl", r.checkLines()}, {"config.yaml", settings}, {"health.json", health}, {"system.txt", r.system()}, {"log.txt", serviceLog(ctx)}} {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: file.name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = member.Write(file.content)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// redactKeys hides the unknown keys that config errors quote. A misplaced space
// or line break can turn a password into such a key.
func redactKeys(text string) string {
	const complaint = "unknown key "
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if before, _, found := strings.Cut(line, complaint); found {
			lines[i] = before + complaint + "[hidden]"
		}
	}
	return strings.Join(lines, "\n")
}

func (r *Report) checkLines() []byte {
	var lines bytes.Buffer
	for _, check := range r.Checks {
		check.Detail, check.Fix = redactKeys(check.Detail), redactKeys(check.Fix)
		_ = json.NewEncoder(&lines).Encode(check) // It holds only strings.
	}
	return lines.Bytes()
}

func (r *Report) healthText() ([]byte, error) {
	if r.health != nil {
		for i, w := range r.health.Warnings {
			r.health.Warnings[i].Text = redactKeys(w.Text)
		}
	}
	return json.MarshalIndent(r.health, "", "  ")
}

// settings returns the config as it was understood. That leaves out its
// comments, and the password's type marshals it as hidden.
func (r *Report) settings() ([]byte, error) {
	shown := *r.config
	if _, err := shown.Broker.Endpoint(); err != nil {
		shown.Broker.URL = "" // It may hold a login.
	}
	return yaml.Marshal(shown)
}

func (r *Report) system() []byte {
	text := fmt.Appendf(nil, "edge-agent %s, %s, %s\n", r.options.Version, runtime.Version(), runtime.GOARCH)
	for _, path := range []string{
		"/proc/device-tree/model", "/proc/version", "/etc/os-release", "/proc/uptime", "/proc/loadavg", "/proc/meminfo",
		"/sys/class/thermal/thermal_zone0/temp", "/proc/asound/cards", "/boot/firmware/config.txt",
	} {
		if content, err := os.ReadFile(filepath.Join(r.options.Root, path)); err == nil {
			text = fmt.Appendf(text, "\n== %s\n%s\n", path, bytes.Trim(content, "\x00\n"))
		}
	}
	text = append(text, "\n== devices\n"...)
	for _, pattern := range []string{"i2c-*", "spidev*", "gpiochip*", "snd/pcm*c", "v4l/by-path/*", "serial/by-path/*"} {
		paths, _ := filepath.Glob(filepath.Join(r.options.Root, "dev", pattern)) // The patterns are sound.
		for _, path := range paths {
			text = fmt.Appendln(text, path)
		}
	}
	return text
}

// serviceLog returns the end of the service's log, which holds no biometrics,
// or why it cannot.
func serviceLog(ctx context.Context) []byte {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	log, err := exec.CommandContext(ctx, "journalctl", "--unit=edge-agent", "--lines=1000", "--output=short-iso", "--no-pager").CombinedOutput()
	if err != nil {
		log = fmt.Appendln(log, err)
	}
	return []byte(redactKeys(string(log)))
}
