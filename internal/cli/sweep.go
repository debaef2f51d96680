package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/internal/humanize"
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
	cmd.AddCommand(sweepRunCommand(a), sweepResumeCommand(a), sweepStopCommand(a), sweepListCommand(a), sweepReportCommand(a), sweepApplyCommand(a))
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
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(1), a.completeSweeps
	cmd.RunE = func(_ *cobra.Command, ids []string) error {
		e, err := a.sweepEngine()
		if err != nil {
			return err
		}
		view, err := e.Sweeps().Read(ids[0])
		if err != nil {
			return err
		}
		return run(e, view)
	}
	return cmd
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

func sweepApplyCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "apply ID",
		Short: "Gather a sweep's successful changes onto one new branch",
		Long: "Gather a sweep's successful changes onto one new branch, a commit for each item, and list those that conflict.\n" +
			"It never touches your checkout. It exits 1 if any item was left out.",
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the branch, its items and the conflicts as JSON")
	return a.onSweep(cmd, func(e *engine.Engine, view sweep.View) error {
		applied, err := e.ApplySweep(cmd.Context(), view.ID)
		if err != nil {
			return err
		}
		if asJSON {
			err = writeJSON(cmd.OutOrStdout(), applied, true)
		} else {
			say(cmd.OutOrStdout(), applied.Branch)
			for _, conflict := range applied.Conflicts {
				say(cmd.OutOrStdout(), fmt.Sprintf("conflict: %s, on %s, in %s", conflict.Item, conflict.Branch, strings.Join(conflict.Files, ", ")))
			}
		}
		say(cmd.ErrOrStderr(), fmt.Sprintf("%s gathered and %d left out; take them with `git merge %s`",
			humanize.Plural(len(applied.Items), "change"), len(applied.Conflicts), applied.Branch))
		if err == nil && len(applied.Conflicts) > 0 {
			return errReported
		}
		return err
	})
}
