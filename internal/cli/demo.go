package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"fleettop/internal/cli/app"
	"fleettop/internal/demo"
	"fleettop/internal/demo/standin"
	"fleettop/ui"
)

func demoCommands(a *app.App) []*cobra.Command {
	var headless bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the UI on a simulated fleet",
		Long: "Open the UI on a simulated fleet that grows into a runaway. Kills, pauses, " +
			"budgets and sweeps all work.\n" +
			"It needs no Claude Code and no account, and lives in a temporary folder that is removed when you quit.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if len(a.ClaudeDirs) > 0 {
				return app.WrongUsage("the demo has a Claude folder of its own; leave out --claude-dir")
			}
			if len(a.Hosts) > 0 {
				return app.WrongUsage("the demo has a host of its own; leave out --host")
			}
			if !headless && !app.IsTerminal(os.Stdout) {
				return errors.New("the demo needs a terminal; add --no-ui to run only its fleet")
			}
			d, err := demo.Start()
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, d.Close()) }()
			if headless {
				fmt.Println(d.Home)
				fmt.Fprintf(os.Stderr,
					"The demo's fleet runs until you press Ctrl-C. In another terminal, try: %s ls\n", d.Home.Command())
				<-cmd.Context().Done()
				return nil
			}
			return a.RunUI(cmd.Context(), ui.Options{Demo: true})
		},
	}
	cmd.Flags().BoolVar(&headless, "no-ui", false, "run only the fleet, and print the folder that is its home")
	cmd.AddCommand(demoHelpers()...)
	return []*cobra.Command{cmd}
}

// demoHelpers are the processes that the demo starts.
func demoHelpers() []*cobra.Command {
	return []*cobra.Command{{
		Use: "host", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// It must clean up even if the program that started it is gone before it can report.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return demo.Host(cmd.Context(), os.Stdin, os.Stdout)
		},
	}, {
		Use: "session NAME", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return demo.Play(cmd.Context(), args[0], os.Stdin, os.Stdout)
		},
	}, {
		Use: "claude", Hidden: true, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := standin.Run(cmd.Context(), args, os.Stdin, os.Stdout)
			if errors.Is(err, standin.ErrFailed) {
				return app.ErrReported
			}
			return err
		},
	}}
}
