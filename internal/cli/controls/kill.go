package controls

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/coverage"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/humanize"
)

const stopPatience = 30 * time.Second

func killCommand(a *app.App) *cobra.Command {
	var action fleet.Action
	var all, noWait bool
	cmd := &cobra.Command{
		Use:   "kill ID...|--all",
		Short: "Stop agents, workflow runs or sweeps, with all under them",
		Long: "Stop agents, workflow runs or sweeps, with all under them. " +
			"On a session it stops all its agents and leaves\n" +
			"the main thread free. It waits up to 30 s to see the stops; the kill stands either way.",
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			action.Kind = fleet.ActKill
			action.Targets = fleet.ParseRefs(ids)
			switch {
			case all == (len(ids) > 0):
				return app.WrongUsage("give either the ids to kill or --all")
			case action.Force && !action.Process:
				return app.WrongUsage("--force goes only with --process")
			case all:
				action.Kind = fleet.ActKillAll
			case action.Process:
				action.Kind = fleet.ActEndProcess
			}
			return stop(a, cmd, action, !noWait)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&all, "all", false, "kill, freeze and halt every live session, and stop every sweep")
	flags.BoolVar(&action.Freeze, "freeze", false, "also keep the session from starting more agents")
	flags.BoolVar(&action.Process, "process", false, "end the session's process; it can be resumed later")
	flags.BoolVar(&action.Force, "force", false, "with --process, send SIGKILL in place of SIGTERM")
	flags.BoolVar(&noWait, "no-wait", false, "return without waiting to see the stops")
	return cmd
}

func haltCommand(a *app.App) *cobra.Command {
	var noWait bool
	cmd := &cobra.Command{
		Use:   "halt SESSION...",
		Short: "End a session's turn, and refuse whatever would wake it",
		Long: "End the turn of a session's main thread, and refuse whatever would wake it, " +
			"until you type a prompt there or\n" +
			"run resume. Its agents go on. A print run is ended, and exits with a failure.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return stop(a, cmd, fleet.ActHalt.On(fleet.ParseRefs(ids)...), !noWait)
		},
	}
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return without waiting to see the stops")
	return cmd
}

func wrapUpCommand(a *app.App) *cobra.Command {
	action := fleet.Action{Kind: fleet.ActWrapUp}
	var noWait bool
	cmd := &cobra.Command{
		Use:   "wrap-up ID...",
		Short: "Have agents stop working and report what they have",
		Long: "Have an agent, a workflow run or a session's agents, with all under them, " +
			"start nothing more and report\n" +
			"what they have, leaves first, so that it reaches the main thread. " +
			"Whatever is left at the deadline is killed.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if action.Within <= 0 {
				return app.WrongUsage("--within takes a time above zero, such as 90s")
			}
			action.Targets = fleet.ParseRefs(ids)
			return stop(a, cmd, action, !noWait)
		},
	}
	cmd.Flags().DurationVar(&action.Within, "within", fleet.WrapUpTime, "the `time` that they have to report")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return without waiting to see them end")
	return cmd
}

// stop takes an action that stops things, and can wait to see that they do.
func stop(a *app.App, cmd *cobra.Command, action fleet.Action, wait bool) error {
	e, err := a.LoadFor(cmd.Context(), local.LiveTrees, action)
	if err != nil {
		return err
	}
	before := e.Snapshot()
	if wait || !a.Yes { // the fleet also changes while the user thinks
		defer e.Watch(cmd.Context())()
	}
	outcome, err := a.Act(cmd, e, action)
	if len(outcome.Stopping) > 0 && wait {
		err = errors.Join(err, awaitStops(cmd, e, outcome, action.Within+stopPatience))
		if action.Kind == fleet.ActWrapUp {
			mentionKilled(cmd, e.Snapshot(), outcome.Stopping)
		}
		mentionShells(cmd, e, before)
	}
	return err
}

func awaitStops(cmd *cobra.Command, e app.Fleet, outcome fleet.Outcome, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), patience)
	defer cancel()
	began := time.Now()
	stops := fleet.NewStops(outcome.Stopping)
	for snapshot := e.Snapshot(); ; {
		progress := stops.Check(snapshot)
		if len(progress.Awaited) == 0 {
			took := time.Since(began).Seconds()
			output.Say(cmd.ErrOrStderr(), fmt.Sprintf("%d stopped in %.1f s", progress.Total, took))
			return nil
		}
		isCutOff := func(node fleet.Node) bool { return snapshot.Host(node.Origin().Host).Err() != nil }
		if reachable := slices.DeleteFunc(slices.Clone(progress.Awaited), isCutOff); len(reachable) == 0 {
			return fmt.Errorf("%d not yet seen to stop. The stop stands, but %w",
				len(progress.Awaited), snapshot.Host(progress.Awaited[0].Origin().Host).Err())
		}
		if len(progress.Ignored) > 0 {
			problem := coverage.DidNotTake(progress.Ignored[0])
			return errors.New(problem.What + "; " + problem.Fix)
		}
		var err error
		if snapshot, err = fleet.Next(ctx, e, snapshot); err != nil {
			return fmt.Errorf("%d not yet seen to stop, among them %s. The stop stands: a thread in a long reply, "+
				"command or permission prompt stops when that ends. `fleettop shells` can end a command, and "+
				"`fleettop kill --process SESSION` a whole session. %s",
				len(progress.Awaited), progress.Awaited[0].Label(), outcome.Hint)
		}
	}
}

// mentionKilled says how many agents did not report in time.
func mentionKilled(cmd *cobra.Command, snapshot *fleet.Snapshot, wrapped []fleet.Ref) {
	killed := slices.DeleteFunc(slices.Clone(wrapped), func(ref fleet.Ref) bool {
		node, err := snapshot.Find(ref)
		return err != nil || node.Status() != string(fleet.Killed)
	})
	if len(killed) > 0 {
		output.Say(cmd.ErrOrStderr(),
			fmt.Sprintf("%d did not report and were killed; `fleettop salvage %s` has what they had",
				len(killed), killed[0]))
	}
}

// mentionShells points at the commands that ended agents have left running.
func mentionShells(cmd *cobra.Command, e app.Fleet, before *fleet.Snapshot) {
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Second) // a host may have fallen silent
	defer cancel()
	shells, _ := e.Shells(ctx, fleet.Ref{})
	shells = slices.DeleteFunc(shells, func(shell fleet.Shell) bool {
		node, err := before.Find(fleet.Ref{Origin: fleet.Origin{Host: shell.Host}, ID: shell.SessionID})
		return !shell.LeftOver || err != nil || !node.Session.Live()
	})
	if len(shells) > 0 {
		output.Say(cmd.ErrOrStderr(), fmt.Sprintf("%s of ended agents still running; see `fleettop shells`",
			humanize.Plural(len(shells), "shell")))
	}
}
