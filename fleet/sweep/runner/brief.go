package runner

import (
	"cmp"
	"context"
	"strings"

	"fleettop/fleet/sweep/confine"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/safetext"
)

// What a worker is told when it goes on.
const (
	carryOn = "You were interrupted. Carry on with your task from where you stopped, and do not redo what is done. " +
		"If you had finished, give your result again in full."
	fixIt    = "Your change failed its check. Fix it, and then give your result again in full.\n\n"
	heedNote = "A reviewer has read your work and has this note. Act on it, " +
		"and then give your result again in full.\n\n"
	commandsEnded = "The commands that you left running in the background have been ended. " +
		"If you were waiting for one, run it again in the foreground. Then give your result again in full."
)

// request readies the job's worker: in its own session if that can go on, or else in a new one.
func (t *workerRun) request(ctx context.Context, job *journal.Job) (request worker.Request, err error) {
	request = worker.Request{
		Claude: t.plan.Claude, Root: t.plan.Root, Dir: t.plan.Dir, SessionID: worker.NewSessionID(),
		Sweep: t.folder.ID(), BudgetUSD: t.mayUse, MaxTurns: t.maxTurns, Throttled: t.throttled,
	}
	var task string
	if t.index < len(t.plan.Items) {
		task, err = t.itemTask(&request, job)
	} else {
		request.Worker = readOnlyWorker(t.plan.Spec.ReduceModel)
		request.Title = "reduce"
		task, err = t.reducePrompt(job.Inputs)
		request.Verbatim = worker.HasMention(task)
	}
	if err != nil {
		return request, err
	}
	if request.Resume = job.Resumable && t.costs.Begun(t.plan.Root, job.Session().ID); request.Resume {
		request.SessionID = job.Session().ID
	}
	request.Message = messageOf(job, task, request.Resume)

	tree, edits := t.tree(t.index)
	if edits {
		request.Dir = tree.Dir()
		if err := t.openTree(ctx, tree, job); err != nil {
			return request, err
		}
	}
	err = confine.Worker(&request, t.plan, tree.Path, t.fence)
	return request, err
}

func (t *workerRun) itemTask(request *worker.Request, job *journal.Job) (string, error) {
	values := t.plan.Values(t.index)
	request.Worker = t.plan.Overridden(job.Override).Workers[job.Step]
	request.Depth = t.plan.Spec.Depth
	request.Title = journal.Clip(safetext.Line(values.Item), 200)
	request.Outside, _ = confine.Outside(t.plan.Dir, values.Item)
	result, err := t.journal.Result(job)
	var previous string
	if job.Step > 0 {
		previous = journal.Text(result)
	}
	task := spec.Fill(request.Prompt, values, previous)
	inserted := strings.Join(append([]string{values.Item, previous, job.VerifyFailure}, values.Row...), "\n")
	request.Verbatim = worker.HasMention(inserted) ||
		strings.Contains(request.Prompt, "@{") && worker.MentionsOutside(task)
	return task, err
}

func messageOf(job *journal.Job, task string, resumed bool) string {
	var feedback string
	if job.VerifyFailure != "" {
		feedback = fixIt + job.VerifyFailure
	} else if job.Note != "" {
		feedback = heedNote + job.Note
	}
	switch {
	case resumed:
		return cmp.Or(feedback, carryOn)
	case feedback != "":
		return worker.Brief(task) + "\n\nYou have made a start on this. " + feedback
	}
	return worker.Brief(task)
}

func (t *workerRun) openTree(ctx context.Context, tree worktree.Tree, job *journal.Job) error {
	if job.Afresh {
		if err := tree.SetAside(job.Tries); err != nil {
			return err
		}
	}
	if tree.Exists() {
		return nil
	}
	if err := t.append(journal.Event{Type: journal.Started, Attempt: t.attempt}); err != nil {
		return err
	}
	return tree.Create(ctx, t.plan.Spec.Setup)
}
