package journal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// RunnerDied is the reason of a sweep whose runner was killed.
const RunnerDied = "its runner died"

// Abandon makes the state that of a sweep whose runner died without a word.
func (s *State) Abandon() {
	if s.Status == fleet.SweepRunning {
		s.Status = fleet.SweepInterrupted
		s.Reason = RunnerDied
	}
	s.Exited = true
	s.Abandoned = true
	s.release()
}

// release makes the running jobs pending.
func (s *State) release() {
	for i := range s.Jobs {
		if job := &s.Jobs[i]; job.Status == fleet.ItemRunning {
			job.leave(fleet.ItemPending, s.Latest)
		}
	}
}

func (j *Job) leave(status fleet.ItemStatus, at time.Time) {
	if j.Status == fleet.ItemRunning {
		j.Took += at.Sub(j.since)
	}
	j.Status = status
}

func (s *State) begin(e *Event) error {
	switch {
	case e.Version > Version:
		return fmt.Errorf("it has format %d, from a newer fleettop; upgrade to open it", e.Version)
	case e.Type != Planned || e.Plan == nil || e.Plan.Spec.Wave < 1 || len(e.Plan.Workers) == 0:
		return errNoPlan
	}
	*s = State{
		ID: e.ID, Plan: *e.Plan, Limits: e.Plan.Spec.SweepLimits, Status: fleet.SweepRunning, Started: e.At,
		Latest: e.At, Wave: 1,
	}
	s.Jobs = slices.Repeat([]Job{{Status: fleet.ItemPending}}, len(s.Plan.Items))
	if s.Plan.Proposal != nil {
		s.Sessions = []string{s.Plan.Proposal.ID}
	}
	return nil
}

func (s *State) apply(e *Event, at Span) {
	s.Abandoned = false
	if e.Limits != nil {
		s.Limits = *e.Limits
	}
	switch e.Type {
	case Ran:
		if e.Width > 0 { // a new runner, so the last one's workers are gone
			s.release()
			s.Width = e.Width
		}
		s.Runs++
		s.Status = fleet.SweepRunning
		s.Reason = ""
		s.ResetsAt = time.Time{}
		s.Piloted = false
		s.Exited = false
	case Narrowed:
		s.Width = e.Width
	case Halted:
		s.Status = e.Status
		s.Reason = e.Text
		s.ResetsAt = e.ResetsAt
		s.Piloted = e.Piloted
		s.PilotPassed = s.PilotPassed || e.Piloted
	case Retried:
		s.retry()
	case Redone:
		s.redo(cmp.Or(e.Retry, &fleet.Retry{}))
	case Waiting:
		if s.Status == fleet.SweepRunning {
			s.Reason = e.Text
			s.ResetsAt = e.ResetsAt
		}
	case Sharded:
		s.Round = Shard{len(s.Jobs), len(s.Jobs) + len(e.Shards)}
		for _, shard := range e.Shards {
			s.Jobs = append(s.Jobs, Job{Status: fleet.ItemPending, Inputs: shard})
		}
	case Reported:
		s.Report = e.Text
		s.ReportSum = e.Sum
	case Exited:
		s.Exited = true
		s.release()
	default:
		if e.Job >= 0 && e.Job < len(s.Jobs) {
			s.applyToJob(&s.Jobs[e.Job], e, at)
		}
	}
	s.Latest = e.At
}

func (s *State) retry() {
	if CountWith(s.Items(), fleet.ItemFailed) > 0 {
		s.Round = Shard{} // the results will change, and must be reduced anew
	}
	for _, jobs := range [][]Job{s.Items(), s.Reducers()} {
		for i := range jobs {
			if job := &jobs[i]; job.Status == fleet.ItemFailed {
				job.Status, job.Error, job.EarlierUSD = fleet.ItemPending, "", job.Cost().SafeUSD
				job.Tries = job.Tries + 1
				job.Review = fleet.Unreviewed
			}
		}
	}
}

