package runner

import (
	"cmp"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/record"
)

// serve does what came through the pipe.
func (l *loop) serve(request sweep.Request) {
	switch {
	case !l.going(), request.Limits != nil && !(request.Limits.Budget >= 0):
	case request.Kind == fleet.ActKill && request.Session != "":
		l.kill(request.Session)
	case request.Kind == fleet.ActKill:
		l.halt(journal.Event{Status: fleet.SweepStopped, Text: request.Reason})
	case request.Kind == fleet.ActPause:
		l.status = fleet.SweepPaused
		l.clock.hold(request.Held)
		l.append(journal.Event{Type: journal.Halted, Status: l.status, Text: request.Reason})
	case request.Kind == fleet.ActBudget && request.Limits != nil:
		l.setLimits(*request.Limits)
		l.append(journal.Event{Type: journal.Limited, Limits: &l.limits})
	case (request.Kind == fleet.ActRetryFailed || request.Retry != "") && l.reducing():
		// Its items must not change under the reducers. The client starts a new runner after this one.
		l.halt(journal.Event{Status: fleet.SweepStopped, Text: "to run what failed again"})
	case request.Kind == fleet.ActResume, request.Kind == fleet.ActRetryFailed:
		l.resume(request, 0)
	}
}

// setLimits takes back the workers' shares if the budget is lower, since those could outspend it. Each goes
// on in its own session with a new share, if there is one.
func (l *loop) setLimits(limits fleet.SweepLimits) {
	lowered := limits.Budget > 0 && (l.limits.Budget == 0 || limits.Budget < l.limits.Budget)
	l.limits = limits
	l.slots.SetBudget(limits.Budget)
	for index, open := range l.open {
		if lowered && open.cancel != nil && !l.watches(index) {
			open.cancel(errHalted)
		}
	}
}

func (l *loop) reducing() (reducing bool) {
	l.journal.View(func(j *journal.Reader) { reducing = len(j.Reducers()) > 0 })
	return reducing
}

// resume sets the sweep running. A new runner passes its width.
func (l *loop) resume(request sweep.Request, width int) {
	l.setLimits(*cmp.Or(request.Limits, &l.limits))
	l.status = fleet.SweepRunning
	l.quotaBack = time.Time{}
	l.clock.hold(false)
	if request.Kind == fleet.ActRetryFailed {
		l.append(journal.Event{Type: journal.Retried})
	}
	if request.Retry != "" {
		l.redo(request.Retry, width > 0)
	}
	l.append(journal.Event{Type: journal.Ran, Limits: &l.limits, Width: width})
	l.enqueue()
}

// redo makes the items of the retry in a file pending again. A sweep that was at rest runs no others.
func (l *loop) redo(path string, wasAtRest bool) {
	retry, err := record.Read[fleet.Retry](path)
	if wasAtRest {
		l.only = append([]int{}, retry.Items...)
		l.journal.View(func(j *journal.Reader) { l.atPilot = j.Piloted })
	} else if l.only != nil {
		l.only = append(l.only, retry.Items...)
	}
	switch {
	case err == nil:
		l.append(journal.Event{Type: journal.Redone, Retry: &retry})
	case wasAtRest:
		l.check(err)
	}
}

// kill fails the open job that has a session, which may have moved on to another by now.
func (l *loop) kill(sessionID string) {
	for index, open := range l.open {
		if job := l.journal.Job(index); !job.Owns(sessionID) {
			continue
		}
		open.killed = true
		if open.cancel != nil {
			open.cancel(errKilled)
		} else if l.queue.Drop(index) {
			l.fail(index, errKilled.Error(), true)
		}
	}
}
