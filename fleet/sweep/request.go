package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/proc"
)

// Request is what a runner is asked to do: one line on its pipe, or its argument at the start.
type Request struct {
	Kind    fleet.ActionKind   `json:"kind"`              // kill, pause, resume, retry-failed or budget
	Session string             `json:"session,omitempty"` // with kill: this worker alone
	Reason  string             `json:"reason,omitempty"`
	Limits  *fleet.SweepLimits `json:"limits,omitempty"`
	// with resume: the file of a spec.Retry, which can be too long for a pipe or an argument
	Retry    string `json:"retry,omitempty"`
	Held     bool   `json:"held,omitempty"`     // with pause: a limit holds the running workers too
	Orphaned bool   `json:"orphaned,omitempty"` // with kill: nobody asked for it, but the runner has died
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
		message = "stopping the worker; its item fails, unless it has just answered"
		err = v.send(request)
	case kind == fleet.ActKill && v.Abandoned:
		message = "cleared up after the dead runner of sweep " + v.ID
		err = v.Folder.launch(ctx, request)
	case kind == fleet.ActKill && v.Exited && v.Status == fleet.SweepPaused:
		message = "stopped the paused sweep " + v.ID
		err = v.Folder.launch(ctx, request)
	case kind == fleet.ActKill && v.Exited:
		message = fmt.Sprintf("sweep %s is not running (%s)", v.ID, v.Status)
	case kind == fleet.ActKill:
		message = "stopping sweep " + v.ID
		err = v.stop(ctx, request)
	case kind == fleet.ActPause && request.Held:
		message = "pausing sweep " + v.ID + " and its workers"
		err = v.send(request)
	case kind == fleet.ActPause:
		message = "pausing sweep " + v.ID + ": its running workers finish, and no more start"
		err = v.send(request)
	case kind == fleet.ActBudget && !v.Exited:
		message = "sweep " + v.ID + " has its new budget"
		err = v.send(request)
	case kind == fleet.ActBudget && v.Status != fleet.SweepOverBudget:
		err = fmt.Errorf("it is not running; give its budget with `fleettop sweep resume %s --budget USD`", v.ID)
	case kind == fleet.ActResume, kind == fleet.ActRetryFailed, kind == fleet.ActBudget:
		message = "resumed sweep " + v.ID
		err = v.resume(ctx, request)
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
	return slices.ContainsFunc(v.Jobs, func(job journal.Job) bool {
		return job.Status == fleet.ItemRunning && job.Owns(sessionID)
	})
}

func (v View) send(request Request) error {
	pipe, err := v.Folder.dial()
	if err != nil {
		return err
	}
	line, _ := json.Marshal(request) // its amounts are finite
	_ = pipe.SetWriteDeadline(time.Now().Add(obeyPatience))
	_, err = fmt.Fprintf(pipe, "\n%s\n", line) // the first newline ends whatever another writer left unfinished
	return errors.Join(err, pipe.Close())
}

// obeyPatience is how long a runner has to act on a stop before its workers are stopped without it.
const obeyPatience = 500 * time.Millisecond

// stop has the runner stop the sweep, and does without it if it has gone or does not obey.
func (v View) stop(ctx context.Context, request Request) error {
	halted := func() bool { return v.Status != fleet.SweepRunning && v.Status != fleet.SweepPaused }
	waiting, cancel := context.WithTimeout(ctx, obeyPatience)
	defer cancel()
	sent := v.send(request)
	followed := v.Follow(waiting, halted)
	switch {
	case v.Abandoned, v.Exited && !halted():
		return v.Folder.launch(ctx, request)
	case followed == nil:
		return nil
	}
	faults := []error{sent}
	for _, job := range v.Jobs {
		if job.Status != fleet.ItemRunning || job.Process.PID == 0 {
			continue
		}
		if err := proc.Signal(job.Process, time.Time{}, syscall.SIGTERM); !errors.Is(err, proc.ErrGone) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

// ResumedBy reports whether a request would set the sweep going again.
func (v View) ResumedBy(request Request) bool {
	return request.Kind == fleet.ActResume || request.Kind == fleet.ActRetryFailed ||
		request.Kind == fleet.ActBudget && v.Exited
}

// LoosenedBy reports whether a request would raise a budget of the sweep, or undo its pause or its stop.
func (v View) LoosenedBy(request Request) bool {
	raises := func(old, new float64) bool { return old > 0 && (new == 0 || new > old) }
	limits := request.Limits
	if limits != nil && (raises(v.Limits.Budget, limits.Budget) || raises(v.Limits.ItemBudget, limits.ItemBudget)) {
		return true
	}
	return v.ResumedBy(request) && (v.Status == fleet.SweepStopped || v.Status == fleet.SweepPaused && !v.Piloted)
}

// resume makes a sweep go on, under its runner or a new one, and returns once it does.
func (v View) resume(ctx context.Context, request Request) error {
	if !v.Exited && v.Status == fleet.SweepRunning && request.Kind == fleet.ActResume && request.Limits == nil &&
		request.Retry == "" {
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
