package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"fleettop/fleet/control/claude"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/detach"
)

// sweepRunnerCommand is the detached process of a sweep.
func sweepRunnerCommand(a *app) *cobra.Command {
	return &cobra.Command{Use: "runner FOLDER REQUEST", Hidden: true, Args: cobra.ExactArgs(2), RunE: func(cmd *cobra.Command, args []string) (err error) {
		defer func() { detach.Ready(err) }()
		var request sweep.Request
		if err := json.Unmarshal([]byte(args[1]), &request); err != nil {
			return err
		}
		opts, err := a.options()
		if err != nil {
			return err
		}
		view := sweep.Folder(args[0]).View()
		if _, err := view.Update(); err != nil {
			return err
		}
		meter, err := sweep.NewMeter(claude.Locate(opts.Dirs, []string{view.Plan.Root}))
		if err != nil {
			return err
		}
		return sweep.Run(cmd.Context(), sweep.Folder(args[0]), request, meter, func() { detach.Ready(nil) })
	}}
}

// sweepFenceCommand is the hook that holds a worker to its plan.
func sweepFenceCommand() *cobra.Command {
	return &cobra.Command{Use: "fence JSON", Hidden: true, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		var fence worker.Fence
		if err := json.Unmarshal([]byte(args[0]), &fence); err != nil {
			return err
		}
		return fence.Judge(cmd.InOrStdin())
	}}
}
