package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/internal/safetext"
)

func sweepCommands(a *app) []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Run one prompt over many items",
		Long:  "Run one prompt over many items, as waves of Claude Code workers under a budget, and end with one report.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(sweepRunCommand(a), sweepResumeCommand(a), sweepStopCommand(a), sweepListCommand(a), sweepReportCommand(a))
	cmd.AddCommand(sweepReviewCommand(a), sweepDiffCommand(a), sweepRetryCommand(a), sweepApplyCommand(a), sweepRemoveCommand(a))
	cmd.AddCommand(sweepVerdictCommand(a, "accept", fleet.Accepted), sweepVerdictCommand(a, "reject", fleet.Rejected))
	cmd.AddCommand(sweepRunnerCommand(a), sweepFenceCommand())
	return []*cobra.Command{cmd}
}

// sweepEngine returns an engine that has read nothing: a sweep needs no Claude folder to exist.
func (a *app) sweepEngine() (*engine.Engine, error) {
	opts, err := a.options()
	if err != nil {
		return nil, err
	}
	return engine.New(opts), nil
}

// onSweep makes a command take one sweep's id.
func (a *app) onSweep(cmd *cobra.Command, run func(*engine.Engine, sweep.View) error) *cobra.Command {
	return a.onItems(cmd, cobra.ExactArgs(1), func(e *engine.Engine, view sweep.View, _ []int) error { return run(e, view) })
}

// onItems makes a command take a sweep's id, and then the names of some of its items.
func (a *app) onItems(cmd *cobra.Command, args cobra.PositionalArgs, run func(*engine.Engine, sweep.View, []int) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = args, a.completeItems
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		e, err := a.sweepEngine()
		if err != nil {
			return err
		}
		view, err := e.Sweeps().Read(words[0])
		if err != nil {
			return err
		}
		items, err := view.Find(words[1:])
		if err != nil {
			return err
		}
		return run(e, view, items)
	}
	return cmd
}

func (a *app) completeItems(cmd *cobra.Command, words []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(words) == 0 {
		return a.completeSweeps(cmd, words, prefix)
	}
	if e, err := a.sweepEngine(); err == nil && cmd.ValidateArgs(append(words, prefix)) == nil {
		if view, err := e.Sweeps().Read(words[0]); err == nil {
			names = slices.DeleteFunc(view.Plan.Items, func(item string) bool { return !strings.HasPrefix(item, prefix) || safetext.Line(item) != item })
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeSweeps(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if e, err := a.sweepEngine(); err == nil {
		views, _ := e.Sweeps().ReadAll()
		for _, view := range views {
			if strings.HasPrefix(view.ID, prefix) {
				ids = append(ids, cobra.CompletionWithDesc(view.ID, safetext.Line(view.Plan.Name)))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func sweepStopCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop ID",
		Short: "Stop a sweep and its workers",
		Long:  "Stop a sweep and its workers, and wait until they are gone. It keeps its results and can be resumed.",
	}
	return a.onSweep(cmd, func(e *engine.Engine, view sweep.View) error {
		if _, err := e.TellSweep(cmd.Context(), view, sweep.Request{Kind: fleet.ActKill}); err != nil {
			return err
		}
		if err := view.Follow(cmd.Context(), func() bool { return false }); err != nil {
			return err
		}
		say(cmd.ErrOrStderr(), sweepEnding(view)...)
		return nil
	})
}
