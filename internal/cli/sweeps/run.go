package sweeps

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/action"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/planning"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/safetext"
)

func runCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Plan a sweep from flags or a TOML file, and run it",
		Long: "Plan a sweep from flags or a TOML file, show the plan, and run it. " +
			"The file's keys are the flags' names, and flags win.\n" +
			"It exits 0 only if it completes and no item fails. Ctrl-C stops the sweep, resumably; " +
			"losing the terminal does not.\nWith --host it runs there, and every path is that machine's.",
		Example: "  fleettop sweep run --glob 'packages/*' --prompt 'Count uses of legacyClient() in {item}' --count",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("%q is one argument too many; put quotes round a glob or a prompt, "+
					"so that the shell leaves it whole", args[1])
			}
			return nil
		},
	}
	flags := addSpecFlags(cmd, spec.Default())
	dryRun := cmd.Flags().Bool("dry-run", false, "print the plan and spend nothing")
	follow := newFollower(a, cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(a.Hosts) > 0 && a.Caller == nil {
			return runOnHost(a, cmd, flags.spec.ItemsFrom == "-")
		}
		e, err := sweepEngine(a)
		if err != nil {
			return err
		}
		s, err := readSpec(cmd, e, flags, args)
		if err != nil {
			return err
		}
		plan, err := e.PlanSweep(cmd.Context(), s)
		plan.Spec.Host = a.HostName()
		switch {
		case err != nil:
			return err
		case *dryRun && follow.json:
			return output.JSON(cmd.OutOrStdout(), schema.NewPreview(plan), true)
		case *dryRun:
			output.Say(cmd.OutOrStdout(), planText(plan, true))
			return nil
		}
		if plan, err = confirmPlan(a, cmd, e, plan); err != nil {
			return err
		}
		started, err := e.StartSweep(cmd.Context(), plan)
		if err != nil {
			return err
		}
		return follow.run(e, e.Options().Sweeps().Folder(started.ID).View())
	}
	return cmd
}

func readSpec(cmd *cobra.Command, e *engine.Engine, flags *specFlags, args []string) (s spec.Spec, err error) {
	s = spec.Default()
	if len(args) == 1 {
		if s, err = e.LoadSpec(cmd.Context(), args[0]); err != nil && flags.spec.Glob != "" {
			return s, app.WrongUsage(
				fmt.Sprintf("%v\nIf the shell made that name from the glob, put quotes round the glob", err))
		} else if err != nil {
			return s, err
		}
	}
	if err := errors.Join(flags.over(&s), s.Validate()); err != nil {
		return s, app.UsageError{Cause: err}
	}
	if s.ItemsFrom == "-" {
		s.Stdin, err = planning.ReadList(cmd.Context(), func() (io.ReadCloser, error) {
			return io.NopCloser(cmd.InOrStdin()), nil
		})
		if err == nil && len(bytes.TrimSpace(s.Stdin)) == 0 {
			err = errors.New("standard input has no items; there should be one on each line")
		}
	}
	return s, err
}

// confirmPlan shows a plan and asks. A planner's items are shown and asked about in their turn.
func confirmPlan(a *app.App, cmd *cobra.Command, e *engine.Engine, plan spec.Plan) (spec.Plan, error) {
	output.Say(cmd.ErrOrStderr(), planText(plan, plan.Proposal != nil))
	if e.Options().ReadOnly {
		return plan, action.ErrReadOnly
	} else if !plan.NeedsItems() {
		return plan, a.Confirm("Start the sweep?")
	}
	err := a.Confirm("Run the planner?")
	if err == nil {
		plan, err = e.ProposeItems(cmd.Context(), plan)
	}
	if err != nil {
		return plan, err
	}
	return confirmPlan(a, cmd, e, plan)
}

func planText(plan spec.Plan, everyItem bool) string {
	var text strings.Builder
	for i, item := range plan.Items {
		if !everyItem {
			break
		}
		if i%plan.Spec.Wave == 0 && !plan.Spec.Rolling {
			fmt.Fprintf(&text, "Wave %d\n", plan.WaveOf(i))
		}
		text.WriteString("  " + safetext.Line(item) + "\n")
	}
	return strings.TrimSuffix(text.String()+plan.Summary(), "\n")
}

func resumeCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume ID",
		Short: "Go on with a sweep that was stopped, paused, interrupted or over budget",
		Long: "Go on with a sweep that was stopped, paused, interrupted or over budget. " +
			"No item that is done runs again,\n" +
			"and a worker that was cut short goes on in its own session. The budget is for the whole sweep, " +
			"past spend included.",
	}
	limits := addLimitFlags(cmd)
	failed := cmd.Flags().Bool("failed", false, "also run the failed items again")
	follow := newFollower(a, cmd)
	return onSweep(a, cmd, func(e *engine.Engine, view sweep.View) error {
		action := fleet.Action{Kind: fleet.ActResume}
		if *failed {
			action.Kind = fleet.ActRetryFailed
		}
		var err error
		if action.Limits, err = limits.overLimits(view.Limits); err != nil {
			return err
		}
		isComplete := view.Exited && view.Status == fleet.SweepCompleted
		if isComplete && (!*failed || view.Successful()) && !e.Options().ReadOnly {
			return follow.finish(view)
		}
		approve := approveFailed(a, cmd)
		if !*failed {
			approve = unasked
			follow.skipFailures(view, nil)
		}
		if _, err := take(cmd.Context(), e, view, action, approve); err != nil {
			return err
		}
		return follow.run(e, view)
	})
}

// approveFailed shows what `sweep resume --failed` would send. A script has said all that it wants, and is not asked.
func approveFailed(a *app.App, cmd *cobra.Command) func(fleet.Plan) error {
	return func(plan fleet.Plan) error {
		if app.IsTerminal(os.Stdin) && app.IsTerminal(os.Stdout) {
			return asked(a, cmd)(plan)
		}
		output.Say(cmd.ErrOrStderr(), plan.Notes...)
		return nil
	}
}
