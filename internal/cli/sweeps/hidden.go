package sweeps

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/runner"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/cli/app"
	"fleettop/internal/detach"
)

// runnerCommand is the detached process of a sweep.
func runnerCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use: "runner FOLDER REQUEST", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			defer func() { detach.Ready(err) }()
			var request sweep.Request
			if err := json.Unmarshal([]byte(args[1]), &request); err != nil {
				return err
			}
			opts, err := a.Options()
			if err != nil {
				return err
			}
			view := sweep.Folder(args[0]).View()
			if _, err := view.Update(); err != nil {
				return err
			}
			meter, err := runner.NewCostReader(install.Locate(opts.Dirs, []string{view.Plan.Root}))
			if err != nil {
				return err
			}
			return runner.Run(cmd.Context(), sweep.Folder(args[0]), request, meter, func() { detach.Ready(nil) })
		},
	}
}

// fenceCommand is the hook that holds a worker to its plan.
func fenceCommand() *cobra.Command {
	return &cobra.Command{
		Use: "fence JSON", Hidden: true, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
			var fence worker.Fence
			if err := json.Unmarshal([]byte(args[0]), &fence); err != nil {
				return err
			}
			return fence.Judge(cmd.InOrStdin())
		},
	}
}
