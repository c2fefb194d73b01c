// Package cli holds the conventions that the project's commands share: exit
// codes, error lines, and output as JSON or as a table.
//
// A program builds its tree of cobra commands with [Group] and hands it to [Main]. A command
// prints one result with [Print], a list with [PrintAll], and a stream through an [Output].
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// usageError is a mistake on the command line that only a command's own code
// can see.
type usageError struct{ error }

// Usagef returns an error that makes the program exit as for wrong usage.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Group returns a command that only holds other commands.
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2}
	group.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			group.SetOut(os.Stderr)
			return errors.Join(group.Help(), Usagef("name a command"))
		}
		if near := group.SuggestionsFor(args[0]); len(near) > 0 {
			return Usagef("unknown command %q; did you mean %q?", args[0], near[0])
		}
		return Usagef("unknown command %q", args[0])
	}
	group.AddCommand(commands...)
	return group
}

// Main runs root and exits: with 0 on success, 2 on wrong usage, and 1 on any
// other error. The first interrupt cancels the command's context; a second one
// kills the program.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	root.SilenceErrors, root.SilenceUsage = true, true
	started := false
	noteStart(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		os.Exit(0)
	}
	if _, usage := errors.AsType[usageError](err); usage || !started {
		fmt.Fprintf(os.Stderr, "%s: %v (see '%s --help')\n", root.Name(), err, cmd.CommandPath())
		os.Exit(exitUsage)
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), strings.TrimSuffix(line, "\n"))
	}
	os.Exit(exitFailure)
}

// noteStart sets *started when a command's own code begins. Cobra does not mark
// its errors, but all that come before that moment are about usage.
func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		noteStart(sub, started)
	}
}

// release is set by the linker, in "make dist".
var release string

// Version returns the release, or else what the Go toolchain stamped on the binary.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}

// AddVersionFlag gives root the flag --version. Cobra's own cannot print JSON.
func AddVersionFlag(root *cobra.Command) {
	type program struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	wanted := root.Flags().BoolP("version", "v", false, "print the version")
	run := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if !*wanted {
			return run(cmd, args)
		}
		return Print(cmd, program{cmd.Name(), Version()}, func(t *Table) { t.Row(cmd.Name() + " version " + Version()) })
	}
}

// Step is a command's work, or a part of it.
type Step = func(cmd *cobra.Command, args []string) error

// Steps returns the step that runs these in turn, up to the first that fails.
func Steps(steps ...Step) Step {
	return func(cmd *cobra.Command, args []string) (err error) {
		for i := 0; i < len(steps) && err == nil; i++ {
			err = steps[i](cmd, args)
		}
		return err
	}
}

// Require returns the step that demands a text flag which is not empty.
func Require(flag string) Step {
	return func(cmd *cobra.Command, _ []string) error {
		if value, _ := cmd.Flags().GetString(flag); value == "" {
			return Usagef("--%s is required", flag)
		}
		return nil
	}
}
