package runner

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"fleettop/fleet/sweep/confine"
	"fleettop/fleet/sweep/itemlist"
	"fleettop/fleet/sweep/planning"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
)

const itemsSchema = `{"type":"object","properties":{"items":{"type":"array","items":{"type":"string"}}},` +
	`"required":["items"]}`

// Propose runs a plan's planner, a read-only worker, and returns the plan with its items. What
// the planner spends counts toward the sweep's budget.
func Propose(ctx context.Context, plan spec.Plan, costs CostReader) (spec.Plan, error) {
	if !plan.NeedsItems() {
		return plan, nil
	}
	ctx, cancel := new(workClock).withTimeout(ctx, plan.Spec.Timeout, 0)
	defer cancel()
	planner := readOnlyWorker(plan.Spec.Model)
	planner.Schema = itemsSchema
	request := worker.Request{
		Worker: planner, Title: "planner", Claude: plan.Claude, Root: plan.Root, Dir: plan.Dir,
		SessionID: worker.NewSessionID(), BudgetUSD: plan.Spec.Budget,
		Message: worker.Brief(
			spec.Fill(plan.Spec.Planner, spec.Values{}, "") + "\n\nReturn the items, each one line of text. " +
				"Do not work on them: each will go to its own worker, in place of {item} in this prompt:\n\n" +
				plan.Workers[0].Prompt),
	}
	if err := confine.Worker(&request, plan, "", os.Executable); err != nil {
		return spec.Plan{}, err
	}
	outcome := worker.Run(ctx, request)
	session := costs.Cost(plan, request.SessionID, outcome.ReportedUSD, false)
	var proposal struct {
		Items []string `json:"items"`
	}
	var err error
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case outcome.Ending != worker.Answered:
		err = errors.New(outcome.Error)
	case json.Unmarshal(outcome.Result, &proposal) != nil || len(proposal.Items) == 0:
		err = errors.New("it found no items; say more exactly what to look for")
	default:
		for i, item := range proposal.Items {
			proposal.Items[i] = strings.TrimSpace(strings.NewReplacer("\n", " ", "\r", " ").Replace(item))
		}
		err = planning.SetItems(&plan, itemlist.List{Items: slices.DeleteFunc(proposal.Items, func(item string) bool {
			return item == ""
		})})
	}
	if err != nil {
		return spec.Plan{}, spec.Errorf("plan", "the planner failed, having spent %s: %w", session.Dollars(), err)
	}
	plan.Proposal = &session
	return plan, nil
}

func readOnlyWorker(model string) spec.Worker {
	grant, _ := spec.Step{Preset: spec.ReadOnly}.Grant(0) // a bare preset is always valid
	return spec.Worker{Model: model, Preset: spec.ReadOnly, Grant: grant}
}
