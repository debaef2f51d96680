package sweep

import (
	"context"
	"errors"
	"time"

	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/schedule"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/proc"
	"fleettop/internal/safetext"
)

const (
	carryOn = "You were interrupted. Carry on with your task from where you stopped, and do not redo what is done. " +
		"If you had finished, give your result again in full."
	fixIt = "Your change failed its check. Fix it, and then give your result again in full.\n\n"
)

// meterEvery is how often a running worker's spend is read.
const meterEvery = 5 * time.Second

var (
	errTimedOut = errors.New("timed out")
	errOverLoan = errors.New("spent its share of the budget")
)

// turn is one run of a worker for a job, with the work before and after it.
type turn struct {
	*runner
	index     int
	lease     schedule.Lease
	attempt   int
	maxTurns  int
	throttled func()

	used    time.Duration // by the job, with this turn once it has ended
	outcome worker.Outcome
	cause   error // why it was cut short
	spent   float64
	broken  error // the journal could not be written
}

func (t *turn) run(ctx context.Context) {
	began := t.clock.now()
	ctx, cancel := t.clock.withTimeout(ctx, t.plan.Spec.Timeout, t.used)
	defer cancel()
	job := t.journal.Job(t.index)
	request, err := t.request(ctx, &job)
	if err == nil {
		t.work(ctx, request, job.Cost().SafeUSD)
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

func (t *turn) append(event journal.Event) error {
	event.Job = t.index
	err := t.journal.Append(event)
	t.broken = errors.Join(t.broken, err)
	return err
}

// request readies the job's worker: in its own session if that can go on, or else in a new one.
func (t *turn) request(ctx context.Context, job *journal.Job) (request worker.Request, err error) {
	request = worker.Request{
		Claude: t.plan.Claude, Root: t.plan.Root, Dir: t.plan.Dir, SessionID: worker.NewSessionID(),
		Sweep: t.folder.ID(), BudgetUSD: t.lease.USD, MaxTurns: t.maxTurns, Throttled: t.throttled,
	}
	var task string
	if t.index < len(t.plan.Items) {
		request.Worker, request.Depth = t.plan.Workers[job.Step], t.plan.Spec.Depth
		request.Title = journal.Clip(safetext.Line(t.plan.Items[t.index]), 200)
		request.Outside = outside(t.plan.Dir, t.plan.Items[t.index])
		var previous journal.Result
		previous, err = t.journal.Result(job)
		task = spec.Fill(request.Prompt, t.plan.Items[t.index], journal.Text(previous))
		request.Verbatim = worker.MentionsOutside(t.plan.Items[t.index] + "\n" + journal.Text(previous) + "\n" + job.Rejection)
	} else {
		request.Worker, request.Title = readOnlyWorker(t.plan.Spec.ReduceModel), "reduce"
		task, err = t.reducePrompt(job.Inputs)
		request.Verbatim = worker.MentionsOutside(task)
	}
	request.Message = worker.Brief(task)
	if job.Resumable && t.meter.Begun(t.plan.Root, job.Session().ID) {
		request.Resume, request.SessionID, request.Message = true, job.Session().ID, carryOn
	}
	if job.Rejection != "" && request.Resume {
		request.Message = fixIt + job.Rejection
	} else if job.Rejection != "" {
		request.Message += "\n\nYou have made a start on this. " + fixIt + job.Rejection
	}
	if tree, ok := t.tree(t.index); ok && err == nil {
		request.Dir = tree.Dir()
		request.Fence = shellLine(append([]string{t.binary(), "sweep", "fence", "--", tree.Path}, request.Commands...))
		if !tree.Exists() {
			if err = t.append(journal.Event{Type: journal.Started, Attempt: t.attempt}); err == nil {
				err = tree.Create(ctx, t.plan.Spec.Setup)
			}
		}
	}
	return request, err
}

// work runs the worker, and journals its spend as it goes.
func (t *turn) work(ctx context.Context, request worker.Request, spentBefore float64) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	request.Started = func(pid int) error {
		process, _ := proc.Of(pid) // it may be gone already
		return t.append(journal.Event{Type: journal.Started, Session: spec.Session{ID: request.SessionID}, Process: process, Attempt: t.attempt})
	}
	ended := make(chan worker.Outcome)
	go func() { ended <- worker.Run(ctx, request) }()
	ticker := time.NewTicker(meterEvery)
	defer ticker.Stop()
	var unwritten error
	for running := true; running; {
		select {
		case t.outcome = <-ended:
			running = false
		case <-ticker.C:
		}
		// Claude Code stops itself by its own prices. Those in config, and the one assumed for an
		// unknown model, can be higher; a worker still running a tick after its loan is gone is stopped.
		over := t.lease.USD > 0 && t.spent >= t.lease.USD
		unwritten = t.account(t.index, t.outcome.ReportedUSD)
		if running && (over || unwritten != nil) {
			stop(errOverLoan)
		}
		job := t.journal.Job(t.index)
		t.spent = job.Cost().SafeUSD - spentBefore
	}
	t.broken = errors.Join(t.broken, unwritten)
	if t.outcome.Ending != worker.Answered && errors.Is(context.Cause(ctx), errOverLoan) {
		t.outcome = worker.Outcome{Ending: worker.OutOfMoney}
	}
}

// conclude verifies a worker's answer, and journals it as the step's or the job's result.
func (t *turn) conclude(ctx context.Context, job *journal.Job) error {
	if passed, err := t.verify(ctx, job); !passed {
		return err
	}
	if t.index < len(t.plan.Items) && job.Step < len(t.plan.Workers)-1 {
		return t.append(journal.Event{Type: journal.Stepped, Result: t.outcome.Result})
	}
	if err := t.closeTree(t.index); err != nil {
		return err
	}
	return t.append(journal.Event{Type: journal.Succeeded, Result: t.outcome.Result})
}

// verify checks the change after the last step that edits. The first failure goes back to the worker.
func (t *turn) verify(ctx context.Context, job *journal.Job) (passed bool, err error) {
	tree, ok := t.tree(t.index)
	if !ok || t.plan.Spec.Verify == "" || job.Step != t.plan.LastEdit() {
		return true, nil
	}
	if _, _, err := tree.Save(); err != nil {
		return false, err
	}
	rejection, err := tree.Verify(ctx, t.plan.Spec.Verify)
	if err != nil || rejection == nil || ctx.Err() != nil {
		return err == nil && rejection == nil, err
	}
	if job.Rejection != "" {
		t.outcome = worker.Outcome{Ending: worker.Unfinished, Error: "verify failed twice: " + rejection.Error()}
	}
	return false, t.append(journal.Event{Type: journal.Rejected, Text: rejection.Error()})
}