func (s *State) redo(retry *fleet.Retry) {
	s.Round = Shard{}
	for i := range s.Items() {
		if job := &s.Jobs[i]; retry.Rest && job.Attempts == 0 {
			job.Override = retry.Over(job.Override)
		}
	}
	for _, index := range retry.Items {
		if index < 0 || index >= len(s.Plan.Items) || !s.Jobs[index].Ended() {
			continue
		}
		old := s.Jobs[index]
		job := Job{
			Status: fleet.ItemPending, Attempts: old.Attempts, Sessions: old.Sessions, EarlierUSD: old.Cost().SafeUSD,
			Tries: old.Tries + 1, Override: retry.Over(old.Override), Note: retry.Note, Afresh: retry.Note == "",
		}
		if job.LastAnswer = old.LastAnswer; old.Status.Answered() {
			job.LastAnswer = old.Result
		}
		if !job.Afresh {
			job.goOnFrom(&old, s.Plan.MainStep())
		}
		s.Jobs[index] = job
	}
}

// goOnFrom takes up an earlier try at its main step, which is the one that a note can change, unless it failed
// before that.
func (j *Job) goOnFrom(old *Job, mainStep int) {
	j.Change = old.Change
	j.RunNotes = old.RunNotes
	j.Step = min(old.Step, mainStep)
	j.Resumable = true
	j.Result = old.mainInput
	j.mainInput = old.mainInput
	if old.Step < mainStep {
		j.Result = old.Result
	}
	at := slices.IndexFunc(old.Sessions, func(s spec.Cost) bool { return s.ID == old.mainSession })
	if at >= 0 && old.Step > mainStep {
		j.Sessions = slices.Concat(old.Sessions[:at], old.Sessions[at+1:], old.Sessions[at:at+1])
	}
}

func (s *State) applyToJob(job *Job, e *Event, at Span) {
	isItem := e.Job < len(s.Plan.Items)
	switch e.Type {
	case Started:
		if job.Status != fleet.ItemRunning {
			job.Status = fleet.ItemRunning
			job.since = e.At
		}
		if e.Session.ID != "" && e.Session.ID != job.Session().ID {
			job.Resumable = true
			job.Sessions = append(job.Sessions, e.Session)
			s.Sessions = append(s.Sessions, e.Session.ID)
		}
		job.Process = e.Process
		job.Attempts = e.Attempt
		job.Afresh = false
		if isItem {
			s.Wave = s.Plan.WaveOf(e.Job)
		}
	case Spent:
		if e.Session.ID == job.Session().ID && len(job.Sessions) > 0 {
			// A new slice, as copies of the job may be in use.
			job.Sessions = append(slices.Clone(job.Sessions[:len(job.Sessions)-1]), e.Session)
		}
	case VerifyFailed:
		job.VerifyFailure = e.Text
		if e.Result != nil {
			job.LastAnswer = at
		}
	case Verified:
		job.Verified = at
	case Dropped:
		job.Resumable = false
	case Noted:
		for _, note := range e.Notes {
			if !slices.Contains(job.RunNotes, note) {
				job.RunNotes = append(slices.Clip(job.RunNotes), note)
			}
		}
	case Stepped:
		if job.Step == s.Plan.MainStep() {
			job.mainSession = job.Session().ID
		}
		if job.Step++; job.Step == s.Plan.MainStep() {
			job.mainInput = at
		}
		job.Result = at
		job.Resumable = false
		job.VerifyFailure = ""
		job.Note = ""
	case Changed:
		job.Change = Change{Branch: e.Branch, Commit: e.Commit, Diff: e.Text, Files: e.Files, ChangeNotes: e.Notes}
	case Succeeded:
		job.leave(fleet.ItemSucceeded, e.At)
		if e.Unchanged {
			job.Status = fleet.ItemUnchanged
		}
		job.Result = at
		job.VerifyFailure = ""
		job.Note = ""
		job.Sums = sumsOf(e.Result, s.Plan.Sum)
	case Failed:
		job.leave(fleet.ItemFailed, e.At)
		job.Error = e.Text
		job.Resumable = job.Resumable && e.Resumable
	}
}
