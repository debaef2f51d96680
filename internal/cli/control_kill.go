package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/internal/humanize"
)

const stopPatience = 30 * time.Second

func killCommand(a *app) *cobra.Command {
	var action fleet.Action
	var all, noWait bool
	cmd := &cobra.Command{
		Use:   "kill ID...|--all",
		Short: "Stop agents, workflow runs or sweeps, with all under them",
		Long: "Stop agents, workflow runs or sweeps, with all under them. On a session it stops all its agents and leaves\n" +
			"the main thread free. It waits up to 30 s to see the stops; the kill stands either way.",
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			action.IDs, action.Kind = ids, fleet.ActKill
			switch {
			case all == (len(ids) > 0):
				return wrongUsage("give either the ids to kill or --all")
			case action.Force && !action.Process:
				return wrongUsage("--force goes only with --process")
			case all:
				action.Kind = fleet.ActKillAll
			case action.Process:
				action.Kind = fleet.ActEndProcess
			}
			e, err := a.loadToAct(cmd.Context(), engine.LiveTrees, ids...)
			if err != nil {
				return err
			}
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			if !noWait || !a.yes { // the fleet also changes while the user thinks
				go func() { _ = e.Run(ctx) }()
			}
			before := e.Snapshot()
			outcome, err := a.act(cmd, e, action)
			if len(outcome.Stopping) > 0 && !noWait {
				err = errors.Join(err, awaitStops(ctx, cmd, e, outcome.Stopping))
				mentionShells(cmd, e, before)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&all, "all", false, "kill and freeze every live session, and stop every sweep")
	flags.BoolVar(&action.Freeze, "freeze", false, "also keep the session from starting more agents")
	flags.BoolVar(&action.Process, "process", false, "end the session's process; it can be resumed later")
	flags.BoolVar(&action.Force, "force", false, "with --process, send SIGKILL in place of SIGTERM")
	flags.BoolVar(&noWait, "no-wait", false, "return without waiting to see the stops")
	return cmd
}

func awaitStops(ctx context.Context, cmd *cobra.Command, e *engine.Engine, ids []string) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	for snapshot := e.Snapshot(); ; {
		stops := engine.StopsOf(snapshot, ids)
		if len(stops.Awaited) == 0 {
			say(cmd.ErrOrStderr(), fmt.Sprintf("%d stopped in %.1f s", len(ids), time.Since(began).Seconds()))
			return nil
		}
		if len(stops.Ignored) > 0 {
			return problemError(engine.DidNotTake(stops.Ignored[0]))
		}
		var err error
		if snapshot, err = e.Next(ctx, snapshot); err != nil {
			return fmt.Errorf("%d not yet seen to stop, among them %s. The kill stands: an agent in a long reply, command or permission prompt stops at its "+
				"next tool call. `fleettop shells` can end a command, and `fleettop kill --process SESSION` a whole session",
				len(stops.Awaited), stops.Awaited[0].Label())
		}
	}
}

// mentionShells points at the commands that ended agents have left running.
func mentionShells(cmd *cobra.Command, e *engine.Engine, before *fleet.Snapshot) {
	shells, _ := e.Shells("")
	shells = slices.DeleteFunc(shells, func(shell fleet.Shell) bool {
		node, err := before.Find(shell.SessionID)
		return !shell.LeftOver || err != nil || !node.Session.Live()
	})
	if len(shells) > 0 {
		say(cmd.ErrOrStderr(), fmt.Sprintf("%s of ended agents still running; see `fleettop shells`", humanize.Plural(len(shells), "shell")))
	}
}
