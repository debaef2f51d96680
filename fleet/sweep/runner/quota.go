package runner

import (
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/worker"
)

const (
	resetMargin = 2 * time.Second
	// quotaRetry is the wait for a quota whose reset is unknown, or has passed to no effect.
	quotaRetry = time.Minute
	// quotaPoll is how often the wall clock is read, since timers stand still while a machine sleeps.
	quotaPoll = 30 * time.Second
)

// outOfQuota stops the sweep, or has it wait if it was told to.
func (l *loop) outOfQuota(outcome worker.Outcome) {
	reason := outcome.Error
	if !outcome.ResetsAt.IsZero() {
		reason += "; the quota resets " + outcome.ResetsAt.Format("Mon 2 Jan 15:04 MST")
	}
	if !l.limits.WaitForQuota {
		l.halt(journal.Event{Status: fleet.SweepStopped, Text: reason, ResetsAt: outcome.ResetsAt})
		return
	}
	now := time.Now().Round(0)
	if l.quotaBack = outcome.ResetsAt.Add(resetMargin); l.quotaBack.Before(now) {
		l.quotaBack = now.Add(quotaRetry)
	}
	l.append(journal.Event{Type: journal.Waiting, Text: "waiting for the quota: " + reason, ResetsAt: outcome.ResetsAt})
}

// waitForQuota returns how long no turn may start, before it is to be asked again.
func (l *loop) waitForQuota(now time.Time) time.Duration {
	if wait := l.quotaBack.Sub(now); wait > 0 {
		return min(wait, quotaPoll)
	}
	if !l.quotaBack.IsZero() {
		l.quotaBack = time.Time{}
		l.append(journal.Event{Type: journal.Waiting})
	}
	return 0
}
