package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.org/edge-agent/internal/daemon/console"
	"example.org/edge-agent/internal/testenv"
)

// boothProcess is "edge-agent run" with no sensors, driven through its local API.
type boothProcess struct {
	t       testing.TB
	dir     string
	cmd     *exec.Cmd
	console string
}

func newBoothProcess(t testing.TB, dir, settings string) *boothProcess {
	p := &boothProcess{t: t, dir: dir}
	config := "site: yyc\nbooth: lane-1\nstate_dir: state\nconsole: {listen: '127.0.0.1:0'}\n" + settings
	p.check(os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600))
	t.Cleanup(p.kill)
	return p
}

func (p *boothProcess) check(err error) {
	if p.t.Helper(); err != nil {
		p.t.Fatalf("%v\n%s", err, p.log())
	}
}

func (p *boothProcess) log() []byte {
	text, _ := os.ReadFile(filepath.Join(p.dir, "log"))
	return text
}

// tool runs another command in the booth's folder.
func (p *boothProcess) tool(args ...string) []byte {
	p.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("edge-agent", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = p.dir, &stderr, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatal(args, err, &stderr)
	}
	return out
}

func (p *boothProcess) start() {
	log, err := os.Create(filepath.Join(p.dir, "log"))
	p.check(err)
	p.t.Cleanup(func() { log.Close() })
	p.cmd = exec.Command("edge-agent", "run", "--config", filepath.Join(p.dir, "config.yaml"))
	p.cmd.Stderr = struct{ io.Writer }{log} // A pipe, so that the log is not among the agent's writes.
	p.check(p.cmd.Start())
}

func (p *boothProcess) awaitReady() {
	ready := regexp.MustCompile(`console=(http://[0-9.:]+).*\n|edge-agent: `)
	testenv.Eventually(p.t, "the agent is ready", func() bool { return ready.Match(p.log()) })
	if p.console = string(ready.FindSubmatch(p.log())[1]); p.console == "" {
		p.t.Fatalf("%s", p.log())
	}
}

func (p *boothProcess) kill() {
	if p.cmd != nil {
		_, _ = p.cmd.Process.Kill(), p.cmd.Wait() // It ends with the signal.
		p.cmd = nil
	}
}

func (p *boothProcess) call(method, path string) ([]byte, error) {
	request, err := http.NewRequest(method, p.console+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s", path, body)
	}
	return body, err
}

// cross returns the id of a crossing once it has begun, and no error once its
// summary is reported durable.
func (p *boothProcess) cross() (string, error) {
	var begun, ended console.State
	body, err := p.call("POST", "/v1/crossings")
	if err != nil || json.Unmarshal(body, &begun) != nil {
		return "", fmt.Errorf("%s: %w", body, err)
	}
	body, err = p.call("POST", "/v1/crossings/"+begun.Crossing+"/end")
	if err == nil && (json.Unmarshal(body, &ended) != nil || ended.Result == nil) {
		err = fmt.Errorf("no result in %s", body)
	}
	return begun.Crossing, err
}

func (p *boothProcess) await(path, text string) {
	testenv.Eventually(p.t, path+" has "+text, func() bool {
		body, _ := p.call("GET", path)
		return strings.Contains(string(body), text)
	})
}

// counter reads a number from one of the process's files under /proc.
func (p *boothProcess) counter(file, name string) int {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	p.check(err)
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	n, err := strconv.Atoi(strings.Fields(rest)[0])
	p.check(err)
	return n
}
