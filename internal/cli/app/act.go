package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/output"
	"fleettop/internal/safetext"
)

// Take plans an action, has approve look at the plan, and does that plan. One that the fleet has
// outdated meanwhile is planned and approved again.
func Take(
	ctx context.Context, source fleet.Source, action fleet.Action, approve func(fleet.Plan) error,
) (outcome fleet.Outcome, err error) {
	const mostTries = 3
	for range mostTries {
		var plan fleet.Plan
		if plan, err = source.Plan(ctx, action); err != nil {
			return outcome, err
		}
		if err := approve(plan); err != nil {
			return outcome, err
		}
		if outcome, err = source.Do(ctx, plan); !errors.Is(err, fleet.Outdated) {
			break
		}
	}
	return outcome, err
}

// Act confirms an action, takes it, and says what it did.
func (a *App) Act(cmd *cobra.Command, source fleet.Source, action fleet.Action) (fleet.Outcome, error) {
	action.By = fleet.ByCLI
	var consent []string
	outcome, err := Take(cmd.Context(), source, action, func(plan fleet.Plan) error {
		consent = plan.Consent
		if plan.Ask || action.Kind == fleet.ActApprove {
			output.Say(cmd.ErrOrStderr(), safetext.Exact(plan.Shown))
		}
		if !plan.Ask {
			return nil
		}
		return a.confirmPlan(plan)
	})
	if a.Yes && (err == nil || outcome.Message != "") {
		output.Say(cmd.ErrOrStderr(), consent...)
	}
	output.Say(cmd.ErrOrStderr(), outcome.Message, outcome.Hint)
	return outcome, err
}

// confirmPlan keeps the details of a consent one answer away.
func (a *App) confirmPlan(plan fleet.Plan) error {
	question := strings.Join(slices.Concat(plan.Consent, plan.Notes, []string{plan.Question}), "\n")
	if len(plan.Details) == 0 {
		return a.Confirm(question)
	}
	answer, err := a.Ask(question+" (d for details)", "y/N")
	if answer == "d" {
		return a.Confirm(strings.Join(append(plan.Details, plan.Question), "\n"))
	}
	return agreed(answer, err)
}

// LoadAndAct is Act on as much of the fleet as a scope holds, or on all of it if a target is not there.
func (a *App) LoadAndAct(cmd *cobra.Command, scope local.Scope, action fleet.Action) error {
	e, _, err := a.Load(cmd.Context(), scope, action.Targets...)
	if err == nil {
		_, err = a.Act(cmd, e, action)
	}
	return err
}

// Watch keeps an engine up to date until the function that it returns is called.
func Watch(ctx context.Context, e *engine.Engine) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { e.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
