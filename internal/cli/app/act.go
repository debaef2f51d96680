package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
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
	return a.act(cmd.Context(), cmd.ErrOrStderr(), source, action)
}

func (a *App) act(ctx context.Context, out io.Writer, source fleet.Source, action fleet.Action) (fleet.Outcome, error) {
	action.By = fleet.ByCLI
	var consent []string
	outcome, err := Take(ctx, source, action, func(plan fleet.Plan) error {
		consent = plan.Consent
		if plan.Ask || action.Kind == fleet.ActApprove {
			output.Say(out, safetext.Exact(plan.Shown))
		}
		if !plan.Ask {
			return nil
		}
		return a.confirmPlan(plan)
	})
	if a.Yes && (err == nil || outcome.Message != "") {
		output.Say(out, consent...)
	}
	output.Say(out, outcome.Message, outcome.Hint)
	if action.Everywhere() {
		err = errors.Join(err, a.HostsFault())
	}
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
	f, err := a.LoadFor(cmd.Context(), scope, action)
	if err == nil {
		_, err = a.Act(cmd, f, action)
	}
	return err
}

// LoadFor is Load for an action. One on all machines waits for no host, so that a dead one spares nothing.
func (a *App) LoadFor(ctx context.Context, scope local.Scope, action fleet.Action) (Fleet, error) {
	if action.Need != "" {
		return a.loadNeed(ctx, scope, action.Need)
	} else if !action.Everywhere() || action.Process {
		f, _, err := a.Load(ctx, scope, action.Targets...)
		return f, err
	}
	f, err := a.Begin(ctx, scope)
	if err != nil || f.Hosts == nil {
		return f, cmp.Or(err, CheckSources(f.Local.Snapshot().Roots, nil))
	}
	f.Hosts.Waiting = func(names []string) {
		output.Say(os.Stderr, "waiting for "+strings.Join(names, ", ")+"; the other machines have answered")
	}
	if !a.Yes { // the question is the better for it
		f.Hosts.PlanWait = 2 * time.Second
	}
	return f, nil
}

func (a *App) loadNeed(ctx context.Context, scope local.Scope, id string) (Fleet, error) {
	f, err := a.Begin(ctx, scope)
	if err != nil {
		return f, err
	}
	err = a.awaitHosts(ctx, f, func(snapshot *fleet.Snapshot) bool {
		item, err := snapshot.FindNeed(id)
		return err == nil && strings.HasSuffix(id, item.ID)
	})
	snapshot := f.Snapshot()
	return f, cmp.Or(err, CheckSources(snapshot.Roots, snapshot.Hosts))
}

// ActOnMachine takes an action that has no target: on the hosts that --host names or, with none, here.
func (a *App) ActOnMachine(cmd *cobra.Command, scope local.Scope, action fleet.Action) error {
	action.Hosts = a.Hosts
	a.NoHosts = len(a.Hosts) == 0
	f, err := a.Begin(cmd.Context(), scope)
	if err == nil && !a.NoHosts && action.Kind != fleet.ActUpload {
		err = a.AwaitNamedHosts(cmd.Context())
	}
	if err == nil {
		_, err = a.Act(cmd, f, action)
	}
	return err
}
