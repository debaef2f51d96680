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

// sweepFenceCommand is the hook that keeps an edit worker in its worktree.
func sweepFenceCommand() *cobra.Command {
	return &cobra.Command{Use: "fence WORKTREE COMMAND...", Hidden: true, Args: cobra.MinimumNArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		return worker.Fence{Worktree: args[0], Commands: args[1:]}.Judge(cmd.InOrStdin())
	}}
}
