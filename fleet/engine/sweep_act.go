package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
)

// Sweeps returns the store of sweeps, to read from.
func (e *Engine) Sweeps() sweep.Store { return sweep.NewStore(e.opts.Dirs.State) }

// actOnSweep is Do for a sweep or, when worker is set, for the one worker with that session id.
func (e *Engine) actOnSweep(ctx context.Context, action fleet.Action, target *fleet.Sweep, worker string) (string, error) {
	view, err := e.Sweeps().Read(target.ID)
	if err != nil {
		return "", err
	}
	request := sweep.Request{Kind: action.Kind, Session: worker}
	if !slices.Contains([]string{"", "ui", "cli"}, action.By) {
		request.Reason = "by " + action.By
	}
	if action.Kind == fleet.ActBudget && worker == "" {
		request.Limits = new(view.Limits)
		request.Limits.Budget = 0
	}
	if action.Then != "" && action.Then != fleet.ThenKill {
		return "", errors.New("a sweep's budget always stops it, resumably; leave out --then")
	}
	if action.USD != nil {
		if *action.USD <= 0 {
			return "", errors.New("a sweep's budget must be above zero; to have it spend no more, stop it")
		}
		request.Limits = new(view.Limits)
		request.Limits.Budget = *action.USD
	}
	return view.Tell(ctx, request)
}

// TellSweep is Do for a sweep, without the need to read the fleet first.
func (e *Engine) TellSweep(ctx context.Context, view sweep.View, request sweep.Request) (string, error) {
	if e.opts.ReadOnly {
		return "", ErrReadOnly
	}
	message, err := view.Tell(ctx, request)
	e.logSweep(request.Kind, view.ID, message, err)
	return message, err
}

// WorkerCommands returns the commands that resume and fork a session of a sweep.
func (e *Engine) WorkerCommands(id, sessionID string) (fleet.WorkerCommands, error) {
	view, err := e.Sweeps().Read(id)
	if err != nil {
		return fleet.WorkerCommands{}, err
	}
	return view.Commands(sessionID)
}

// ApplySweep gathers the changes of a sweep's successful items onto one new branch.
func (e *Engine) ApplySweep(ctx context.Context, id string) (fleet.Applied, error) {
	if e.opts.ReadOnly {
		return fleet.Applied{}, ErrReadOnly
	}
	view, err := e.Sweeps().Read(id)
	if err != nil {
		return fleet.Applied{}, err
	}
	applied, err := view.Apply(ctx)
	e.logSweep("apply", view.ID, fmt.Sprintf("%d on %s, %d in conflict", len(applied.Items), applied.Branch, len(applied.Conflicts)), err)
	return applied, err
}
