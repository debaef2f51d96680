package app

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"fleettop/fleet/remote/wire"
	"fleettop/internal/config"
	"fleettop/theme"
	"fleettop/ui"
)

// RunUI opens the UI, and adds the config to look.
func (a *App) RunUI(ctx context.Context, look ui.Options) error {
	opts, err := a.Options()
	if err != nil {
		return err
	}
	// A config that does not parse must not keep anyone from a runaway: the engine shows its fault as an alert.
	settings, _ := config.Load(opts.Dirs.Config)
	look.ReadOnly = opts.ReadOnly
	look.Quiet = settings.Notify.Terminal != nil && !*settings.Notify.Terminal
	look.Keys = settings.Keys.ByName()
	look.Theme = theme.Choice(settings.Theme)
	if os.Getenv("TMUX") != "" {
		look.Tmux = tmux{}
	}
	ctx, quit := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer quit()
	viewer := App{Hosts: a.Hosts, NoHosts: a.NoHosts} // a command that opens the UI keeps its own lines
	f, err := viewer.open(ctx, opts, wire.ReadAsItGoes)
	if err != nil {
		return err
	}
	defer viewer.Close()
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		// As an error, a panic lets the UI restore the terminal before it is printed.
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
			}
		}()
		f.Local.Run(running)
		return nil
	})
	group.Go(func() error {
		defer quit()
		return ui.Run(running, f, f, look)
	})
	return group.Wait()
}

type tmux struct{}

// Copy fills a paste buffer, and has tmux set the clipboard of the terminal around it.
func (tmux) Copy(ctx context.Context, text string) error {
	cmd := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
	cmd.Stdin = strings.NewReader(text)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("tmux could not copy it (%w). %s", err, strings.TrimSpace(string(output)))
	}
	return nil
}

// Showing counts a session that no terminal was ever attached to, since a program drives that.
func (tmux) Showing(ctx context.Context) (bool, error) {
	const format = "#{pane_active}#{window_active}#{?session_attached,1,#{?session_last_attached,0,1}}"
	answer, err := exec.CommandContext(ctx, "tmux", "display-message", "-p", "-t", os.Getenv("TMUX_PANE"),
		format).Output()
	return strings.TrimSpace(string(answer)) == "111", err
}
