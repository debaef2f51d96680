package runner

import (
	"errors"
	"os"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/proc"
)

// endLeftWorkers ends the workers that a dead runner left, and counts what they spent.
func (r *runner) endLeftWorkers() error {
	var left []int
	r.journal.View(func(j *journal.Reader) {
		for i := range j.Jobs {
			if j.Jobs[i].Status == fleet.ItemRunning {
				left = append(left, i)
				_ = proc.Signal(j.Jobs[i].Process, time.Time{}, syscall.SIGTERM) // it is usually gone
			}
		}
	})
	deadline := time.Now().Add(child.Grace)
	for _, index := range left {
		job := r.journal.Job(index)
		for proc.Check(job.Process, time.Time{}) == proc.Alive {
			if time.Now().After(deadline) && proc.Signal(job.Process, time.Time{}, syscall.SIGKILL) != nil {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
		if err := r.account(index, 0); err != nil {
			return err
		}
	}
	return nil
}

// clearUp ends the sweep as its dead runner would have, so that it has its cost and its report. One
// that is paused is stopped, so that nothing resumes it, unless only its runner's death has led here.
func (r *runner) clearUp(request sweep.Request) error {
	var exited bool
	var status fleet.SweepStatus
	r.journal.View(func(j *journal.Reader) {
		exited = j.Exited
		status = j.Status
	})
	_ = os.Remove(r.folder.PipePath())
	var err error
	switch {
	case status == fleet.SweepPaused && !request.Orphaned:
		err = r.journal.Append(journal.Event{Type: journal.Halted, Status: fleet.SweepStopped, Text: request.Reason})
	case exited:
		return nil
	case status == fleet.SweepRunning:
		err = r.journal.Append(journal.Event{
			Type: journal.Halted, Status: fleet.SweepInterrupted, Text: journal.RunnerDied,
		})
	}
	return errors.Join(err, r.finish())
}
