package footprint

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Process is the running booth that a [Trial] measures.
type Process struct {
	Ready time.Duration // how long it took to start

	cmd     *exec.Cmd
	console string      // host and port
	failure chan string // the first error line of its log, once it has ended
}

// Start runs a booth, and returns once it is ready.
func Start(ctx context.Context, program, config string, yield bool) (*Process, error) {
	cmd := exec.CommandContext(ctx, program, "run", "--config", config)
	// What systemd puts in the environment would tie it to the real service.
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	log, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p, ready := &Process{cmd: cmd, failure: make(chan string, 1)}, make(chan string, 1)
	if yield {
		p.yield()
	}
	go p.follow(log, ready)
	if p.console = <-ready; p.console == "" {
		return nil, errors.Join(p.Stop(), ctx.Err(), errors.New("the booth on trial did not start"))
	}
	p.Ready = time.Since(began)
	return p, nil
}

// yield puts the process last for the processor, and first to be killed if
// memory runs out. Any user may ask for both.
func (p *Process) yield() {
	const niceness = 15
	_ = unix.Setpriority(unix.PRIO_PGRP, p.cmd.Process.Pid, niceness)
	_ = os.WriteFile(p.proc("oom_score_adj"), []byte("1000"), 0)
}

func (p *Process) proc(file string) string {
	return fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file)
}

// follow reads the log to its end, and sends the console's address.
func (p *Process) follow(log io.Reader, ready chan<- string) {
	defer close(ready)
	failure := ""
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), " console=http://"); found {
			ready <- strings.TrimSuffix(address, "/")
		} else if text, found := strings.CutPrefix(lines.Text(), "edge-agent: "); found && failure == "" {
			failure = text
		}
	}
	p.failure <- failure
}

// Stop ends the process. It returns the error of one that had ended by itself.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Kill() // It may be gone.
	failure := <-p.failure
	_ = p.cmd.Wait() // It was killed, or its error is in the log.
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}

// load returns the share of a core that the process uses while during runs.
func (p *Process) load(during func() error) (Percent, error) {
	clock := int32(^p.cmd.Process.Pid<<3 | 2) // as clock_getcpuclockid(3) makes it
	var before, after unix.Timespec
	began := time.Now()
	err := errors.Join(unix.ClockGettime(clock, &before), during(), unix.ClockGettime(clock, &after))
	return 100 * Percent(after.Nano()-before.Nano()) / Percent(time.Since(began)), err
}

func (p *Process) peakMemory() (Megabytes, error) {
	status, err := os.ReadFile(p.proc("status"))
	if err != nil {
		return 0, err
	}
	var kibibytes Megabytes
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}
