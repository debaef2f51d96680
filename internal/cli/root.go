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

	"fleettop/fleet/remote/serve"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/controls"
	"fleettop/internal/cli/inspect"
	"fleettop/internal/cli/sweeps"
	"fleettop/internal/safetext"
	"fleettop/ui"
)

// version is set by the release build.
var version string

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

	a := &app.App{Args: args, Caller: serve.TakeCaller()}
	defer a.Close()
	root := newRoot(a)
	root.SetArgs(args)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		if a.Caller != nil && !runsForACaller(cmd) {
			err = fmt.Errorf("%s does not run for another machine", cmd.CommandPath())
		}
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if fault := a.HostsFault(); fault != nil && !errors.Is(err, errors.Unwrap(fault)) {
		fmt.Fprintln(os.Stderr, "fleettop:", safetext.Block(fault.Error()))
	}
	if status, onHost := errors.AsType[app.ExitStatus](err); onHost {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, app.ErrReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	if a.Caller != nil {
		err = fmt.Errorf("%s: %w", a.Caller.Host, err)
	}
	fmt.Fprintln(os.Stderr, "fleettop:", safetext.Block(err.Error()))
	if !started || errors.As(err, &app.UsageError{}) {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// NewRoot returns the tree of commands.
func NewRoot() *cobra.Command { return newRoot(&app.App{}) }

func newRoot(a *app.App) *cobra.Command {
	root := &cobra.Command{
		Use:   "fleettop",
		Short: "Watch, stop and sweep with Claude Code agents",
		Long: "fleettop draws the live tree of your Claude Code agents with their spend and caps, " +
			"stops runaway ones,\n" +
			"and runs one prompt over many items. With no command it opens the UI or, without a terminal, prints ls.",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !app.IsTerminal(os.Stdout) || !app.IsTerminal(os.Stdin) {
				return inspect.List(cmd.Context(), a, nil, inspect.ListOptions{})
			}
			return a.RunUI(cmd.Context(), ui.Options{})
		},
	}
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.ClaudeDirs, "claude-dir", nil,
		"Claude `folder` to read, in place of $CLAUDE_CONFIG_DIR or ~/.claude (repeatable)")
	flags.StringArrayVar(&a.Hosts, "host", nil,
		"ssh `destination` to show beside this machine, or to run a sweep or change a setting on (repeatable)")
	flags.BoolVar(&a.NoHosts, "no-hosts", false, "leave out the config's hosts, but for those that --host names")
	flags.BoolVar(&a.ReadOnly, "read-only", false, "allow no action at all")
	flags.BoolVarP(&a.Yes, "yes", "y", false, "answer yes to confirmations")
	_ = root.MarkPersistentFlagDirname("claude-dir")

	root.AddCommand(inspect.ListCommand(a), inspect.ShowCommand(a), inspect.UsageCommand(a), inspect.CapsCommand(a),
		inspect.SearchCommand(a), inspect.InboxCommand(a), inspect.SalvageCommand(a), inspect.EventsCommand(a),
		inspect.HistoryCommand(a), inspect.DoctorCommand(a))
	root.AddCommand(controls.Commands(a)...)
	root.AddCommand(sweeps.Commands(a)...)
	root.AddCommand(hostsCommand(a), serveCommand(a))
	root.AddCommand(demoCommands(a)...)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

const (
	exitFailed = 1
	exitUsage  = 2
)
