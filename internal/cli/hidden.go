package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/hook"
	"fleettop/fleet/control/claude/relay"
	"fleettop/fleet/engine/guard"
	"fleettop/fleet/engine/local"
	"fleettop/internal/detach"
	"fleettop/internal/proc"
	"fleettop/internal/xdg"
)

// runHook serves the hook, the plugin's relay and the guard before any other set-up, since the
// hook runs on every tool call. None of them ever exits with 2, which would block the user's turn.
func runHook(args []string) (status int, handled bool) {
	var err error
	switch {
	case len(args) == 2 && args[0] == control.HookCommand:
		err = hook.Serve(context.Background(), control.Open(args[1]), claudePID(), os.Stdin, os.Stdout)
	case len(args) == 3 && args[0] == control.RelayCommand:
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGTERM)
		defer stop()
		// A stopped thread hangs up on its answer, which must not end the relay of the others.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		signal.Ignore(os.Interrupt) // it is meant for Claude Code, in the same process group
		err = relay.Serve(ctx, control.Open(args[1]), args[2], os.Stdout)
	case len(args) == 4 && args[0] == control.CourierCommand:
		err = relay.Carry(context.Background(), args[2], args[3], os.Stdin, os.Stdout)
	case len(args) >= 5 && args[0] == control.GuardCommand:
		err = runGuard(local.Options{Dirs: xdg.Dirs{State: args[1], Config: args[2], Cache: args[3]}, Roots: args[4:]})
	default:
		return 0, false
	}
	if err != nil {
		control.Open(args[1]).Fault("run the "+args[0], err)
		return exitFailed, true
	}
	return 0, true
}

func runGuard(opts local.Options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := guard.Run(ctx, opts, func() { detach.Ready(nil) })
	if errors.Is(err, guard.ErrOutdated) {
		err = control.Open(opts.Dirs.State).BecomeGuard()
	}
	detach.Ready(err)
	return err
}

// claudePID is the process that ran the hook's shell.
func claudePID() int {
	if pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID")); err == nil {
		return pid
	}
	shell, _ := proc.Describe(os.Getppid())
	return shell.Parent
}
