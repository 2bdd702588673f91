// Package cli is berth's command line: one file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/buildinfo"
)

// Main runs one command line and returns its exit code.
func Main(args []string, streams Streams) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal must end a command that is slow to notice the first.
	context.AfterFunc(ctx, stop)

	root := newRoot(streams)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{code: 1, err: err}
	errors.As(err, &exit)
	if exit.err != nil {
		streams.fail(exit.err)
	}
	return exit.code
}

// exitError ends the program with a code other than 1. With no err it prints nothing.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit code %d", e.code)
	}
	return e.err.Error()
}

func newRoot(streams Streams) *cobra.Command {
	root := &cobra.Command{
		Use:           "berth",
		Short:         "Render, install and publish Kubernetes packages",
		Version:       buildinfo.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n  see `%s --help`", err, cmd.CommandPath())
	})
	addGroup(root, "Without a cluster:", newRender(streams), newExplain(streams), newPackages(streams), newPush(streams), newCRD(streams))
	addGroup(root, "In a cluster:", newDiff(streams), newApply(streams), newDelete(streams), newHistory(streams), newRollback(streams), newTest(streams), newImport(streams), newStatus(streams), newUI(streams), newSlot(streams), newController(streams))
	root.AddCommand(newVersion(streams))
	return root
}

// addGroup lists commands under a heading of their own in the help.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading})
	for _, cmd := range commands {
		cmd.GroupID = heading
		root.AddCommand(cmd)
	}
}

// withUsage replaces cobra's count of the arguments with what they should be.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("wrong number of arguments; write `%s`", cmd.UseLine())
		}
		return nil
	}
}
