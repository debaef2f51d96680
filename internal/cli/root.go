// Package cli is fleettop's commands and flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"fleettop/internal/safetext"
	"fleettop/ui"
)

// version is set by the release build.
var version string

const (
	exitFailed = 1
	exitUsage  = 2
)

// usageError is a mistake in a command's arguments that its own code finds.
type usageError struct{ error }

func wrongUsage(message string) error { return usageError{errors.New(message)} }

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	if status, handled := runHook(args); handled {
		return status
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { // a second Ctrl-C ends whatever the first did not
		signal.Reset(os.Interrupt)
	})

	root := NewRoot()
	root.SetArgs(args)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "fleettop:", safetext.Block(err.Error()))
	if !started || errors.As(err, &usageError{}) {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// NewRoot returns the tree of commands.
func NewRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "fleettop",
		Short: "Watch, stop and sweep with Claude Code agents",
		Long: "fleettop draws the live tree of your Claude Code agents with their spend and caps, stops runaway ones,\n" +
			"and runs one prompt over many items. With no command it opens the UI or, without a terminal, prints ls.",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !isTerminal(os.Stdout) || !isTerminal(os.Stdin) {
				return a.ls(cmd.Context(), nil, lsOptions{})
			}
			opts, err := a.options()
			if err != nil {
				return err
			}
			return runUI(cmd.Context(), opts, ui.Options{})
		},
	}
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.claudeDirs, "claude-dir", nil, "Claude `folder` to read, in place of $CLAUDE_CONFIG_DIR or ~/.claude (repeatable)")
	flags.BoolVar(&a.readOnly, "read-only", false, "allow no action at all")
	flags.BoolVarP(&a.yes, "yes", "y", false, "answer yes to confirmations")
	_ = root.MarkPersistentFlagDirname("claude-dir")

	root.AddCommand(lsCommand(a), showCommand(a), usageCommand(a), capsCommand(a), eventsCommand(a), doctorCommand(a))
	root.AddCommand(controlCommands(a)...)
	root.AddCommand(sweepCommands(a)...)
	root.AddCommand(demoCommands(a)...)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
