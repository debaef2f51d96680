// Package sweeps is the commands under `fleettop sweep`.
package sweeps

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/safetext"
)

// Commands returns `sweep`, with the rest under it.
func Commands(a *app.App) []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Run one prompt over many items",
		Long: "Run one prompt over many items, as waves of Claude Code workers under a budget, " +
			"and end with one report.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(runCommand(a), resumeCommand(a), stopCommand(a), listCommand(a), reportCommand(a))
	cmd.AddCommand(reviewCommand(a), diffCommand(a), retryCommand(a), applyCommand(a), removeCommand(a))
	cmd.AddCommand(verdictCommand(a, "accept", fleet.Accepted), verdictCommand(a, "reject", fleet.Rejected))
	cmd.AddCommand(runnerCommand(a), fenceCommand())
	return []*cobra.Command{cmd}
}

// sweepEngine returns an engine that has read nothing: a sweep needs no Claude folder to exist.
func sweepEngine(a *app.App) (*engine.Engine, error) {
	opts, err := a.Options()
	if err != nil {
		return nil, err
	}
	return engine.New(opts), nil
}

// onSweep makes a command take one sweep's id.
func onSweep(a *app.App, cmd *cobra.Command, run func(*engine.Engine, sweep.View) error) *cobra.Command {
	return onItems(a, cmd, cobra.ExactArgs(1), func(e *engine.Engine, view sweep.View, _ []int) error {
		return run(e, view)
	})
}

// onItems makes a command take a sweep's id, and then the names of some of its items.
func onItems(
	a *app.App, cmd *cobra.Command, args cobra.PositionalArgs, run func(*engine.Engine, sweep.View, []int) error,
) *cobra.Command {
	cmd.Args = args
	cmd.ValidArgsFunction = completeItems(a)
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		e, err := sweepEngine(a)
		if err != nil {
			return err
		}
		view, onHost, err := find(cmd.Context(), a, e, words[0])
		if err != nil {
			return err
		} else if onHost.Host != "" {
			return a.Forward(cmd.Context(), onHost.Host, nil)
		}
		items, err := view.Find(words[1:])
		if err != nil {
			return err
		}
		return run(e, view, items)
	}
	return cmd
}

func completeItems(a *app.App) cobra.CompletionFunc {
	return func(cmd *cobra.Command, words []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(words) == 0 {
			return completeSweeps(a)(cmd, words, prefix)
		}
		e, err := sweepEngine(a)
		if err != nil || cmd.ValidateArgs(append(words, prefix)) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		view, err := e.Options().Sweeps().Read(words[0])
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		unfit := func(item string) bool { return !strings.HasPrefix(item, prefix) || safetext.Line(item) != item }
		return slices.DeleteFunc(view.Plan.Items, unfit), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeSweeps(a *app.App) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var ids []cobra.Completion
		if e, err := sweepEngine(a); err == nil {
			views, _ := e.Options().Sweeps().ReadAll()
			for _, view := range views {
				if strings.HasPrefix(view.ID, prefix) {
					ids = append(ids, cobra.CompletionWithDesc(view.ID, safetext.Line(view.Plan.Name)))
				}
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}

func stopCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop ID",
		Short: "Stop a sweep and its workers",
		Long:  "Stop a sweep and its workers, and wait until they are gone. It keeps its results and can be resumed.",
	}
	return onSweep(a, cmd, func(e *engine.Engine, view sweep.View) error {
		if _, err := take(cmd.Context(), e, view, fleet.Action{Kind: fleet.ActKill}, unasked); err != nil {
			return err
		}
		if err := view.Follow(cmd.Context(), func() bool { return false }); err != nil {
			return err
		}
		output.Say(cmd.ErrOrStderr(), sweepEnding(a, view)...)
		return nil
	})
}

// take is app.Take for an action on a sweep.
func take(
	ctx context.Context, source fleet.Source, view sweep.View, action fleet.Action, approve func(fleet.Plan) error,
) (fleet.Outcome, error) {
	action.Targets = []fleet.Ref{view.Folder.Ref()}
	action.By = fleet.ByUser
	return app.Take(ctx, source, action, approve)
}

// unasked approves the plan of a command that has said all that it wants.
func unasked(fleet.Plan) error { return nil }

// asked prints a plan's notes, even if --yes has answered its question.
func asked(a *app.App, cmd *cobra.Command) func(fleet.Plan) error {
	return func(plan fleet.Plan) error {
		output.Say(cmd.ErrOrStderr(), plan.Notes...)
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		return a.Confirm(plan.Question)
	}
}
