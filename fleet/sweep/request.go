package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
)

// Request is what a runner is asked to do: one line on its pipe, or its argument at the start.
type Request struct {
	Kind    fleet.ActionKind `json:"kind"`              // kill, pause, resume, retry-failed or budget
	Session string           `json:"session,omitempty"` // with kill: this worker alone
	Reason  string           `json:"reason,omitempty"`
	Limits  *spec.Limits     `json:"limits,omitempty"`
}

var errRunning = errors.New("it is already running; `fleettop sweep ls` shows how far it is")

// Tell passes a request to the sweep's runner, starting one to resume it, and says what came of it.
func (v View) Tell(ctx context.Context, request Request) (message string, err error) {
	switch kind := request.Kind; {
	case request.Session != "" && kind != fleet.ActKill:
		err = fmt.Errorf("a worker can only be killed; use %s on its sweep", kind)
	case request.Session != "" && !v.working(request.Session):
		err = errors.New("that worker has ended")
	case request.Session != "":
		message, err = "stopping the worker; its item fails, unless it has just answered", v.send(request)
	case kind == fleet.ActKill && v.Abandoned:
		message, err = "cleared up after the dead runner of sweep "+v.ID, v.Folder.launch(ctx, request)
	case kind == fleet.ActKill && v.Exited:
		message = fmt.Sprintf("sweep %s is not running (%s)", v.ID, v.Status)
	case kind == fleet.ActKill:
		if message, err = "stopping sweep "+v.ID, v.send(request); errors.Is(err, errNoRunner) {
			err = nil
		}
	case kind == fleet.ActPause:
		message, err = "pausing sweep "+v.ID+": its running workers finish, and no more start", v.send(request)
	case kind == fleet.ActBudget && !v.Exited:
		message, err = "sweep "+v.ID+" has its new budget; running workers keep what they were lent", v.send(request)
	case kind == fleet.ActBudget && v.Status != fleet.SweepOverBudget:
		err = fmt.Errorf("it is not running; give its budget with `fleettop sweep resume %s --budget USD`", v.ID)
	case kind == fleet.ActResume, kind == fleet.ActRetryFailed, kind == fleet.ActBudget:
		message, err = "resumed sweep "+v.ID, v.resume(ctx, request)
	default:
		err = fmt.Errorf("%s does not apply to a sweep", kind)
	}
	if err != nil {
		return "", fmt.Errorf("sweep %s: %w", v.ID, err)
	}
	return message, nil
}

// working reports whether a session belongs to a job that is running.
func (v View) working(sessionID string) bool {
	return slices.ContainsFunc(v.Jobs, func(job journal.Job) bool { return job.Status == fleet.ItemRunning && job.Owns(sessionID) })
}

func (v View) send(request Request) error {
	pipe, err := v.Folder.dial()
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(pipe).Encode(request), pipe.Close())
}

// resume makes a sweep go on, under its runner or a new one, and returns once it does.
func (v View) resume(ctx context.Context, request Request) error {
	if !v.Exited && v.Status == fleet.SweepRunning && request.Kind == fleet.ActResume && request.Limits == nil {
		return errRunning
	}
	if runs := v.Runs; !v.Exited && v.send(request) == nil {
		// A runner that is on its way out does not take the request.
		if err := v.Follow(ctx, func() bool { return v.Runs > runs }); err != nil || v.Runs > runs {
			return err
		}
	}
	return v.Folder.launch(ctx, request)
}
