package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/schedule"
	"fleettop/internal/humanize"
)

// The causes for which a turn is cut short.
var (
	errHalted = errors.New("the sweep stopped")
	errKilled = errors.New("killed")
)

// loop is the one goroutine that decides what runs. Each turn runs in its own.
type loop struct {
	*runner
	queue   *schedule.Queue
	slots   *schedule.Slots
	breaker *schedule.Breaker
	limits  fleet.SweepLimits
	status  fleet.SweepStatus
	broken  error // the journal cannot be written, so nothing may run

	quotaBack time.Time // no turn starts before it
	// only is the items of a retry, where the sweep is to go back to rest after them. It is nil otherwise.
	only    []int
	atPilot bool // that rest is its pilot's pause

	open      map[int]*openJob
	ended     chan *workerRun // as they end
	throttled chan schedule.Lease
}

// openJob is what the loop remembers of an open job between its turns.
type openJob struct {
	cancel  context.CancelCauseFunc // nil between turns
	killed  bool
	attempt int
	faults  int
	need    float64 // the least share worth giving it
	used    time.Duration
}

func newLoop(r *runner) *loop {
	s := r.plan.Spec
	l := &loop{
		runner: r, queue: schedule.NewQueue(s.Wave, s.Rolling), breaker: schedule.NewBreaker(s.Wave),
		open: map[int]*openJob{}, ended: make(chan *workerRun), throttled: make(chan schedule.Lease),
	}
	r.journal.View(func(j *journal.Reader) {
		l.slots = schedule.NewSlots(s.Wave, j.Cost().SafeUSD)
		l.limits = j.Limits
	})
	return l
}

func (l *loop) run(ctx context.Context, requests <-chan sweep.Request) {
	interrupted := ctx.Done()
	for wake := l.dispatch(); l.status == fleet.SweepRunning || l.slots.Running() > 0; wake = l.dispatch() {
		select {
		case t := <-l.ended:
			l.settle(t)
		case lease := <-l.throttled:
			l.resize(func() { l.slots.Narrow(lease) })
		case request := <-requests:
			l.serve(request)
		case <-interrupted:
			interrupted = nil
			l.halt(journal.Event{Status: fleet.SweepInterrupted, Text: "its runner was told to end"})
		case <-wake:
		}
	}
}

// dispatch starts every turn that may run, and ends the sweep if none ever will. It returns the
// channel that fires when a back-off is over.
func (l *loop) dispatch() (wake <-chan time.Time) {
	if l.going() && l.queue.Empty() {
		l.advance()
	}
	if l.status != fleet.SweepRunning {
		return nil
	}
	now := time.Now()
	if wait := l.waitForQuota(now); wait > 0 {
		return time.After(wait)
	}
	ready := l.queue.Ready(now)
	later, at := l.queue.BackingOff(now)
	for i, index := range ready {
		if l.plan.Spec.Depth > 0 && l.budgetSpent() || !l.start(index, len(ready)-i+later) {
			break
		}
	}
	if l.slots.Running() == 0 && (l.slots.Spent() || l.budgetSpent()) {
		l.halt(journal.Event{
			Status: fleet.SweepOverBudget, Text: "its budget of " + humanize.USD(l.limits.Budget) + " is spent",
		})
	}
	if later == 0 {
		return nil
	}
	return time.After(at.Sub(now))
}

// going reports whether the sweep has not yet been halted.
func (l *loop) going() bool { return l.status == fleet.SweepRunning || l.status == fleet.SweepPaused }

func (l *loop) start(index, wanting int) bool {
	if l.folder.Written().IsZero() {
		l.check(errors.New("the sweep's journal was deleted")) // nobody could see or stop it any more
		return false
	}
	job := l.journal.Job(index)
	open := cmp.Or(l.open[index], &openJob{attempt: job.Attempts + 1})
	lease, ok := l.slots.Lease(wanting, open.need, l.allowance(index, &job))
	if !ok {
		return false
	}
	l.queue.Take(index)
	l.open[index] = open
	var ctx context.Context
	ctx, open.cancel = context.WithCancelCause(context.Background())
	t := &workerRun{
		runner: l.runner, index: index, lease: lease, attempt: open.attempt, maxTurns: l.limits.MaxTurns,
		used: open.used,
	}
	t.mayUse = lease.USD
	if t.watches(t.index) {
		t.mayUse = l.unspent(l.allowance(index, &job))
	}
	t.throttled = func() { l.throttled <- lease }
	if index >= len(l.plan.Items) {
		t.maxTurns = 0
	}
	go func() {
		t.run(ctx)
		l.ended <- t
	}()
	return true
}

// unspent is all that is left of the sweep's budget, up to an item's allowance. Zero is no limit.
func (l *loop) unspent(allowance float64) (usd float64) {
	if l.limits.Budget == 0 {
		return allowance
	}
	l.journal.View(func(j *journal.Reader) { usd = max(exhausted, l.limits.Budget-j.Cost().SafeUSD) })
	return min(usd, cmp.Or(allowance, usd))
}

// allowance is what is left of an item's budget, or 0 if it has none.
func (l *loop) allowance(index int, job *journal.Job) float64 {
	if l.limits.ItemBudget == 0 || index >= len(l.plan.Items) {
		return 0
	}
	return max(exhausted, l.limits.ItemBudget-(job.Cost().SafeUSD-job.EarlierUSD))
}

// exhausted is the allowance of an item that has none left.
const exhausted = 1e-6

func (l *loop) append(event journal.Event) { l.check(l.journal.Append(event)) }

// check halts the sweep when its journal cannot be written: what is spent then could not be counted.
func (l *loop) check(err error) {
	if err != nil && l.broken == nil {
		l.broken = err
		l.halt(journal.Event{Status: fleet.SweepStopped, Text: err.Error()})
	}
}

// halt ends the sweep and stops its workers. The first reason stands.
func (l *loop) halt(event journal.Event) {
	if !l.going() {
		return
	}
	l.status = event.Status
	event.Type = journal.Halted
	for _, open := range l.open {
		if open.cancel != nil {
			open.cancel(errHalted)
		}
	}
	l.append(event)
}

// resize journals a change that an action makes to the width.
func (l *loop) resize(action func()) {
	before := l.slots.Width()
	action()
	if l.slots.Width() != before {
		l.append(journal.Event{Type: journal.Narrowed, Width: l.slots.Width()})
	}
}
