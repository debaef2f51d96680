package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/internal/safetext"
)

func controlCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		killCommand(a),
		haltCommand(a),
		liftCommand(a, fleet.ActUnkill, "Lift a kill, so that the agents can be continued", "Ask the session to continue the agent."),
		markCommand(a, fleet.ActPause, "Hold agents, workflow runs, sessions or sweeps at their next request or tool call",
			"No work is lost: what was held goes on at resume. A pause covers everything under its target."),
		liftCommand(a, fleet.ActResume, "Lift a pause or a halt", "It lifts those on each ID and on everything under it."),
		markCommand(a, fleet.ActFreeze, "Keep sessions or agents from starting more agents", "The agents that are running go on."),
		liftCommand(a, fleet.ActUnfreeze, "Lift a freeze", "Agents that were killed stay killed."),
		budgetCommand(a),
		shellsCommand(a),
		logCommand(a),
		hooksCommand(a),
	}
}

func markCommand(a *app, kind fleet.ActionKind, short, long string) *cobra.Command {
	return &cobra.Command{
		Use:               string(kind) + " ID...",
		Short:             short,
		Long:              short + ". " + long,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.loadAndAct(cmd, engine.LiveTrees, fleet.Action{Kind: kind, IDs: ids})
		},
	}
}

func liftCommand(a *app, kind fleet.ActionKind, short, long string) *cobra.Command {
	action := fleet.Action{Kind: kind}
	cmd := &cobra.Command{
		Use:               string(kind) + " ID...|--all",
		Short:             short,
		Long:              short + ". " + long,
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if action.IDs = ids; action.All == (len(ids) > 0) {
				return wrongUsage("give either the ids to " + string(kind) + " or --all")
			}
			return a.loadAndAct(cmd, engine.LiveProjects, action) // a lift must know whether a budget is spent
		},
	}
	cmd.Flags().BoolVar(&action.All, "all", false, "lift every such mark, except those that a spent limit holds")
	return cmd
}

func (a *app) loadAndAct(cmd *cobra.Command, scope engine.Scope, action fleet.Action) error {
	e, err := a.loadToAct(cmd.Context(), scope, action.IDs...)
	if err == nil {
		_, err = a.act(cmd, e, action)
	}
	return err
}

func (a *app) loadToAct(ctx context.Context, scope engine.Scope, ids ...string) (*engine.Engine, error) {
	e, _, err := a.load(ctx, scope, ids...)
	return e, err
}

// act confirms an action, takes it, and says what it did.
func (a *app) act(cmd *cobra.Command, e *engine.Engine, action fleet.Action) (fleet.Outcome, error) {
	action.By = "cli"
	confirmation, err := e.Confirm(action)
	if err != nil {
		return fleet.Outcome{}, err
	}
	if confirmation.Needed {
		lines := slices.Concat(confirmation.Consent, confirmation.Notes, []string{confirmation.Question})
		if err := a.confirm(strings.Join(lines, "\n")); err != nil {
			return fleet.Outcome{}, err
		}
	}
	outcome, err := e.Do(cmd.Context(), action)
	if a.yes && (err == nil || outcome.Message != "") {
		say(cmd.ErrOrStderr(), confirmation.Consent...)
	}
	say(cmd.ErrOrStderr(), outcome.Message)
	return outcome, err
}

func say(w io.Writer, messages ...string) {
	for _, message := range messages {
		if message != "" {
			fmt.Fprintln(w, safetext.Block(message))
		}
	}
}

func problemError(problem fleet.Problem) error { return errors.New(problem.What + "; " + problem.Fix) }
