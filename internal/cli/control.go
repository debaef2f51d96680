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
		markCommand(a, fleet.ActUnkill, "Lift a kill, so that the agents can be continued",
			"Nothing restarts by itself: ask the session to continue the agent."),
		markCommand(a, fleet.ActPause, "Hold agents, workflow runs, sessions or sweeps at their next tool call",
			"No work is lost: the pending tool call runs on resume. A pause covers everything under its target."),
		markCommand(a, fleet.ActResume, "Lift a pause", "It lifts the pauses on each ID and on everything under it."),
		markCommand(a, fleet.ActFreeze, "Keep sessions or agents from starting more agents", "The agents that are running go on."),
		markCommand(a, fleet.ActUnfreeze, "Lift a freeze", "Agents that were killed stay killed."),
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
			scope := engine.LiveProjects // a lift must know whether a budget is spent
			if kind == fleet.ActPause || kind == fleet.ActFreeze {
				scope = engine.LiveTrees
			}
			e, err := a.loadToAct(cmd.Context(), scope, ids...)
			if err == nil {
				_, err = a.act(cmd, e, fleet.Action{Kind: kind, IDs: ids})
			}
			return err
		},
	}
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
