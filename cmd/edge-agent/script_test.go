package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.org/edge-agent/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"edge-agent": main})
}

// TestScripts runs testdata/script. Besides testscript's own commands there are
//
//	refdata            sets $REFDATA, or skips the script
//	weights [FILE...]  sets $WEIGHTS to a folder with those files, or skips the script
//	packages           sets $PACKAGES, or skips the script
//	journal STATE      puts a journal of twelve records into a state folder
//	exits CODE CMD...  runs CMD and demands that exit code
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[scriptT{}] = env.T()
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"refdata": refdata, "weights": faceWeights, "packages": packages, "exits": exits, "journal": storedJournal},
	})
}

type scriptT struct{}

func refdata(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("REFDATA", testenv.RefData(ts.Value(scriptT{}).(testscript.T)))
}

func faceWeights(ts *testscript.TestScript, _ bool, needed []string) {
	ts.Setenv("WEIGHTS", testenv.Weights(ts.Value(scriptT{}).(testscript.T), needed...))
}

func packages(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("PACKAGES", testenv.Packages(ts.Value(scriptT{}).(testscript.T)))
}

func storedJournal(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[0]+"/journal"), os.DirFS("../../internal/daemon/journal/testdata/format1")))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
