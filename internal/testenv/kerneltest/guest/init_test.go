//go:build guest

// Package guest holds the tests that run inside QEMU.
package guest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/daemon/sensors"
)

const inGuest = "EDGE_AGENT_GUEST"

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(inGuest) != "":
		if m.Run() == 0 {
			fmt.Printf("all passed as a %d-bit program\n", strconv.IntSize)
		}
	case os.Getpid() == 1:
		fmt.Println("init:", boot())
		fmt.Println("power off:", unix.Reboot(unix.LINUX_REBOOT_CMD_POWER_OFF))
	default:
		fmt.Println("these tests load kernel modules, and run only as the init of a virtual machine")
		os.Exit(1)
	}
}

func boot() error {
	for _, mount := range [][2]string{{"devtmpfs", "/dev"}, {"sysfs", "/sys"}, {"debugfs", "/debug"}} {
		if err := os.MkdirAll(mount[1], 0o755); err != nil {
			return err
		}
		if err := unix.Mount(mount[0], mount[1], mount[0], 0, ""); err != nil {
			return err
		}
	}
	helpers, err := os.ReadFile("/helpers")
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(string(helpers)) {
		if err := insertModule(name, ""); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, program := range []string{"/init", "/init32"} {
		tests := exec.Command(program, "-test.v", "-test.timeout=3m")
		tests.Env, tests.Stdout, tests.Stderr = []string{inGuest + "=1"}, os.Stdout, os.Stdout
		if err := tests.Run(); err != nil {
			return err
		}
	}
	return nil
}

func insertModule(name, parameters string) error {
	module, err := os.ReadFile("/" + name + ".ko")
	if err != nil {
		return err
	}
	return unix.InitModule(module, parameters)
}

// load adds a module for the length of a test. It cannot be removed while any of
// its devices is open, so this also finds leaks.
func load(t *testing.T, name, parameters string) {
	check(t, insertModule(name, parameters))
	t.Cleanup(func() { check(t, unix.DeleteModule(strings.ReplaceAll(name, "-", "_"), 0)) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// supervise runs a rig until stop is called or the test ends.
func supervise(t *testing.T, config sensors.Config) (rig *sensors.Rig, stop func()) {
	return superviseInto(t, config, sensors.Discard{})
}

func superviseInto(t *testing.T, config sensors.Config, sink sensors.Sink) (rig *sensors.Rig, stop func()) {
	if problems := config.Resolve("/"); problems != nil {
		t.Fatal(problems)
	}
	rig, err := sensors.Open(config, sensors.Options{})
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = rig.Run(ctx, sink) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return rig, stop
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func awaitHealth(t *testing.T, rig *sensors.Rig, sensor frame.Sensor, want frame.Condition, code sensors.FaultCode) {
	t.Helper()
	defer func() { t.Logf("%+v", rig.Health()[sensor]) }()
	eventually(t, want.String(), func() bool {
		h := rig.Health()[sensor]
		return h.Condition == want && h.Fault.Code == code
	})
}
