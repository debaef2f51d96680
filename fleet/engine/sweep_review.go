package engine

import (
	"context"
	"fmt"
	"sync"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
	"fleettop/internal/humanize"
)

// sweepToChange reads a sweep for an action on it.
func (e *Engine) sweepToChange(id string) (sweep.View, error) {
	if e.opts.ReadOnly {
		return sweep.View{}, ErrReadOnly
	}
	return e.Sweeps().Read(id)
}

// reviewedSweep spares each step of a review the reading of the whole journal.
type reviewedSweep struct {
	mu   sync.Mutex
	view sweep.View
}

func (e *Engine) review(id string, look func(sweep.View) error) error {
	e.reviewed.mu.Lock()
	defer e.reviewed.mu.Unlock()
	if e.reviewed.view.Folder.ID() != id {
		e.reviewed.view = e.Sweeps().Folder(id).View()
	}
	if _, err := e.reviewed.view.Refresh(); err != nil {
		return err
	}
	return look(e.reviewed.view)
}

// ItemWork reads what a reviewer needs of the item at an index.
func (e *Engine) ItemWork(id string, index int) (work fleet.ItemWork, err error) {
	err = e.review(id, func(view sweep.View) error {
		work, err = view.Work(index)
		return err
	})
	return work, err
}

// JudgeItems records a verdict on some items of a sweep.
func (e *Engine) JudgeItems(id string, items []int, verdict fleet.Verdict) error {
	if e.opts.ReadOnly {
		return ErrReadOnly
	}
	defer e.Refresh()
	return e.review(id, func(view sweep.View) error { return view.Judge(items, verdict) })
}

// ItemRevision returns the prompt, verify and model that the item at an index last ran with.
func (e *Engine) ItemRevision(id string, index int) (revision fleet.Override, err error) {
	err = e.review(id, func(view sweep.View) error {
		plan := view.Plan.Overridden(view.Jobs[index].Override)
		main := plan.Workers[plan.MainStep()]
		revision = fleet.Override{Prompt: main.Prompt, Verify: plan.Spec.Verify, Model: main.Model}
		return nil
	})
	return revision, err
}

// ConfirmRetry checks a retry, and returns what to ask before it spends.
func (e *Engine) ConfirmRetry(id string, retry fleet.Retry) (fleet.Confirmation, error) {
	view, err := e.sweepToChange(id)
	if err == nil {
		retry, err = view.CheckRetry(retry)
	}
	if err != nil {
		return fleet.Confirmation{}, err
	}
	return view.AskRetry(retry), nil
}

// RetryItems runs some items of a sweep again, under new limits if there are any.
func (e *Engine) RetryItems(ctx context.Context, id string, retry fleet.Retry, limits *fleet.SweepLimits) error {
	view, err := e.sweepToChange(id)
	if err == nil {
		retry, err = view.CheckRetry(retry)
	}
	if err != nil {
		return err
	}
	err = view.Retry(ctx, retry, limits, e.tellSweep)
	e.logSweep("retry", view.ID, "running "+humanize.Plural(len(retry.Items), "item")+" again", err)
	return err
}

// ApplySweep gathers a sweep's changes onto one new branch, as its verdicts say.
func (e *Engine) ApplySweep(ctx context.Context, id string, onlyAccepted bool) (fleet.Applied, error) {
	view, err := e.sweepToChange(id)
	if err != nil {
		return fleet.Applied{}, err
	}
	applied, err := view.Apply(ctx, onlyAccepted)
	leftOut := len(applied.Conflicts) + len(applied.Missing)
	e.logSweep("apply", view.ID, fmt.Sprintf("%d on %s, %d left out", len(applied.Items), applied.Branch, leftOut), err)
	return applied, err
}

// ConfirmRemoval returns what to ask before a sweep is deleted.
func (e *Engine) ConfirmRemoval(id string) (fleet.Confirmation, error) {
	view, err := e.sweepToChange(id)
	if err != nil {
		return fleet.Confirmation{}, err
	}
	return view.AskRemove()
}

// RemoveSweep deletes a sweep's state and its items' branches.
func (e *Engine) RemoveSweep(ctx context.Context, id string) error {
	view, err := e.sweepToChange(id)
	if err != nil {
		return err
	}
	err = view.Remove(ctx)
	e.logSweep("remove", view.ID, fmt.Sprintf("deleted %q", view.Plan.Name), err)
	return err
}
