package cli

import (
	"context"
	"fmt"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/sync/errgroup"

	"fleettop/fleet/engine"
	"fleettop/internal/config"
	"fleettop/theme"
	"fleettop/ui"
)

// runUI opens the UI on an engine with these options, labelled as a demo if it is one.
func runUI(ctx context.Context, opts engine.Options, demo bool) error {
	// A config that does not parse must not keep anyone from a runaway: the engine shows its fault as an alert.
	settings, _ := config.Load(opts.Dirs.Config)
	look := ui.Options{
		Demo:     demo,
		ReadOnly: opts.ReadOnly,
		Quiet:    settings.Notify.Terminal != nil && !*settings.Notify.Terminal,
		Theme:    theme.Choice(settings.Theme),
	}
	ctx, quit := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer quit()
	e := engine.New(opts)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		// As an error, a panic lets the UI restore the terminal before it is printed.
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
			}
		}()
		if err := e.Run(running); running.Err() == nil {
			return err
		}
		return nil
	})
	group.Go(func() error {
		defer quit()
		return ui.Run(running, e, look)
	})
	return group.Wait()
}
