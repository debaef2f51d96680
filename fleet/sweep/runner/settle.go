package runner

import (
	"errors"
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/schedule"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/humanize"
)

// settle decides what follows a turn that has ended.
func (l *loop) settle(t *workerRun) {
	open := l.open[t.index]
	job := l.journal.Job(t.index)
	open.cancel(nil)
	open.cancel = nil
	open.used = t.used
	answered := t.outcome.Ending == worker.Answered
	l.resize(func() { l.slots.Release(t.lease, t.spent, answered) })
	l.check(t.broken)
	if answered {
		l.breaker.Success()
		open.need = 0
	}
	failure, resumable, wait := l.judge(t, open, &job)
	switch {
	case job.Ended():
		delete(l.open, t.index)
		l.queue.Done()
	case failure == "":
		l.queue.Again(t.index, time.Now().Add(wait))
	default:
		l.queue.Done()
		l.fail(t.index, failure, resumable)
		if l.breaker.Tripped() && !l.queue.Empty() {
			l.halt(journal.Event{Status: fleet.SweepStopped, Text: "every item is failing: " + failure})
		}
	}
}

// judge returns why a job fails, or else how long it waits for its next turn.
func (l *loop) judge(
	t *workerRun, open *openJob, job *journal.Job,
) (failure string, resumable bool, wait time.Duration) {
	outcome := t.outcome
	switch {
	case job.Ended():
	case open.killed:
		return errKilled.Error(), true, 0
	case errors.Is(t.cause, errHalted) || t.broken != nil:
	case errors.Is(t.cause, errTimedOut):
		l.breaker.Fault(t.index)
		return t.cause.Error(), true, 0
	case outcome.Ending == worker.OutOfQuota:
		l.outOfQuota(outcome)
	case outcome.Ending == worker.Fatal:
		l.halt(journal.Event{Status: fleet.SweepStopped, Text: outcome.Error})
	case outcome.Ending == worker.OutOfTurns, outcome.Ending == worker.Unfinished:
		return outcome.Error, true, 0
	case outcome.Ending == worker.Refused:
		l.breaker.Fault(t.index)
		return outcome.Error, false, 0
	case l.allowance(t.index, job) == exhausted:
		return fmt.Sprintf("reached its item budget of %s", humanize.USD(l.limits.ItemBudget)), true, 0
	case outcome.Ending == worker.OutOfMoney:
		// The stop dropped a request's work, so the next share must buy more than that request.
		open.need = 2 * max(t.spent, t.lease.USD)
	case outcome.Ending == worker.Passing, outcome.Ending == worker.Throttled:
		l.breaker.Fault(t.index)
		open.faults++
		if open.faults <= l.plan.Spec.Retries {
			open.attempt++
			return "", false, schedule.Backoff(open.faults)
		} else if outcome.Ending == worker.Passing || !l.breaker.Shared() {
			return outcome.Error, true, 0
		}
		l.halt(journal.Event{Status: fleet.SweepStopped, Text: "the rate limit is not lifting: " + outcome.Error})
	}
	return "", false, 0
}

// fail ends a job that the queue has let go of.
func (l *loop) fail(index int, failure string, resumable bool) {
	delete(l.open, index)
	if err := l.closeTree(index); err != nil && err.Error() != failure {
		failure += "; " + err.Error()
	}
	l.append(journal.Event{Type: journal.Failed, Job: index, Text: failure, Resumable: resumable})
}
