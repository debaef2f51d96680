package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/schedule"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/humanize"
	"fleettop/internal/proc"
)

const (
	// meterEvery is how often a running worker's spend is read.
	meterEvery = 5 * time.Second
	// watchEvery is the same for one that nothing else holds to the sweep's budget.
	watchEvery = 100 * time.Millisecond
)

var (
	errTimedOut  = errors.New("timed out")
	errOverShare = errors.New("spent its share of the budget")
)

// workerRun is one run of a worker for a job, with the work before and after it.
type workerRun struct {
	*runner
	index     int
	lease     schedule.Lease
	mayUse    float64 // 0 for no limit
	attempt   int
	maxTurns  int
	throttled func()

	used    time.Duration // by the job, with this turn once it has ended
	outcome worker.Outcome
	cause   error // why it was cut short
	spent   float64
	broken  error // the journal could not be written
}

func (t *workerRun) run(ctx context.Context) {
	began := t.clock.now()
	ctx, cancel := t.clock.withTimeout(ctx, t.plan.Spec.Timeout, t.used)
	defer cancel()
	job := t.journal.Job(t.index)
	request, err := t.request(ctx, &job)
	if err == nil {
		t.answer(ctx, request, job.Cost().SafeUSD)
	}
	if err == nil && t.outcome.Ending == worker.Answered {
		err = t.conclude(ctx, &job)
	}
	if err != nil {
		t.outcome = worker.Outcome{Ending: worker.Refused, Error: err.Error()}
	}
	t.cause = context.Cause(ctx)
	t.used += t.clock.now().Sub(began)
}

func (t *workerRun) append(event journal.Event) error {
	event.Job = t.index
	err := t.journal.Append(event)
	t.broken = errors.Join(t.broken, err)
	return err
}

// answer runs the worker. One that stays for a command of its own may have been waiting for it, so it is asked
// once more.
func (t *workerRun) answer(ctx context.Context, request worker.Request, spentBefore float64) {
	t.work(ctx, request, spentBefore)
	if t.outcome.Ending != worker.Answered || !t.outcome.Lingered || ctx.Err() != nil {
		return
	}
	request.Resume = true
	request.Message = commandsEnded
	if request.BudgetUSD > 0 {
		request.BudgetUSD = max(exhausted, request.BudgetUSD-t.spent)
	}
	t.work(ctx, request, spentBefore)
}

// work runs the worker, and journals its spend as it goes.
func (t *workerRun) work(ctx context.Context, request worker.Request, spentBefore float64) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	request.Started = func(pid int) error {
		process, _ := proc.Of(pid) // it may be gone already
		return t.append(journal.Event{
			Type: journal.Started, Session: spec.Cost{ID: request.SessionID}, Process: process, Attempt: t.attempt,
		})
	}
	ended := make(chan worker.Outcome)
	go func() { ended <- t.runWorker(ctx, request) }()
	var unwritten error
	for running, took := true, time.Duration(0); running; {
		select {
		case t.outcome = <-ended:
			running = false
		case <-time.After(t.meterPause(took)):
		}
		// Claude Code stops itself by its own prices. Those in config, and the one assumed for an
		// unknown model, can be higher; a worker still running a tick after its money is gone is stopped.
		over := request.BudgetUSD > 0 && t.spent >= t.mayUse
		began := time.Now()
		unwritten = t.account(t.index, t.outcome.ReportedUSD)
		took = time.Since(began)
		if running && (over || unwritten != nil || t.watches(t.index) && t.budgetSpent()) {
			stop(errOverShare)
		}
		job := t.journal.Job(t.index)
		t.spent = job.Cost().SafeUSD - spentBefore
	}
	t.broken = errors.Join(t.broken, unwritten)
	if t.outcome.Ending != worker.Answered && errors.Is(context.Cause(ctx), errOverShare) {
		t.outcome.Ending = worker.OutOfMoney
	}
	if len(t.outcome.Notes) > 0 {
		_ = t.append(journal.Event{Type: journal.Noted, Notes: t.outcome.Notes}) // t.broken has it
	}
	if t.outcome.LostAgent {
		_ = t.append(journal.Event{Type: journal.Dropped})
	}
}

// watches reports whether a job's spend is watched, in place of its worker being given a share. An
// agent that a share's end cuts short cannot be resumed, and all that it cost would be lost.
func (r *runner) watches(index int) bool { return index < len(r.plan.Items) && r.plan.Spec.Depth > 0 }

func (t *workerRun) meterPause(lastRead time.Duration) time.Duration {
	if t.watches(t.index) {
		return min(meterEvery, max(watchEvery, 100*lastRead))
	}
	return meterEvery
}

func (r *runner) budgetSpent() (spent bool) {
	r.journal.View(func(j *journal.Reader) { spent = j.Limits.Budget > 0 && j.Cost().SafeUSD >= j.Limits.Budget })
	return spent
}

// conclude verifies a worker's answer, and journals it as the step's or the job's result.
func (t *workerRun) conclude(ctx context.Context, job *journal.Job) error {
	if passed, err := t.verify(ctx, job); !passed {
		return err
	}
	if t.index < len(t.plan.Items) && job.Step < len(t.plan.Workers)-1 {
		return t.append(journal.Event{Type: journal.Stepped, Result: t.outcome.Result})
	}
	if err := t.closeTree(t.index); err != nil {
		return err
	}
	_, edits := t.tree(t.index)
	unchanged := edits && t.journal.Job(t.index).Branch == ""
	return t.append(journal.Event{Type: journal.Succeeded, Result: t.outcome.Result, Unchanged: unchanged})
}

// verify checks the change after the last step that edits. The first failure goes back to the worker.
func (t *workerRun) verify(ctx context.Context, job *journal.Job) (passed bool, err error) {
	tree, ok := t.tree(t.index)
	command := t.plan.Overridden(job.Override).Spec.Verify
	if !ok || command == "" || job.Step != t.plan.LastEdit() {
		return true, nil
	}
	verification, err := tree.Verify(ctx, command)
	if len(verification.Changed) > 0 {
		note := "verify itself changed " + humanize.Some(verification.Changed) + ", and the branch has that"
		err = errors.Join(err, t.append(journal.Event{Type: journal.Noted, Notes: []string{note}}))
	}
	switch rejection := verification.Rejection; {
	case err != nil || rejection != nil && ctx.Err() != nil:
		return false, err
	case rejection == nil:
		err = t.append(journal.Event{
			Type: journal.Verified,
			Text: strings.TrimSpace(
				"`" + spec.Fill(command, t.plan.Values(t.index), "") + "` passed\n" + verification.Output),
		})
		return err == nil, err
	case job.VerifyFailure != "":
		t.outcome.Ending = worker.Unfinished
		t.outcome.Error = "verify failed twice: " + rejection.Error()
	}
	return false, t.append(journal.Event{
		Type: journal.VerifyFailed, Text: verification.Rejection.Error(), Result: t.outcome.Result,
	})
}
