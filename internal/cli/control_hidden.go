package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"fleettop/fleet/control"
	"fleettop/fleet/engine"
	"fleettop/internal/detach"
	"fleettop/internal/proc"
	"fleettop/internal/xdg"
)

// runHook serves the hook, the plugin's relay and the guard before any other set-up, since the
// hook runs on every tool call. None of them ever exits with 2, which would block the user's turn.
func runHook(args []string) (status int, handled bool) {
	ctx := context.Background()
	var err error
	switch {
	case len(args) == 2 && args[0] == control.HookCommand:
		err = control.Open(args[1]).ServeHook(ctx, claudePID(), os.Stdin, os.Stdout)
	case len(args) == 5 && args[0] == control.RelayCommand:
		if args[3] == "listen" && os.Getenv("FLEETTOP_WORKER") != "" {
			break // a sweep's runner stops its workers, and there can be hundreds
		}
		err = control.Open(args[1]).ServeRelay(ctx, os.Getppid(), args[2], args[3], args[4], os.Stdout)
	case len(args) >= 5 && args[0] == control.GuardCommand:
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		opts := engine.Options{Dirs: xdg.Dirs{State: args[1], Config: args[2], Cache: args[3]}, Roots: args[4:]}
		err = engine.RunGuard(ctx, opts, func() { detach.Ready(nil) })
		detach.Ready(err)
	default:
		return 0, false
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "fleettop:", err)
		return exitFailed, true
	}
	return 0, true
}

// claudePID is the process that ran the hook's shell.
func claudePID() int {
	if pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID")); err == nil {
		return pid
	}
	shell, _ := proc.Describe(os.Getppid())
	return shell.Parent
}
