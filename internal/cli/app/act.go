package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/output"
)

func (a *App) LoadAndAct(cmd *cobra.Command, scope local.Scope, action fleet.Action) error {
	e, err := a.LoadToAct(cmd.Context(), scope, action.IDs...)
	if err == nil {
		_, err = a.Act(cmd, e, action)
	}
	return err
}

func (a *App) LoadToAct(ctx context.Context, scope local.Scope, ids ...string) (*engine.Engine, error) {
	e, _, err := a.Load(ctx, scope, ids...)
	return e, err
}

// Act confirms an action, takes it, and says what it did.
func (a *App) Act(cmd *cobra.Command, e *engine.Engine, action fleet.Action) (fleet.Outcome, error) {
	action.By = "cli"
	confirmation, err := e.Confirm(action)
	if err != nil {
		return fleet.Outcome{}, err
	}
	if confirmation.Needed {
		lines := slices.Concat(confirmation.Consent, confirmation.Notes, []string{confirmation.Question})
		if err := a.Confirm(strings.Join(lines, "\n")); err != nil {
			return fleet.Outcome{}, err
		}
	}
	outcome, err := e.Do(cmd.Context(), action)
	if a.Yes && (err == nil || outcome.Message != "") {
		output.Say(cmd.ErrOrStderr(), confirmation.Consent...)
	}
	output.Say(cmd.ErrOrStderr(), outcome.Message)
	return outcome, err
}

func ProblemError(problem fleet.Problem) error { return errors.New(problem.What + "; " + problem.Fix) }

// ConfirmWithNotes prints the notes even if --yes has answered the question.
func (a *App) ConfirmWithNotes(cmd *cobra.Command, ask fleet.Confirmation) error {
	output.Say(cmd.ErrOrStderr(), ask.Notes...)
	return a.Confirm(ask.Question)
}
