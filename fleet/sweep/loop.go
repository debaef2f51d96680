package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/schedule"
	"fleettop/fleet/sweep/spec"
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
	limits  spec.Limits
	status  fleet.SweepStatus
	broken  error // the journal cannot be written, so nothing may run

	open      map[int]*tries
	turns     chan *turn // as they end
	throttled chan schedule.Lease
}

// tries is what the loop remembers of an open job between its turns.
type tries struct {
	cancel  context.CancelCauseFunc // nil between turns
	killed  bool
	attempt int
	faults  int
	need    float64 // the least loan worth giving it
	used    time.Duration
}

func newLoop(r *runner) *loop {
	s := r.plan.Spec
	l := &loop{
		runner: r, queue: schedule.NewQueue(s.Wave, s.Rolling), breaker: schedule.NewBreaker(s.Wave),
		open: map[int]*tries{}, turns: make(chan *turn), throttled: make(chan schedule.Lease),
	}
	r.journal.View(func(j *journal.Reader) { l.slots, l.limits = schedule.NewSlots(s.Wave, j.Cost().SafeUSD), j.Limits })
	return l
}

func (l *loop) run(ctx context.Context, requests <-chan Request) {
	interrupted := ctx.Done()
	for l.dispatch(); l.status == fleet.SweepRunning || l.slots.Running() > 0; l.dispatch() {
		var wake <-chan time.Time
		if at := l.queue.Wake(time.Now().Add(-time.Millisecond)); !at.IsZero() || l.slots.Running() == 0 {
			wake = time.After(time.Until(at))
		}
		select {
		case t := <-l.turns:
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

// dispatch starts every turn that may run, and ends the sweep if none ever will.
func (l *loop) dispatch() {
	if l.status == fleet.SweepRunning && l.queue.Empty() {
		l.advance()
	}
	if l.status != fleet.SweepRunning {
		return
	}
	ready := l.queue.Ready(time.Now())
	for i, index := range ready {
		if !l.start(index, len(ready)-i) {
			break
		}
	}
	if l.slots.Running() == 0 && l.slots.Spent() {
		l.halt(journal.Event{Status: fleet.SweepOverBudget, Text: "its budget of " + humanize.USD(l.limits.Budget) + " is spent"})
	}
}

func (l *loop) start(index, ready int) bool {
	job := l.journal.Job(index)
	try := cmp.Or(l.open[index], &tries{attempt: job.Attempts + 1})
	lease, ok := l.slots.Lease(ready, try.need, l.allowance(index, &job))
	if !ok {
		return false
	}
	l.queue.Take(index)
	l.open[index] = try
	var ctx context.Context
	ctx, try.cancel = context.WithCancelCause(context.Background())
	t := &turn{runner: l.runner, index: index, lease: lease, attempt: try.attempt, maxTurns: l.limits.MaxTurns, used: try.used}
	t.throttled = func() { l.throttled <- lease }
	if index >= len(l.plan.Items) {
		t.maxTurns = 0
	}
	go func() {
		t.run(ctx)
		l.turns <- t
	}()
	return true
}

// allowance is what is left of an item's budget, or 0 if it has none.
func (l *loop) allowance(index int, job *journal.Job) float64 {
	if l.limits.ItemBudget == 0 || index >= len(l.plan.Items) {
		return 0
	}
	return max(exhausted, l.limits.ItemBudget-(job.Cost().SafeUSD-job.Forgiven))
}

// exhausted is the allowance of an item that has none left.
const exhausted = 1e-6

// advance moves on from a queue that has emptied: to the pilot's pause, a round of reducers or the end.
func (l *loop) advance() {
	var next journal.Event
	l.journal.View(func(j *journal.Reader) {
		next = journal.Event{Type: journal.Halted, Status: fleet.SweepCompleted}
		if l.piloting(j) {
			next.Status, next.Piloted, next.Text = fleet.SweepPaused, true, projection(&j.State)
		} else if shards := nextRound(&j.State); shards != nil {
			next = journal.Event{Type: journal.Sharded, Shards: shards}
		}
		for _, reducer := range j.Reducers() {
			if reducer.Status == fleet.ItemFailed {
				next.Text = "the reduce step failed: " + reducer.Error
			}
		}
	})
	if next.Type == journal.Halted {
		l.halt(next)
		return
	}
	l.append(next)
	l.enqueue()
}

func (l *loop) piloting(j *journal.Reader) bool {
	return !j.Proven && l.plan.Spec.Pilot > 0 && l.plan.Spec.Pilot < len(l.plan.Items)
}

// enqueue queues every job that is still to be done.
func (l *loop) enqueue() {
	var jobs []int
	l.journal.View(func(j *journal.Reader) {
		items := journal.Shard{To: len(l.plan.Items)}
		if l.piloting(j) {
			items.To = l.plan.Spec.Pilot
		}
		for _, part := range []journal.Shard{items, j.Round} {
			for index := part.From; index < part.To; index++ {
				if !j.Jobs[index].Ended() && l.open[index] == nil {
					jobs = append(jobs, index)
				}
			}
		}
	})
	l.queue.Add(jobs...)
}

func projection(s *journal.State) string {
	pilot := humanize.Plural(s.Plan.Spec.Pilot, "item")
	cost, toGo := s.Cost(), s.ToGo()
	if toGo == nil {
		return "its pilot of " + pilot + " failed, so there is no cost to project"
	}
	total := cost.SafeUSD + toGo.USD
	text := fmt.Sprintf("its pilot of %s (%d failed) cost %s; all %d should cost about %s and take %s more",
		pilot, journal.Tally(s.Items(), fleet.ItemFailed), cost.Dollars(), len(s.Plan.Items), humanize.USD(total), humanize.Duration(toGo.Time))
	if s.Limits.Budget > 0 && total > s.Limits.Budget {
		text += ", which is over its budget of " + humanize.USD(s.Limits.Budget)
	}
	return text
}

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
	if l.status != fleet.SweepRunning && l.status != fleet.SweepPaused {
		return
	}
	l.status, event.Type = event.Status, journal.Halted
	for _, try := range l.open {
		if try.cancel != nil {
			try.cancel(errHalted)
		}
	}
	l.append(event)
}

// resize journals a change that an action makes to the width.
func (l *loop) resize(action func()) {
	before := l.slots.Width()
	if action(); l.slots.Width() != before {
		l.append(journal.Event{Type: journal.Narrowed, Width: l.slots.Width()})
	}
}
