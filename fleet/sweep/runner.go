package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"fleettop/fleet"
	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/atomicfile"
	"fleettop/internal/detach"
	"fleettop/internal/humanize"
	"fleettop/internal/proc"
)

// runner is what the loop and the turns of a sweep share. Only its journal changes.
type runner struct {
	folder  Folder
	plan    spec.Plan
	journal *journal.Writer
	meter   Meter
	trees   *worktree.Set // nil unless the sweep edits
}

// Run is the runner's process: it runs the sweep in a folder until that ends or ctx does. It
// calls ready once the sweep is running, and not at all if it returns an error before.
func Run(ctx context.Context, folder Folder, first Request, meter Meter, ready func()) error {
	// The last runner may be on its way out.
	lockCtx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(folder.path("lock"))
	if _, err := lock.TryLockContext(lockCtx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return errRunning
	} else if err != nil {
		return err
	}
	defer lock.Unlock()

	writer, err := journal.OpenWriter(folder.journal())
	if err != nil {
		return err
	}
	defer writer.Close()
	r := &runner{folder: folder, journal: writer, meter: meter}
	writer.View(func(j *journal.Reader) { r.plan = j.Plan })
	if err := errors.Join(r.recover(), r.checkResumable(first)); err != nil {
		return err
	}
	if r.plan.Repo != nil {
		r.trees = worktree.NewSet(*r.plan.Repo, folder.ID(), folder.worktrees())
		if err := detach.Keep(r.binary()); err != nil {
			return err
		}
		defer os.Remove(r.binary())
	}
	requests, hangUp, err := r.listen()
	if err != nil {
		return err
	}
	defer hangUp()

	l := newLoop(r)
	if l.resume(first, r.plan.Spec.Wave); l.broken != nil {
		return l.broken
	}
	ready()
	l.run(ctx, requests)
	return errors.Join(l.broken, r.finish())
}

// binary is the copy of fleettop that edit workers' fence runs, as `go run` leaves none.
func (r *runner) binary() string { return r.folder.path("fleettop") }

// recover ends the workers that a dead runner left, and counts what they spent.
func (r *runner) recover() error {
	var strays []int
	r.journal.View(func(j *journal.Reader) {
		for i := range j.Jobs {
			if j.Jobs[i].Status == fleet.ItemRunning {
				strays = append(strays, i)
				_ = proc.Signal(j.Jobs[i].Process, time.Time{}, syscall.SIGTERM) // it is usually gone
			}
		}
	})
	deadline := time.Now().Add(child.Grace)
	for _, index := range strays {
		job := r.journal.Job(index)
		for proc.Check(job.Process, time.Time{}) == proc.Alive {
			if time.Now().After(deadline) && proc.Signal(job.Process, time.Time{}, syscall.SIGKILL) != nil {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
		if err := r.account(index); err != nil {
			return err
		}
	}
	return nil
}

// account journals what a job's latest session has cost, if that has grown.
func (r *runner) account(index int) error {
	job := r.journal.Job(index)
	before := job.Session()
	if before.ID == "" {
		return nil
	}
	now, begun := r.meter(r.plan.Root, before.ID)
	if now.SafeUSD <= before.SafeUSD && (!begun || job.Resumable || before.SafeUSD > 0) {
		return nil
	}
	return r.journal.Append(journal.Event{Type: journal.Spent, Job: index, Session: now, Resumable: true})
}

// checkResumable refuses a request that would do nothing.
func (r *runner) checkResumable(request Request) (err error) {
	r.journal.View(func(j *journal.Reader) {
		limits := j.Limits
		if request.Limits != nil {
			limits = *request.Limits
		}
		switch done, spent := j.Status == fleet.SweepCompleted && j.Exited, j.Cost().SafeUSD; {
		case done && j.Successful():
			err = errors.New("it is complete, and nothing failed")
		case done && request.Kind != fleet.ActRetryFailed:
			err = fmt.Errorf("it is complete; to run what failed again, use `fleettop sweep resume %s --failed`", j.ID)
		case limits.Budget > 0 && spent >= limits.Budget && j.Runs > 0:
			err = fmt.Errorf("it has spent %s of its %s budget; give it more with `fleettop sweep resume %s --budget USD`",
				humanize.USD(spent), humanize.USD(limits.Budget), j.ID)
		}
	})
	if _, missing := os.Stat(r.plan.Dir); err == nil && missing != nil {
		return fmt.Errorf("its folder is gone: %w", missing)
	}
	return err
}

// listen opens the pipe, and passes on the requests that come through it.
func (r *runner) listen() (requests <-chan Request, hangUp func(), err error) {
	path := r.folder.pipe()
	_ = os.Remove(path) // a runner that was killed leaves it
	if err := syscall.Mkfifo(path, uint32(atomicfile.Private)); err != nil {
		return nil, nil, fmt.Errorf("cannot make the pipe %s: %w", path, err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0) // with a writer of its own, it never reads an end
	if err != nil {
		return nil, nil, err
	}
	received, done := make(chan Request), make(chan struct{})
	go func() {
		for decoder := json.NewDecoder(pipe); ; {
			var request Request
			if decoder.Decode(&request) != nil {
				return
			}
			select {
			case received <- request:
			case <-done:
				return
			}
		}
	}()
	return received, func() {
		close(done)
		_ = os.Remove(path)
		_ = pipe.Close()
	}, nil
}

// finish puts away the worktrees of unfinished items, and writes the report.
func (r *runner) finish() error {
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
	return r.trees.Tree(index, r.plan.Items[index]), true
}

// closeTree moves an item's work from its worktree to its branch.
func (r *runner) closeTree(index int) error {
	tree, ok := r.tree(index)
	if !ok || !tree.Exists() {
		return nil
	}
	branch, size, err := tree.Close()
	if err != nil {
		return err
	}
	return r.journal.Append(journal.Event{Type: journal.Changed, Job: index, Branch: branch, Text: size})
}
