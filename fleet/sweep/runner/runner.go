// Package runner is the process that runs one sweep: its loop starts workers, and journals all that happens.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/confine"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/detach"
	"fleettop/internal/humanize"
)

// runner is what the loop and the turns of a sweep share. Only its journal and its clock change.
type runner struct {
	folder  sweep.Folder
	plan    spec.Plan
	journal *journal.Writer
	costs   CostReader
	clock   workClock
	trees   *worktree.Set // nil unless the sweep edits
	// fence gives the copy of fleettop that workers' fences run, as `go run` leaves none.
	fence     func() (string, error)
	runWorker func(context.Context, worker.Request) worker.Outcome
}

// Run is the runner's process: it runs the sweep in a folder until that ends or ctx does. It
// calls ready once the sweep is running, and not at all if it returns an error before. Asked to
// kill, it only clears up after a runner that died.
func Run(ctx context.Context, folder sweep.Folder, first sweep.Request, costs CostReader, ready func()) error {
	lock, err := folder.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	writer, err := journal.OpenWriter(folder.JournalPath())
	if err != nil {
		return err
	}
	defer writer.Close()
	r := &runner{folder: folder, journal: writer, costs: costs, runWorker: worker.Run}
	writer.View(func(j *journal.Reader) { r.plan = j.Plan })
	r.fence = sync.OnceValues(func() (string, error) { return r.binary(), detach.Keep(r.binary()) })
	if r.plan.Repo != nil {
		r.trees = worktree.NewSet(*r.plan.Repo, folder.ID(), folder.WorktreesPath())
	}
	if err := r.endLeftWorkers(); err != nil {
		return err
	}
	if first.Kind == fleet.ActKill {
		return r.clearUp(first)
	}
	if err := r.prepare(first); err != nil {
		return err
	}
	requests, hangUp, err := folder.Listen()
	if err != nil {
		return err
	}
	defer hangUp()

	l := newLoop(r)
	l.resume(first, r.plan.Spec.Wave)
	if l.broken != nil {
		return l.broken
	}
	ready()
	child.AfterDeath(folder.ClearUpCommand())
	l.run(ctx, requests)
	return errors.Join(l.broken, r.finish())
}

// prepare refuses a request that would do nothing, and readies what the workers need.
func (r *runner) prepare(request sweep.Request) (err error) {
	if err := r.checkResumable(request); err != nil {
		return err
	}
	if _, err := os.Stat(r.plan.Dir); err != nil {
		return fmt.Errorf("its folder is gone: %w", err)
	}
	if _, moved := os.Stat(r.plan.Claude); moved != nil { // as by an upgrade since the sweep began
		if r.plan.Claude, err = sweep.FindClaude(r.plan.Dir, cmp.Or(r.plan.Spec.Claude, "claude")); err != nil {
			return err
		}
	}
	return confine.CheckTrust(r.plan)
}

func (r *runner) binary() string { return r.folder.File("fleettop") }

// account journals what a job's latest session has cost, if that has grown.
func (r *runner) account(index int, reportedUSD float64) error {
	job := r.journal.Job(index)
	before := job.Session()
	if before.ID == "" {
		return nil
	}
	usesWeb := index < len(r.plan.Items) && r.plan.Workers[job.Step].Grant.UsesWeb()
	now := r.costs.Cost(r.plan, before.ID, reportedUSD, usesWeb)
	if now.USD <= before.USD && now.SafeUSD <= before.SafeUSD {
		return nil
	}
	now.USD = max(now.USD, before.USD)
	now.SafeUSD = max(now.SafeUSD, before.SafeUSD)
	return r.journal.Append(journal.Event{Type: journal.Spent, Job: index, Session: now})
}

// checkResumable refuses a request that would do nothing.
func (r *runner) checkResumable(request sweep.Request) (err error) {
	r.journal.View(func(j *journal.Reader) {
		limits := j.Limits
		if request.Limits != nil {
			limits = *request.Limits
		}
		switch done, spent := j.Status == fleet.SweepCompleted && j.Exited, j.Cost().SafeUSD; {
		case done && request.Retry == "" && j.Successful():
			err = errors.New("it is complete, and nothing failed")
		case done && request.Retry == "" && request.Kind != fleet.ActRetryFailed:
			err = fmt.Errorf("it is complete; to run what failed again, use `fleettop sweep resume %s --failed`", j.ID)
		case limits.Budget > 0 && spent >= limits.Budget && request.Retry != "":
			err = fmt.Errorf("it has spent %s of its %s budget; give `fleettop sweep retry` more with --budget USD",
				humanize.USD(spent), humanize.USD(limits.Budget))
		case limits.Budget > 0 && spent >= limits.Budget && j.Runs > 0:
			err = fmt.Errorf("it has spent %s of its %s budget; "+
				"give it more with `fleettop sweep resume %s --budget USD`",
				humanize.USD(spent), humanize.USD(limits.Budget), j.ID)
		}
	})
	return err
}

// finish puts away the worktrees of unfinished items, and writes the report.
func (r *runner) finish() error {
	_ = os.Remove(r.binary()) // only a sweep with a fence has it
	var err error
	for index := range r.plan.Items {
		if job := r.journal.Job(index); job.Attempts > 0 && !job.Ended() {
			err = errors.Join(err, r.closeTree(index))
		}
	}
	return errors.Join(err, r.writeReport(), r.journal.Append(journal.Event{Type: journal.Exited}))
}

// tree returns an item's worktree, if the sweep has them.
func (r *runner) tree(index int) (worktree.Tree, bool) {
	if r.trees == nil || index >= len(r.plan.Items) {
		return worktree.Tree{}, false
	}
	return r.trees.Tree(index, r.plan.Values(index)), true
}

// closeTree moves an item's work from its worktree to its branch.
func (r *runner) closeTree(index int) error {
	tree, ok := r.tree(index)
	if !ok || !tree.Exists() {
		return nil
	}
	change, err := tree.Close()
	if err != nil {
		return err
	}
	return r.journal.Append(journal.Event{
		Type: journal.Changed, Job: index,
		Branch: change.Branch, Commit: change.Commit, Text: change.Size, Files: change.Files, Notes: change.Notes,
	})
}
